package search_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	tb "uix.su/teamboard/server/internal/testboard"
	st "uix.su/teamboard/server/servertest"
)

// text is a task as the manual's rules of ranking see it.
type text struct{ key, project, title, body string }

// ranked applies those rules to tasks that are listed from the newest. The word must be the only one with its stem.
func ranked(tasks []text, word string) (keys []string) {
	scores := map[string]int{}
	titles := 0
	for _, task := range tasks {
		all := task.title + " " + task.body
		if !strings.Contains(all, word) {
			continue
		}
		whole := func(text string) int {
			if slices.Contains(strings.Fields(text), word) {
				return 50
			}
			return 0
		}
		if strings.Contains(task.title, word) && titles < 300 {
			titles++
			scores[task.key] = 140 - len(strings.Fields(task.title)) + whole(task.title)
		} else if len(keys) < 300 {
			scores[task.key] = whole(all)
		} else {
			scores[task.key] = -1
		}
		keys = append(keys, task.key)
	}
	slices.SortStableFunc(keys, func(a, b string) int { return cmp.Compare(scores[b], scores[a]) })
	return keys
}

func TestRankingAcrossShelves(t *testing.T) {
	s := board(t)
	s.Project("HR", api.ProjectFields{})
	// Pump is in few titles, of which some lie behind 300 newer bodies. Valve is in more than 300, and gasket is rare.
	titles := []string{"valve", "valveless old pump", "a new valve", "pumpkin valve", "valve again", "chore", "valve gasket", "valveless", "chore"}
	bodies := []string{"pump", "pumpkin", "pump valve", "pumpkin valveless", "pump"}
	var tasks []text
	db := tb.Observe(t, s.Config.DatabaseURL)
	numbers := map[string]int{}
	for i, project := range []string{"WEB", "HR", "WEB", "WEB", "HR", "WEB"} {
		// Each group lies across the edge of a shelf, with empty shelves between.
		s.Exec("update search_position set last_id = $1", (i+1)*3*4096-50)
		plan := api.TaskPlanInput{Project: project}
		for range 120 {
			numbers[project]++
			task := text{fmt.Sprint(project, "-", numbers[project]), project, titles[len(tasks)%len(titles)], bodies[len(tasks)%len(bodies)]}
			tasks = append(tasks, task)
			plan.Tasks = append(plan.Tasks, api.PlannedTask{Ref: task.key, Title: task.title, TaskFields: api.TaskFields{Description: api.Set(task.body)}})
		}
		st.Do(t, s.Owner, api.TaskPlan, plan)
		found(t, s.Owner, "hasten", "")
		db.Until("p.seq = h.seq from search_position p, log_head h")
	}
	slices.Reverse(tasks)
	coder := s.Member("coder", api.KindAgent, api.MemberFields{Projects: api.Set([]string{"WEB"})})

	for _, c := range []struct {
		name           string
		caller         api.Caller
		asked, visible string
	}{{"everywhere", s.Owner, "", ""}, {"in one project", s.Owner, "HR", "HR"}, {"within rights", coder, "", "WEB"}} {
		visible := slices.DeleteFunc(slices.Clone(tasks), func(task text) bool { return c.visible != "" && task.project != c.visible })
		for _, word := range []string{"pump", "valve", "gasket"} {
			var keys []string
			for in := (api.BoardSearchInput{Q: word, Project: c.asked, Page: api.Page{Limit: 110}}); ; {
				page := st.Do(t, c.caller, api.BoardSearch, in)
				for _, hit := range page.Items {
					keys = append(keys, hit.Task)
				}
				if in.Cursor = page.NextCursor; in.Cursor == "" {
					break
				}
			}
			require.Equal(t, ranked(visible, word), keys, "%s %s", word, c.name)
		}
	}
}
