package server_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server"
	tb "uix.su/teamboard/server/internal/testboard"
	st "uix.su/teamboard/server/servertest"
)

// many adds tasks in todo, and returns their keys. fields gets the name by which a task may refer to the one before it, or "".
func many(t *testing.T, s *st.Server, count int, fields func(previous string) api.TaskFields) (keys []string) {
	for previous := ""; len(keys) < count; previous = keys[len(keys)-1] {
		plan := api.TaskPlanInput{Project: "WEB", Status: api.StatusTodo}
		for i := range min(500, count-len(keys)) {
			plan.Tasks = append(plan.Tasks, api.PlannedTask{Ref: fmt.Sprint("ref", i), Title: "T", TaskFields: fields(previous)})
			previous = plan.Tasks[i].Ref
		}
		for _, made := range st.Do(t, s.Owner, api.TaskPlan, plan).Items {
			keys = append(keys, made.Key)
		}
	}
	return keys
}

func alike(fields api.TaskFields) func(string) api.TaskFields {
	return func(string) api.TaskFields { return fields }
}

func chained(previous string) api.TaskFields {
	if previous == "" {
		return api.TaskFields{}
	}
	return tb.After(previous)
}

// write is an operation with its input.
type write struct {
	op *api.Spec
	in any
}

func alone(t *testing.T, s *st.Server, w write) (trips int64) {
	trips, err := server.Alone(t.Context(), s.Config, func(owner api.Caller) { require.NoError(t, owner.Call(t.Context(), w.op.Name, w.in, nil)) })
	require.NoError(t, err)
	return trips
}

func moving(status api.Status, related func(string) api.TaskFields) func(*testing.T, *st.Server, int) write {
	return func(t *testing.T, s *st.Server, size int) write {
		key := s.Todo("WEB", "First", api.TaskFields{}).Key
		many(t, s, size, alike(related(key)))
		return write{api.TaskMove.Spec, api.TaskMoveInput{Task: key, Status: status}}
	}
}

func answering(answer string) func(*testing.T, *st.Server, int) write {
	return func(t *testing.T, s *st.Server, size int) write {
		st.Do(t, s.Owner, api.TaskMove, moving(api.StatusCancelled, dependent)(t, s, size).in.(api.TaskMoveInput))
		return write{api.AskAnswer.Spec, api.AskAnswerInput{Ask: s.OpenAsks()[0].ID, Answer: answer}}
	}
}

func dependent(key string) api.TaskFields { return tb.After(key) }

// skipping imports steps under one parent, each of which has a child and runs only if the one before it said "go".
func skipping(t *testing.T, s *st.Server, size int) write {
	lines := `{"_type":"task","key":"s0","title":"First","status":"todo"}` + "\n" + `{"_type":"task","key":"root","title":"Root","status":"todo"}` + "\n"
	for i := 1; i <= size; i++ {
		lines += fmt.Sprintf(`{"_type":"task","key":"s%d","title":"Step","status":"todo","parent":"root","depends_on":["s%d"],"when":{"task":"s%[2]d","outcome":"go"}}
			{"_type":"task","key":"c%[1]d","title":"Part","status":"todo","parent":"s%[1]d"}`+"\n", i, i-1)
	}
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, s.URL()+"/api/v1/import/WEB", strings.NewReader(lines))
	require.NoError(t, err)
	request.Header.Set("Authorization", "Bearer "+st.OwnerToken)
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	require.Equal(t, http.StatusOK, response.StatusCode)
	return write{api.TaskMove.Spec, api.TaskMoveInput{Task: "WEB-1", Status: api.StatusDone}}
}

func changingPolicy(to api.ProjectFields, documents bool) func(*testing.T, *st.Server, int) write {
	return func(t *testing.T, s *st.Server, size int) write {
		tb.Change(t, s, st.Approvals(1, 0))
		coder := s.Member("coder", api.KindAgent, api.MemberFields{DailyBudget: api.Clear[api.BudgetPatch]()})
		for _, key := range many(t, s, size, alike(api.TaskFields{})) {
			run := s.Take(coder, key)
			if documents {
				st.Do(t, coder, api.FileWrite, api.FileWriteInput{Write: api.Write{Run: run.ID}, Project: "WEB", Path: key + ".md", Text: key})
			}
			s.Submit(coder, run)
		}
		return write{api.ProjectUpdate.Spec, api.ProjectUpdateInput{Project: "WEB", ProjectFields: to}}
	}
}

func TestAChangeToManyTasksCostsNoMoreRoundTripsThanToAFew(t *testing.T) {
	for name, c := range map[string]struct {
		prepare func(t *testing.T, s *st.Server, size int) write
		size    int
		// leaves is the status that the tasks have afterwards.
		leaves api.Status
	}{
		"finishing a task with dependents":      {moving(api.StatusDone, dependent), 400, api.StatusTodo},
		"cancelling a task with dependents":     {moving(api.StatusCancelled, dependent), 400, api.StatusTodo},
		"cancelling descendants":                {moving(api.StatusCancelled, tb.Under), 400, api.StatusCancelled},
		"answering a shared Ask: cancel":        {answering("cancel"), 400, api.StatusCancelled},
		"answering a shared Ask: continue":      {answering("continue"), 400, api.StatusTodo},
		"a stricter policy":                     {changingPolicy(st.Approvals(1, 1), false), 50, api.StatusInReview},
		"a policy that accepts":                 {changingPolicy(st.Approvals(0, 0), false), 50, api.StatusDone},
		"a policy that accepts their drafts":    {changingPolicy(st.Approvals(0, 0), true), 50, api.StatusDone},
		"skipping a chain of conditional steps": {skipping, 400, api.StatusDone},
		"dropping a capability": {func(t *testing.T, s *st.Server, size int) write {
			s.Agent("coder", "go")
			many(t, s, size, alike(api.TaskFields{Capabilities: api.Set([]string{"go"})}))
			return write{api.MemberUpdate.Spec, api.MemberUpdateInput{Member: "coder", MemberFields: api.MemberFields{Capabilities: api.Set([]string{})}}}
		}, 400, api.StatusTodo},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cost := func(size int) int64 {
				s := st.New(t)
				s.Project("WEB", api.ProjectFields{})
				w := c.prepare(t, s, size)
				head := st.Do(t, s.Owner, api.EventList, api.EventListInput{}).Head
				s.Stop()
				trips := alone(t, s, w)
				var changed int
				require.NoError(t, tb.Observe(t, s.Config.DatabaseURL).QueryRow(t.Context(), `select count(distinct task) from events
					where seq > $1 and type = 'task_updated' and data -> 'task' ->> 'status' = $2`, head, c.leaves).Scan(&changed))
				require.GreaterOrEqual(t, changed, size)
				return trips
			}
			// A large write ends with a look at the tables' statistics.
			require.LessOrEqual(t, cost(c.size), cost(c.size/10)+1)
		})
	}
}

func TestAFolderCostsNoMoreRoundTripsThanAFewFiles(t *testing.T) {
	for _, w := range []write{
		{api.FileMove.Spec, api.FileMoveInput{Project: "WEB", Path: "old", To: "new"}},
		{api.FileDelete.Spec, api.FileDeleteInput{Project: "WEB", Path: "old/"}},
	} {
		t.Run(w.op.Name, func(t *testing.T) {
			t.Parallel()
			cost := func(size int) int64 {
				s := st.New(t)
				s.Project("WEB", api.ProjectFields{})
				for i := range size {
					st.Do(t, s.Owner, api.FileWrite, api.FileWriteInput{Project: "WEB", Path: fmt.Sprint("old/", i), Text: "x"})
				}
				s.Stop()
				return alone(t, s, w)
			}
			require.Equal(t, cost(3), cost(30))
		})
	}
}

func TestTheRightsOnABoardOfCardsCostNoMoreRoundTripsThanOnAFew(t *testing.T) {
	t.Parallel()
	cost := func(size int) int64 {
		s := st.New(t)
		s.Project("WEB", api.ProjectFields{})
		keys := many(t, s, size, alike(dependent(s.Todo("WEB", "First", api.TaskFields{}).Key)))
		s.Stop()
		return alone(t, s, write{api.RightsCheck.Spec, api.RightsCheckInput{Tasks: keys}})
	}
	require.Equal(t, cost(2), cost(200))
}

func TestADependencyInALargeGraphReadsFewRows(t *testing.T) {
	const size = 2000
	around := func(related func(string) api.TaskFields) func(*testing.T, *st.Server) []string {
		return func(t *testing.T, s *st.Server) []string {
			return many(t, s, size, alike(related(s.Todo("WEB", "Centre", api.TaskFields{}).Key)))
		}
	}
	for name, build := range map[string]func(*testing.T, *st.Server) []string{
		"chains":     func(t *testing.T, s *st.Server) []string { return many(t, s, size, chained) },
		"children":   around(tb.Under),
		"dependents": around(dependent),
	} {
		t.Run(name, func(t *testing.T) {
			s := tb.New(t)
			a, b, single := build(t, s), build(t, s), many(t, s, 2, alike(api.TaskFields{}))
			link := func(key, on string) write {
				return write{api.TaskUpdate.Spec, api.TaskUpdateInput{Task: key, TaskFields: tb.After(append(s.Task(key).DependsOn, on)...)}}
			}
			links := []struct {
				name string
				write
			}{
				{"after the end", link(single[0], a[size-1])},
				{"before the start", link(a[0], single[1])},
				{"between two ends", link(b[size-1], a[size-1])},
				{"between two starts", link(b[0], a[0])},
			}
			s.Stop()
			s.Exec("analyze")
			observer := tb.Observe(t, s.Config.DatabaseURL)
			for _, each := range links {
				before := rowsRead(t, observer)
				alone(t, s, each.write)
				read := rowsRead(t, observer) - before
				assert.Positive(t, read, each.name)
				assert.Less(t, read, size/4, each.name)
			}
		})
	}
}

// Until a table is analysed again, PostgreSQL takes a partial index that was empty for one that costs nothing to read whole.
func TestTheFirstLargeFamilyOfABoardIsNotReadOnceForEachChild(t *testing.T) {
	const size = 500
	for name, change := range map[string]func(epic, other string) write{
		"a new parent": func(epic, other string) write {
			return write{api.TaskUpdate.Spec, api.TaskUpdateInput{Task: epic, TaskFields: tb.Under(other)}}
		},
		"a dependency": func(epic, other string) write {
			return write{api.TaskUpdate.Spec, api.TaskUpdateInput{Task: epic, TaskFields: tb.After(other)}}
		},
		"cancelling": func(epic, _ string) write {
			return write{api.TaskMove.Spec, api.TaskMoveInput{Task: epic, Status: api.StatusCancelled}}
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := tb.New(t)
			s.Exec("alter table tasks set (autovacuum_enabled = false)")
			flat := many(t, s, 4*size, alike(api.TaskFields{}))
			s.Exec("analyze")
			many(t, s, size, alike(tb.Under(flat[0])))
			s.Stop()
			observer := tb.Observe(t, s.Config.DatabaseURL)
			before := rowsRead(t, observer)
			alone(t, s, change(flat[0], flat[1]))
			assert.Less(t, rowsRead(t, observer)-before, 40*size)
		})
	}
}

// rowsRead counts the rows of the graph that have been read so far.
func rowsRead(t *testing.T, observer tb.Observer) (rows int) {
	observer.Until("not exists (select" + tb.Others + ")") // A connection reports its counts as it ends.
	require.NoError(t, observer.QueryRow(t.Context(), `select (select sum(seq_tup_read) from pg_stat_user_tables where relname = any($1))
		+ (select sum(idx_tup_read) from pg_stat_user_indexes where relname = any($1))`, []string{"tasks", "dependencies"}).Scan(&rows))
	return rows
}

func TestCyclesThroughLongChainsAreRefused(t *testing.T) {
	const size = 700
	s := tb.New(t)
	chain := many(t, s, size, chained)
	first, last := chain[0], chain[size-1]
	epic := s.Todo("WEB", "Epic", api.TaskFields{}).Key
	st.Do(t, s.Owner, api.TaskUpdate, api.TaskUpdateInput{Task: last, TaskFields: tb.Under(epic)})
	child := s.Todo("WEB", "Inherits the chain", tb.Under(last)).Key
	early := s.Todo("WEB", "Holds up the chain", tb.Under(first)).Key
	for name, change := range map[string]api.TaskUpdateInput{
		"the start after the end":            {Task: first, TaskFields: tb.After(last)},
		"the start after the middle":         {Task: first, TaskFields: tb.After(chain[size/2])},
		"the middle after the end":           {Task: chain[size/2], TaskFields: tb.After(last)},
		"the start after the end's parent":   {Task: first, TaskFields: tb.After(epic)},
		"the start after the end's child":    {Task: first, TaskFields: tb.After(child)},
		"the start's child after the end":    {Task: early, TaskFields: tb.After(last)},
		"the start under the end":            {Task: first, TaskFields: tb.Under(last)},
		"the end under the start":            {Task: last, TaskFields: tb.Under(first)},
		"the end's parent under the start's": {Task: epic, TaskFields: tb.Under(early)},
	} {
		t.Run(name, func(t *testing.T) {
			require.Contains(t, st.Refused(t, api.CodeConflict, s.Owner, api.TaskUpdate, change).Detail, "cycle")
		})
	}
	st.Do(t, s.Owner, api.TaskUpdate, api.TaskUpdateInput{Task: child, TaskFields: tb.After(early)})
}
