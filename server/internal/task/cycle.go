package task

import (
	"context"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/task/taskdb"
)

// moment is a task's start or its end. A start waits for the parent's start
// and the dependencies' ends; an end, for the start and the children's ends.
type moment struct {
	key string
	end bool
}

// refuseCycle checks the graph as it would be with the changed tasks, which need not be stored yet.
func refuseCycle(ctx context.Context, tx *call.Tx, changed []*Task) error {
	var seeds []string
	for _, t := range changed {
		seeds = append(append(seeds, t.Key, t.Parent), t.DependsOn...)
	}
	rows, err := taskdb.New(tx).TaskListConnected(ctx, seeds)
	if err != nil {
		return err
	}
	links := map[string]taskdb.TaskListConnectedRow{}
	for _, row := range rows {
		links[row.Key] = row
	}
	for _, t := range changed {
		links[t.Key] = taskdb.TaskListConnectedRow{Key: t.Key, Parent: t.Parent, DependsOn: t.DependsOn}
	}
	search := cycleSearch{waits: map[moment][]moment{}, onPath: map[moment]bool{}}
	for key, link := range links {
		search.add(moment{key, true}, moment{key, false})
		for _, dependency := range link.DependsOn {
			search.add(moment{key, false}, moment{dependency, true})
		}
		if link.Parent != "" {
			search.add(moment{key, false}, moment{link.Parent, false})
			search.add(moment{link.Parent, true}, moment{key, true})
		}
	}
	for _, t := range changed {
		if cycle := search.from(moment{t.Key, true}); cycle != nil {
			return api.Errorf(api.CodeConflict, "that makes a cycle, in which each waits for the next: %s", call.Clip(strings.Join(cycle, " → "), 1000))
		}
	}
	return nil
}

type cycleSearch struct {
	waits map[moment][]moment
	// onPath is true while a moment is being searched, and false once it is cleared.
	onPath map[moment]bool
	path   []moment
}

func (s *cycleSearch) add(from, to moment) { s.waits[from] = append(s.waits[from], to) }

// from returns the tasks of a cycle that m leads to, or nil.
func (s *cycleSearch) from(m moment) []string {
	if onPath, seen := s.onPath[m]; onPath {
		var keys []string
		for _, step := range s.path[slices.Index(s.path, m):] {
			keys = append(keys, step.key)
		}
		return append(slices.Compact(keys), m.key)
	} else if seen {
		return nil
	}
	s.onPath[m], s.path = true, append(s.path, m)
	for _, next := range s.waits[m] {
		if cycle := s.from(next); cycle != nil {
			return cycle
		}
	}
	s.onPath[m], s.path = false, s.path[:len(s.path)-1]
	return nil
}
