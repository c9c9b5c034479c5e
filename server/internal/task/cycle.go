package task

import (
	"context"
	"maps"
	"slices"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/task/taskdb"
)

// moment is a task's start or its end. A start waits for the parent's start
// and the dependencies' ends; an end, for the start and the children's ends.
type moment struct {
	key string
	end bool
}

type link = taskdb.TaskListAwaitedRow

// moments are the ends of some links, as the queries take them.
type moments struct {
	keys []string
	ends []bool
}

func (m *moments) add(t *Task, end bool) {
	if !t.isNew {
		m.keys, m.ends = append(m.keys, t.Key), append(m.ends, end)
	}
}

// refuseCycle checks the graph as it would be with the changed tasks, which are not stored yet.
func (s *Set) refuseCycle(ctx context.Context, changed []*Task) error {
	search, err := s.searchAround(ctx, changed)
	if search == nil {
		return err
	}
	for _, t := range changed {
		if cycle := search.from(moment{t.Key, true}); cycle != nil {
			return words.Refuse(api.CodeConflict, "task.cycle", "tasks", wordCycle(cycle))
		}
	}
	return nil
}

// searchAround returns nil if the changes can close no cycle.
func (s *Set) searchAround(ctx context.Context, changed []*Task) (*cycleSearch, error) {
	var waiting, awaited moments
	added := false
	for _, t := range changed {
		for _, d := range t.Dependencies {
			if !slices.Contains(t.stored.Dependencies, d) {
				added = true
				waiting.add(t, false)
				awaited.add(s.byKey[d.Key], true)
			}
		}
		if parent := s.byKey[t.Parent]; parent != nil && t.Parent != t.stored.Parent {
			added = added || !t.isNew // new leaves alone close no cycle
			waiting.add(t, false)
			awaited.add(parent, false)
			waiting.add(parent, true)
			awaited.add(t, true)
		}
	}
	if !added {
		return nil, nil
	}
	rows, err := s.between(ctx, awaited, waiting)
	if err != nil {
		return nil, err
	}
	links := map[string]link{}
	for _, row := range rows {
		links[row.Key] = row
	}
	for _, t := range changed {
		links[t.Key] = link{Key: t.Key, Parent: t.Parent, DependsOn: t.dependencyKeys(func(Dependency) bool { return true })}
	}
	search := &cycleSearch{waits: map[moment][]moment{}, onPath: map[moment]bool{}}
	// In one order, so that an import drops the very links that its preview named.
	for _, key := range slices.Sorted(maps.Keys(links)) {
		link := links[key]
		search.add(moment{key, true}, moment{key, false})
		for _, dependency := range link.DependsOn {
			search.add(moment{key, false}, moment{dependency, true})
		}
		if link.Parent != "" {
			search.add(moment{key, false}, moment{link.Parent, false})
			search.add(moment{link.Parent, true}, moment{key, true})
		}
	}
	return search, nil
}

// between returns stored tasks among which lies every path from an awaited moment
// to a waiting one, as a cycle needs. Such a path shows from either end, so it
// searches from both in widening steps and stops when either has nothing more.
// Linking to the end of a long chain thus reads only the short side.
func (s *Set) between(ctx context.Context, awaited, waiting moments) ([]link, error) {
	if len(awaited.keys) == 0 || len(waiting.keys) == 0 {
		return nil, nil
	}
	db := taskdb.New(s.Tx)
	for most := 64 + len(awaited.keys) + len(waiting.keys); ; most *= 8 {
		behind, err := db.TaskListAwaiting(ctx, most, waiting.keys, waiting.ends)
		if err != nil || len(behind) < most {
			links := make([]link, len(behind))
			for i, row := range behind {
				links[i] = link(row)
			}
			return links, err
		}
		if ahead, err := db.TaskListAwaited(ctx, most, awaited.keys, awaited.ends); err != nil || len(ahead) < most {
			return ahead, err
		}
	}
}

type cycleSearch struct {
	waits map[moment][]moment
	// onPath is true while a moment is being searched, and false once it is cleared.
	onPath map[moment]bool
	path   []moment
}

func (s *cycleSearch) add(from, to moment) { s.waits[from] = append(s.waits[from], to) }

// maxCycleShown bounds the tasks that a refusal names.
const maxCycleShown = 50

func wordCycle(keys []string) words.Phrase {
	var names []words.Phrase
	for _, key := range keys[:min(len(keys), maxCycleShown)] {
		names = append(names, nameOf(key))
	}
	if len(keys) > maxCycleShown {
		names = append(names, words.Plain("…"))
	}
	return words.Join(" → ", names...)
}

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
