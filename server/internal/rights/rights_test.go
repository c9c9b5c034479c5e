package rights_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/postgres/pgtest"
	st "uix.su/teamboard/server/servertest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

type fields = map[string]any

// scene is a project of one person's, in which a test makes tasks in any state.
type scene struct {
	*st.Server
	t         *testing.T
	me, agent st.Member
}

func newScene(t *testing.T, level api.Level) scene {
	s := st.New(t)
	for _, key := range []string{"WEB", "FAR"} {
		st.Do(t, s.Owner, api.ProjectCreate, api.ProjectCreateInput{Key: key, Name: key})
	}
	me := s.Member("ann", api.KindHuman, api.MemberFields{Level: level, Projects: api.Set([]string{"WEB"})})
	return scene{s, t, me, s.Agent("coder")}
}

func (s scene) task(status api.Status, with api.TaskFields) string {
	return st.Do(s.t, s.Owner, api.TaskCreate, api.TaskCreateInput{Project: "WEB", Title: "Work", Status: status, TaskFields: with}).Key
}

func (s scene) todo() string { return s.task(api.StatusTodo, api.TaskFields{}) }

func (s scene) heldBy(m api.Caller) (key, run string) {
	key = s.todo()
	return key, st.Do(s.t, m, api.TaskTake, api.TaskTakeInput{Task: key}).Run.ID
}

func (s scene) submittedBy(m api.Caller) string {
	key, run := s.heldBy(m)
	st.Do(s.t, m, api.TaskSubmit, api.TaskSubmitInput{RunWrite: api.RunWrite{Run: run}, Result: "Done"})
	return key
}

func (s scene) rightsOn(key, why string) api.TaskRights {
	return st.Do(s.t, s.me, api.RightsCheck, api.RightsCheckInput{Tasks: []string{key}, Why: why}).Tasks[key]
}

// states make a task in each state that a rule tells apart. Those that start with "my" take a member who can work.
var states = map[string]func(scene) string{
	"backlog": func(s scene) string { return s.task(api.StatusBacklog, api.TaskFields{}) },
	"ready":   scene.todo,
	"blocked in the backlog": func(s scene) string {
		return s.task(api.StatusBacklog, api.TaskFields{DependsOn: api.Set([]string{s.todo()})})
	},
	"another's":           func(s scene) string { return s.task(api.StatusTodo, api.TaskFields{Assignee: api.Set("coder")}) },
	"held by another":     func(s scene) string { key, _ := s.heldBy(s.agent); return key },
	"another's in review": func(s scene) string { return s.submittedBy(s.agent) },
	"done": func(s scene) string {
		return st.Do(s.t, s.Owner, api.TaskMove, api.TaskMoveInput{Task: s.todo(), Status: api.StatusDone}).Key
	},
	"my held":      func(s scene) string { key, _ := s.heldBy(s.me); return key },
	"my submitted": func(s scene) string { return s.submittedBy(s.me) },
	"my draft": func(s scene) string {
		parent, _ := s.heldBy(s.me)
		return st.Do(s.t, s.me, api.TaskCreate, api.TaskCreateInput{Project: "WEB", Title: "Part", TaskFields: api.TaskFields{Parent: api.Set(parent)}}).Key
	},
}

// attempt is the call that an action on a task stands for.
func (s scene) attempt(action, key string) (operation string, in fields) {
	now := st.Do(s.t, s.Owner, api.TaskGet, api.TaskInput{Task: key})
	run := "none"
	for _, live := range st.Do(s.t, s.Owner, api.RunList, api.RunListInput{Task: key, State: "live"}).Items {
		run = live.ID
	}
	switch action {
	case "edit":
		return "task.update", fields{"task": key, "priority": 0}
	case "assign":
		return "task.assign", fields{"task": key, "assignee": "owner"}
	case "set_feature":
		return "task.update", fields{"task": key, "feature": false}
	case "set_parent":
		return "task.update", fields{"task": key, "parent": s.todo()}
	case "add_subtask":
		return "task.create", fields{"project": "WEB", "title": "Part", "parent": key}
	case "take":
		return "task.take", fields{"task": key, "start": true}
	case "submit":
		return "task.submit", fields{"run": run, "result": "Done"}
	case "release":
		return "task.release", fields{"run": run}
	case "approve", "reject":
		return "task.review", fields{"task": key, "revision": now.Revision, "verdict": action, "comment": "Read"}
	case "revert":
		return "task.revert", fields{"task": key, "reason": "Wrong"}
	case "move_" + string(now.Status), "retry_check":
		return "", nil // the one changes nothing, and the other needs a check, as in package review's tests
	case "move_backlog", "move_todo", "move_done", "move_cancelled":
		return "task.move", fields{"task": key, "status": action[len("move_"):]}
	}
	s.t.Fatalf("say which call %s stands for", action)
	return "", nil
}

func TestAnActionOnATaskIsOfferedExactlyIfItSucceeds(t *testing.T) {
	t.Parallel()
	actions := api.RightsCheck.InputSchema().Properties["why"].Enum
	for _, level := range []api.Level{api.LevelViewer, api.LevelWorker, api.LevelManager, api.LevelOwner} {
		t.Run(string(level), func(t *testing.T) {
			t.Parallel()
			s := newScene(t, level)
			for state, prepare := range states {
				if level == api.LevelViewer && state[:2] == "my" {
					continue
				}
				key := prepare(s)
				for _, each := range actions {
					action := each.(string)
					operation, in := s.attempt(action, key)
					if operation == "" {
						continue
					}
					rights := s.rightsOn(key, action)
					err := s.me.Call(t.Context(), operation, in, nil)
					assert.Equal(t, err == nil, slices.Contains(rights.May, action), "%s on %s: %v", action, state, err)
					assert.Equal(t, err == nil, rights.WhyNot == "", "%s on %s: %q", action, state, rights.WhyNot)
					if err == nil {
						key = prepare(s)
					}
				}
			}
		})
	}
}

func TestAnActionOnTheTeamIsOfferedExactlyIfItSucceeds(t *testing.T) {
	t.Parallel()
	for _, level := range []api.Level{api.LevelViewer, api.LevelWorker, api.LevelManager, api.LevelOwner} {
		t.Run(string(level), func(t *testing.T) {
			t.Parallel()
			s := newScene(t, level)
			rights := st.Do(t, s.me, api.RightsGet, api.Empty{})
			assert.NotContains(t, rights.Projects, "FAR")
			project, member := rights.Projects["WEB"].May, rights.Members["coder"].May
			for _, c := range []struct {
				offered           []string
				action, operation string
				in                fields
			}{
				{rights.Board, "create_project", "project.create", fields{"key": "NEW", "name": "New"}},
				{rights.Board, "pause", "board.update", fields{"paused": false}},
				{rights.Board, "name_responder", "board.update", fields{"responder": "coder"}},
				{project, "create_task", "task.create", fields{"project": "WEB", "title": "Work"}},
				{project, "create_ready_task", "task.create", fields{"project": "WEB", "title": "Work", "status": "todo"}},
				{project, "create_assigned_task", "task.create", fields{"project": "WEB", "title": "Work", "assignee": "coder"}},
				{project, "start_workflow", "template.start", fields{"project": "WEB", "title": "Work", "template": "bugfix"}},
				{project, "talk", "chat.send", fields{"project": "WEB", "text": "Hello"}},
				{project, "write_files", "file.write", fields{"project": "WEB", "path": "a.md", "text": "Hello"}},
				{project, "pause", "project.update", fields{"project": "WEB", "paused": true}},
				{project, "edit", "project.update", fields{"project": "WEB", "name": "Shop"}},
				{member, "pause", "member.update", fields{"member": "coder", "paused": true}},
				{member, "edit", "member.update", fields{"member": "coder", "level": "manager"}},
				{member, "make_owner", "member.update", fields{"member": "coder", "level": "owner"}},
				{rights.Members["owner"].May, "login_link", "member.login_link", fields{"member": "owner"}},
				{rights.Operations, "token.list", "token.list", fields{"member": "ann"}},
			} {
				err := s.me.Call(t.Context(), c.operation, c.in, nil)
				assert.Equal(t, err == nil, slices.Contains(c.offered, c.action), "%s by %s: %v", c.action, c.operation, err)
			}
		})
	}
}

func TestAWorkerIsOfferedOnlyTheAnswersThatAreItsToGive(t *testing.T) {
	t.Parallel()
	s := newScene(t, api.LevelWorker)
	first := s.todo()
	s.task(api.StatusTodo, api.TaskFields{DependsOn: api.Set([]string{first})})
	st.Do(t, s.Owner, api.TaskMove, api.TaskMoveInput{Task: first, Status: api.StatusCancelled})
	asks := st.Do(t, s.Owner, api.AskList, api.AskListInput{}).Items
	require.Len(t, asks, 1)
	in := api.RightsCheckInput{Asks: []string{asks[0].ID}}
	assert.Equal(t, api.AskRights{Answer: true, Options: []string{}}, st.Do(t, s.me, api.RightsCheck, in).Asks[asks[0].ID])
	assert.Equal(t, asks[0].Options, st.Do(t, s.Owner, api.RightsCheck, in).Asks[asks[0].ID].Options)
}

func TestRightsSayNothingOfWhatTheCallerDoesNotSee(t *testing.T) {
	t.Parallel()
	s := newScene(t, api.LevelManager)
	far := s.Todo("FAR", "Secret", api.TaskFields{}).Key
	run := st.Do(t, s.agent, api.TaskTake, api.TaskTakeInput{Task: far}).Run.ID
	ask := st.Do(t, s.agent, api.AskCreate, api.AskCreateInput{RunWrite: api.RunWrite{Run: run}, Text: "Which?"})
	s.Member("stranger", api.KindHuman, api.MemberFields{Projects: api.Set([]string{"FAR"})})

	checked := st.Do(t, s.me, api.RightsCheck, api.RightsCheckInput{Tasks: []string{far, "WEB-99"}, Asks: []string{ask.ID}})
	assert.Empty(t, checked.Tasks)
	assert.Empty(t, checked.Asks)
	assert.NotContains(t, fmt.Sprint(st.Do(t, s.me, api.RightsGet, api.Empty{})), "stranger")
}

func TestDoneWaivesWhateverThePolicyAsksFor(t *testing.T) {
	t.Parallel()
	s := newScene(t, api.LevelManager)
	assert.True(t, s.rightsOn(s.todo(), "").DoneWaives)
	free := s.task(api.StatusTodo, api.TaskFields{Policy: api.Set(api.PolicyPatch{HumanApprovals: api.Set(0)})})
	assert.False(t, s.rightsOn(free, "").DoneWaives)
}

func TestARefusedTakeLeavesATaskInTheBacklog(t *testing.T) {
	t.Parallel()
	s := newScene(t, api.LevelManager)
	key := states["blocked in the backlog"](s)
	before := st.Do(t, s.me, api.TaskGet, api.TaskInput{Task: key})
	st.Refused(t, api.CodeConflict, s.me, api.TaskTake, api.TaskTakeInput{Task: key, Start: true})
	assert.Equal(t, before, st.Do(t, s.me, api.TaskGet, api.TaskInput{Task: key}))
	st.Refused(t, api.CodeInvalid, s.me, api.TaskTake, api.TaskTakeInput{Start: true})
	manager := s.Member("planner", api.KindAgent, api.MemberFields{Level: api.LevelManager})
	st.Refused(t, api.CodeForbidden, manager, api.TaskTake, api.TaskTakeInput{Task: states["backlog"](s), Start: true})
}
