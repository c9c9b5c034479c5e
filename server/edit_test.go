package server_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	st "uix.su/teamboard/server/servertest"
)

type object = map[string]any

// nest makes {"policy": {"ci": value}} of "policy.ci".
func nest(path string, value any) object {
	if outer, inner, nested := strings.Cut(path, "."); nested {
		return object{outer: nest(inner, value)}
	}
	return object{path: value}
}

func TestAnEditIsRefusedOnlyIfItsOwnFieldHasChanged(t *testing.T) {
	t.Parallel()
	s := st.New(t)
	s.Project("WEB", api.ProjectFields{})
	s.Agent("coder")
	s.Agent("tester")
	task, other := s.Todo("WEB", "First", api.TaskFields{}).Key, s.Todo("WEB", "Other", api.TaskFields{}).Key
	message := st.Do(t, s.Owner, api.ChatSend, api.ChatSendInput{Text: "first"})
	st.Do(t, s.Owner, api.TemplatePut, api.TemplatePutInput{Name: "chore", Source: template("first")})

	// The cases share their things, so each also shows that the edits of other fields before it are no conflict.
	for _, c := range []struct {
		operation, by      string
		subject            any
		field              string
		read, theirs, mine any
	}{
		{"task.update", "task", task, "title", "First", "Theirs", "Mine"},
		{"task.update", "task", task, "description", nil, "theirs", "mine"},
		{"task.update", "task", task, "labels", []string{}, []string{"theirs"}, []string{"mine"}},
		{"task.update", "task", task, "depends_on", []string{}, []string{other}, []string{}},
		{"task.update", "task", task, "policy.human_approvals", 1, 2, 0},
		{"task.update", "task", task, "policy.agent_approvals", 0, 1, 2},
		{"task.assign", "task", task, "assignee", nil, "coder", "tester"},
		{"project.update", "project", "WEB", "instructions", "", "theirs", "mine"},
		{"project.update", "project", "WEB", "daily_budget.runs", nil, 0, 5},
		{"project.update", "project", "WEB", "daily_budget.cost_usd", nil, 1.5, 2},
		{"project.update", "project", "WEB", "policy.checks", []string{}, []string{"test"}, []string{"lint"}},
		{"member.update", "member", "coder", "projects", nil, []string{}, []string{"WEB"}},
		{"member.update", "member", "coder", "daily_budget.tasks", 200, nil, 300},
		{"board.update", "", nil, "responder", nil, "tester", nil},
		{"chat.edit", "seq", message.Seq, "text", "first", "theirs", "mine"},
		{"template.put", "name", "chore", "source", template("first"), template("theirs"), template("mine")},
	} {
		edit := func(read, value any) error {
			in := nest(c.field, value)
			if in["expect"] = nest(c.field, read); c.by != "" {
				in[c.by] = c.subject
			}
			return s.Owner.Call(t.Context(), c.operation, in, nil)
		}
		name := c.operation + " " + c.field
		require.NoError(t, edit(c.read, c.theirs), name)
		var refusal *api.Error
		require.ErrorAs(t, edit(c.read, c.mine), &refusal, name)
		assert.Equal(t, []any{api.CodeConflict, c.field}, []any{refusal.Code, refusal.Field}, name)
		require.NoError(t, edit(c.read, c.theirs), "%s: the same value loses nothing", name)
		require.NoError(t, edit(c.theirs, c.mine), name)
	}

	guess := st.Refused(t, api.CodeInvalid, s.Owner, api.TaskUpdate, api.TaskUpdateInput{Task: task, Title: "x", Expect: &api.Expected{"priority": 2}})
	assert.Equal(t, "expect", guess.Field)
	st.Refused(t, api.CodeConflict, s.Owner, api.TaskUpdate, api.TaskUpdateInput{Task: task, Title: "x", Version: 1})
}

func template(title string) string { return "steps:\n  - id: one\n    title: " + title + "\n" }

func TestCreatingReplacesNothing(t *testing.T) {
	t.Parallel()
	s := st.New(t)
	s.Project("WEB", api.ProjectFields{})

	st.Do(t, s.Owner, api.TemplatePut, api.TemplatePutInput{Name: "chore", Source: template("first"), Create: true})
	for _, taken := range []string{"Chore", "bugfix"} {
		st.Refused(t, api.CodeConflict, s.Owner, api.TemplatePut, api.TemplatePutInput{Name: taken, Source: template("second"), Create: true})
	}
	assert.Equal(t, template("first"), st.Do(t, s.Owner, api.TemplateGet, api.TemplateInput{Name: "chore"}).Source)

	for _, path := range []string{"plan.md", "notes/style.md"} {
		write := api.FileWriteInput{Project: "WEB", Path: path, Text: "first", Create: true}
		st.Do(t, s.Owner, api.FileWrite, write)
		for _, write.Text = range []string{"second", ""} { // an empty note is otherwise a deletion
			st.Refused(t, api.CodeConflict, s.Owner, api.FileWrite, write)
		}
		_, err := s.Owner.Upload(t.Context(), "WEB", path, strings.NewReader("third"), client.UploadOptions{Create: true})
		assert.Equal(t, api.CodeConflict, api.CodeOf(err))
		assert.Equal(t, "first", st.Do(t, s.Owner, api.FileRead, api.FileReadInput{Project: "WEB", Path: path}).Text)

		st.Do(t, s.Owner, api.FileDelete, api.FileDeleteInput{Project: "WEB", Path: path})
		upload := client.UploadOptions{Create: true, IdempotencyKey: path}
		for range 2 {
			file, err := s.Owner.Upload(t.Context(), "WEB", path, strings.NewReader("anew"), upload)
			require.NoError(t, err)
			assert.Equal(t, 2, file.Version)
		}
	}
}

func TestARenamedTemplateKeepsItsOneSchedule(t *testing.T) {
	t.Parallel()
	s := st.New(t)
	s.Project("WEB", api.ProjectFields{})
	source := template("Report") + "schedule:\n  cron: \"0 9 1 1 *\"\n  project: WEB\n"
	st.Do(t, s.Owner, api.TemplatePut, api.TemplatePutInput{Name: "weekly", Source: source})
	s.Exec("update schedules set last_task = 'WEB-7', next_run = next_run + interval '1 hour'")
	before := st.Do(t, s.Owner, api.TemplateGet, api.TemplateInput{Name: "weekly"})

	renamed := st.Do(t, s.Owner, api.TemplatePut, api.TemplatePutInput{Name: "Yearly", From: "Weekly"})
	before.Name = "yearly"
	assert.Equal(t, before, renamed)
	st.Refused(t, api.CodeNotFound, s.Owner, api.TemplateGet, api.TemplateInput{Name: "weekly"})

	st.Do(t, s.Owner, api.TemplatePut, api.TemplatePutInput{Name: "outer", Source: template("Nest") + "    template: yearly\n"})
	for code, cases := range map[api.Code][]api.TemplatePutInput{
		api.CodeConflict: {{Name: "yearly", From: "outer"}, {Name: "story", From: "outer"}, {Name: "mine", From: "story"}, {Name: "annual", From: "yearly"}},
		api.CodeNotFound: {{Name: "annual", From: "weekly"}},
		api.CodeInvalid:  {{Name: "annual"}},
	} {
		for _, in := range cases {
			st.Refused(t, code, s.Owner, api.TemplatePut, in)
		}
	}
	assert.Equal(t, renamed, st.Do(t, s.Owner, api.TemplateGet, api.TemplateInput{Name: "yearly"}))
}

func TestEarlierTextsAreKeptAndRestored(t *testing.T) {
	t.Parallel()
	s := st.New(t)
	s.Project("WEB", api.ProjectFields{})
	key := s.Todo("WEB", "First title", api.TaskFields{Description: api.Set("First words")}).Key
	lead := s.Member("lead", api.KindAgent, api.MemberFields{Level: api.LevelManager})
	reworded := st.Do(t, lead, api.TaskUpdate, api.TaskUpdateInput{Task: key, Title: "Second title", TaskFields: api.TaskFields{Description: api.Clear[string]()}})
	st.Do(t, s.Owner, api.TaskUpdate, api.TaskUpdateInput{Task: key, TaskFields: api.TaskFields{Priority: api.Set(0)}})
	st.Do(t, s.Owner, api.TaskUpdate, api.TaskUpdateInput{Task: key, TaskFields: api.TaskFields{Acceptance: api.Set("It works")}})

	var changed [][]string
	for _, event := range s.Events(api.EventTaskUpdated) {
		changed = append(changed, event.Data.Changed)
	}
	assert.Equal(t, [][]string{{"title", "description"}, nil, {"acceptance"}}, changed)
	first := st.Do(t, s.Owner, api.TaskHistory, api.TaskHistoryInput{Task: key, Page: api.Page{Limit: 1}})
	assert.Equal(t, new(""), first.Items[0].Acceptance)
	rest := st.Do(t, s.Owner, api.TaskHistory, api.TaskHistoryInput{Task: key, Page: api.Page{Cursor: first.NextCursor}})
	require.Len(t, rest.Items, 1)
	assert.Equal(t, api.EarlierTexts{
		Version: reworded.Version, Title: new("First title"), Description: new("First words"), ReplacedBy: "lead", ReplacedAt: rest.Items[0].ReplacedAt,
	}, rest.Items[0])

	restore := api.TaskRestoreInput{Task: key, Version: reworded.Version}
	st.Refused(t, api.CodeForbidden, lead, api.TaskRestore, restore)
	st.Refused(t, api.CodeNotFound, s.Owner, api.TaskRestore, api.TaskRestoreInput{Task: key, Version: reworded.Version + 1})
	st.Refused(t, api.CodeInvalid, s.Owner, api.TaskRestore, api.TaskRestoreInput{Task: key, Version: reworded.Version, Fields: []string{"acceptance"}})
	st.Refused(t, api.CodeConflict, s.Owner, api.TaskRestore, api.TaskRestoreInput{Task: key, Version: reworded.Version, Expect: &api.Expected{"title": "Stale"}})

	partly := st.Do(t, s.Owner, api.TaskRestore, api.TaskRestoreInput{Task: key, Version: reworded.Version, Fields: []string{"description"}})
	assert.Equal(t, []string{"Second title", "First words", "It works"}, []string{partly.Title, *partly.Description, *partly.Acceptance})
	assert.Equal(t, "First title", st.Do(t, s.Owner, api.TaskRestore, restore).Title)
	assert.Equal(t, new("Second title"), st.Do(t, s.Owner, api.TaskHistory, api.TaskHistoryInput{Task: key}).Items[0].Title)
}

func TestAMoveIsRefusedIfTheStatusIsNotTheOneThatWasRead(t *testing.T) {
	t.Parallel()
	s := st.New(t)
	s.Project("WEB", api.ProjectFields{})
	key := s.Todo("WEB", "Taken meanwhile", api.TaskFields{}).Key
	s.Take(s.Agent("coder"), key)
	done := func(read string) error {
		return s.Owner.Call(t.Context(), "task.move", map[string]any{"task": key, "status": "done", "expect": map[string]any{"status": read}}, new(api.Task))
	}
	require.Equal(t, api.CodeConflict, api.CodeOf(done("todo")))
	require.Equal(t, api.StatusInProgress, s.Task(key).Status)
	require.NoError(t, done("in_progress"))
}
