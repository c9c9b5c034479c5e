//go:build e2e

package e2e

import (
	"crypto/rand"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/servertest"
)

func TestE2EUpgradeTellsAPersonsWaiverFromAnAgentsCopy(t *testing.T) {
	data := dataDir(t)
	story := &story{tokens: map[string]string{"owner": rand.Text() + rand.Text()}, keys: map[string]string{}, began: time.Now()}
	old := story.open(t, released(t, "teamboard"), data)
	do(old, "owner", api.ProjectCreate, api.ProjectCreateInput{Key: "OPS", Name: "Ops", ProjectFields: servertest.Approvals(0, 0)})
	old.member("planner", api.KindAgent, api.MemberFields{Level: api.LevelManager})
	lax := api.TaskFields{Policy: api.Set(api.PolicyPatch{HumanApprovals: api.Set(0)})}
	create := func(member string, fields api.TaskFields) string {
		return do(old, member, api.TaskCreate, api.TaskCreateInput{Project: "OPS", Title: "Work", TaskFields: fields}).Key
	}
	update := func(member, key string, fields api.TaskFields) string {
		return do(old, member, api.TaskUpdate, api.TaskUpdateInput{Task: key, TaskFields: fields}).Key
	}
	urgent := api.TaskFields{Priority: api.Set(0)}
	needs := map[string]int{
		update("owner", create("planner", lax), urgent):           1,
		update("planner", create("owner", api.TaskFields{}), lax): 1,
		update("planner", create("owner", lax), urgent):           0,
		update("owner", create("planner", api.TaskFields{}), lax): 0,
	}
	do(old, "owner", api.ProjectUpdate, api.ProjectUpdateInput{Project: "OPS", ProjectFields: servertest.Approvals(1, 0)})
	old.pause("OPS", true)
	old.server.stop()

	s := story.open(t, built("teamboard"), data)
	for key, approvals := range needs {
		task := do(s, "owner", api.TaskGet, api.TaskInput{Task: key})
		assert.Equal(t, &lax.Policy.Value, task.Policy, key)
		assert.Equal(t, approvals, task.EffectivePolicy.HumanApprovals, key)
	}
	assert.Equal(t, new(200), do(s, "planner", api.MemberMe, api.Empty{}).DailyBudget.Tasks)
	servertest.Refused(t, api.CodeForbidden, s.as("planner"), api.ProjectUpdate,
		api.ProjectUpdateInput{Project: "OPS", ProjectFields: api.ProjectFields{Paused: api.Set(false)}})
}
