package issue_test

import (
	"encoding/json"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	tb "uix.su/teamboard/server/internal/testboard"
	st "uix.su/teamboard/server/servertest"
)

func TestOnlyAnOwnerSetsWhichIssuesBecomeTasks(t *testing.T) {
	tm := newTeam(t, onGitHub(t), time.Hour)
	set := func(c api.Caller, project, fields string) (*api.IssueRule, api.Code) {
		var out api.Project
		err := c.Call(t.Context(), api.ProjectUpdate.Name, json.RawMessage(`{"project": "`+project+`", `+fields+`}`), &out)
		return out.Issues, api.CodeOf(err)
	}
	tm.Project("DOC", api.ProjectFields{})
	manager := tm.Member("manager", api.KindHuman, api.MemberFields{Level: api.LevelManager})
	for _, c := range []struct {
		by              api.Caller
		project, fields string
		want            *api.IssueRule
		refusal         api.Code
	}{
		{by: tb.Manager(tm.Server), project: "WEB", fields: `"issues": {"status": "todo"}`, refusal: api.CodeForbidden},
		{by: manager, project: "WEB", fields: `"issues": null`, refusal: api.CodeForbidden},
		{by: tm.Owner, project: "DOC", fields: `"issues": {"label": "a"}`, refusal: api.CodeInvalid},
		{by: tm.Owner, project: "WEB", fields: `"issues": {"label": "a,b"}`, refusal: api.CodeInvalid},
		{by: tm.Owner, project: "WEB", fields: `"issues": {"status": "todo"}`, want: &api.IssueRule{Label: label, Status: api.StatusTodo}},
		{by: tm.Owner, project: "WEB", fields: `"issues": null, "expect": {"issues": {"label": "board"}}`},
		{by: tm.Owner, project: "WEB", fields: `"issues": {"status": "todo"}`, refusal: api.CodeInvalid},
		{by: tm.Owner, project: "WEB", fields: `"issues": {"label": " a "}, "expect": {"issues": {"label": null}}`, want: &api.IssueRule{Label: "a", Status: api.StatusBacklog}},
		{by: tm.Owner, project: "WEB", fields: `"repo": null`},
	} {
		rule, refusal := set(c.by, c.project, c.fields)
		require.Equal(t, c.refusal, refusal, c.fields)
		require.Equal(t, c.want, rule, c.fields)
	}
}

func TestAnArchivedProjectTakesNothingUntilItIsRestored(t *testing.T) {
	tm := newTeam(t, onGitHub(t), time.Hour)
	archive := func(archived bool) {
		st.Do(t, tm.Owner, api.ProjectUpdate, api.ProjectUpdateInput{Project: "WEB", Archived: api.Set(archived)})
	}
	archive(true)
	number := tm.labelled(tm.owner, "Much discussed")
	for i := range 202 {
		tm.comment(tm.visitor, number, strconv.Itoa(i))
	}
	require.Empty(t, tm.Events(api.EventTaskCreated))
	archive(false)
	tm.told("issue_comments")
	thread := tm.Events(api.EventMessage)
	require.Len(t, thread, 200)
	require.Equal(t, "199", thread[199].Data.Text)

	archive(true)
	st.Do(t, tm.Owner, api.ProjectDelete, api.ProjectDeleteInput{Project: "WEB"})
}
