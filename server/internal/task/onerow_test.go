package task_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	tb "uix.su/teamboard/server/internal/testboard"
	st "uix.su/teamboard/server/servertest"
)

func TestATaskIsStoredAlikeAloneAndInASet(t *testing.T) {
	s := tb.New(t)
	tb.Runner(s, "ci", "test")
	full := api.TaskFields{
		Description: api.Set("Why"), Acceptance: api.Set("How"), Priority: api.Set(0), Labels: api.Set([]string{`a"b`, "ё"}), Assignee: api.Set("ci"),
		NotBefore: api.Set(time.Now().Add(time.Hour)), Command: api.Set(api.Command{Name: "test"}), Policy: api.Set(api.PolicyPatch{HumanApprovals: api.Set(1)}),
	}
	cleared := api.TaskFields{
		Description: api.Clear[string](), Acceptance: api.Clear[string](), Priority: api.Clear[int](), Labels: api.Clear[[]string](),
		Assignee: api.Clear[string](), NotBefore: api.Clear[time.Time](), Command: api.Clear[api.Command](), Policy: api.Clear[api.PolicyPatch](),
	}
	set := st.Do(t, s.Owner, api.TaskPlan, api.TaskPlanInput{Project: "WEB", Status: api.StatusTodo, Tasks: []api.PlannedTask{
		{Ref: "full", Title: "T", TaskFields: full}, {Ref: "bare", Title: "T"},
	}}).Items
	db := tb.Observe(t, s.Config.DatabaseURL)
	stored := func(key string) (row map[string]any) {
		require.NoError(t, db.QueryRow(t.Context(),
			"select to_jsonb(t) - '{key,id,origin,version,created_at,updated_at}'::text[] from tasks t where key = $1", key).Scan(&row))
		return row
	}
	for i, c := range []struct{ first, then api.TaskFields }{{full, cleared}, {api.TaskFields{}, full}} {
		key := s.Todo("WEB", "T", c.first).Key
		require.Equal(t, stored(set[i].Key), stored(key))
		st.Do(t, s.Owner, api.TaskUpdate, api.TaskUpdateInput{Task: key, TaskFields: c.then})
		require.Equal(t, stored(set[1-i].Key), stored(key))
	}
}
