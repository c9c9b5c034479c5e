package review_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server"
	st "uix.su/teamboard/server/servertest"
)

// night is a project with no repository, whose feature WEB-1 a person has to approve.
type night struct {
	*st.Server
	t              *testing.T
	coder, planner st.Member
}

func newNight(t *testing.T, feature api.TaskFields) *night {
	t.Parallel()
	s := st.New(t, func(c *server.Config) { c.Reserve = time.Hour })
	s.Project("WEB", st.Approvals(1, 0))
	feature.Feature = api.Set(true)
	s.Todo("WEB", "Search", feature)
	return &night{s, t, s.Agent("coder"), s.Member("planner", api.KindAgent, api.MemberFields{Level: api.LevelManager})}
}

func (n *night) add(parent string, fields api.TaskFields) string {
	fields.Parent = api.Set(parent)
	return st.Do(n.t, n.planner, api.TaskCreate, api.TaskCreateInput{Project: "WEB", Title: "Part", Status: api.StatusTodo, TaskFields: fields}).Key
}

func (n *night) do(key string) api.Task { return n.Submit(n.coder, n.Take(n.coder, key)) }

func (n *night) write(run api.Run, text string) {
	st.Do(n.t, n.coder, api.FileWrite, api.FileWriteInput{Write: api.Write{Run: run.ID}, Project: "WEB", Path: "spec.md", Text: text})
}

func TestARejectedFeatureGoesToItsPlanner(t *testing.T) {
	n := newNight(t, api.TaskFields{})
	require.Equal(t, api.StatusDone, n.do(n.add("WEB-1", api.TaskFields{})).Status)
	rejected := n.Judge("WEB-1", api.Reject)
	require.Equal(t, []any{api.WaitReserved, "planner"}, []any{rejected.WaitingFor[0].Code, rejected.WaitingFor[0].Subject})

	n.do(n.add("WEB-1", api.TaskFields{}))
	require.Equal(t, api.StatusDone, n.Judge("WEB-1", api.Approve).Status)
}

func TestOnlyTheOutermostFeatureCountsAndGatesStay(t *testing.T) {
	n := newNight(t, api.TaskFields{})
	inner := n.add("WEB-1", api.TaskFields{Feature: api.Set(true)})
	part, gate := n.add(inner, api.TaskFields{}), n.add("WEB-1", api.TaskFields{Gated: api.Set(true)})
	strict := n.add("WEB-1", api.TaskFields{Policy: api.Set(api.PolicyPatch{HumanApprovals: api.Set(1)})})
	require.Equal(t, "WEB-1", n.Task(part).PartOf)
	n.do(part)
	require.Equal(t, api.StatusDone, n.Task(inner).Status)
	for _, key := range []string{gate, strict} {
		require.Equal(t, api.WaitHumanReview, n.do(key).WaitingFor[0].Code)
		n.Judge(key, api.Approve)
	}
	require.Equal(t, api.StatusInReview, n.Task("WEB-1").Status)

	st.Do(t, n.Owner, api.TaskMove, api.TaskMoveInput{Task: part, Status: api.StatusTodo})
	require.Equal(t, []api.WaitCode{api.WaitChildren}, n.Waits("WEB-1"))
	n.do(part)
	require.Equal(t, []api.WaitCode{api.WaitHumanReview}, n.Waits("WEB-1"))
}

func TestAFeaturesWaiverDoesNotCoverWhatAModelAdds(t *testing.T) {
	n := newNight(t, api.TaskFields{Policy: api.Set(api.PolicyPatch{HumanApprovals: api.Set(0)})})
	n.do(n.add("WEB-1", api.TaskFields{}))
	require.Equal(t, []api.WaitCode{api.WaitHumanReview}, n.Waits("WEB-1"))
}

func TestAFeatureCannotWaitForWhatWaitsForIt(t *testing.T) {
	n := newNight(t, api.TaskFields{})
	first, second := n.add("WEB-1", api.TaskFields{}), n.add("WEB-1", api.TaskFields{})
	outside := n.Todo("WEB", "Between", api.TaskFields{DependsOn: api.Set([]string{first})}).Key
	update := func(key string, fields api.TaskFields) api.TaskUpdateInput {
		return api.TaskUpdateInput{Task: key, TaskFields: fields}
	}
	link := update(second, api.TaskFields{DependsOn: api.Set([]string{outside})})
	require.Contains(t, st.Refused(t, api.CodeConflict, n.Owner, api.TaskUpdate, link).Detail, "cycle")

	st.Do(t, n.planner, api.TaskUpdate, update("WEB-1", api.TaskFields{Feature: api.Set(false)}))
	st.Do(t, n.Owner, api.TaskUpdate, link)
	frame := update("WEB-1", api.TaskFields{Feature: api.Set(true)})
	require.Contains(t, st.Refused(t, api.CodeConflict, n.Owner, api.TaskUpdate, frame).Detail, "cycle")
	st.Do(t, n.Owner, api.TaskUpdate, update(outside, api.TaskFields{Parent: api.Set("WEB-1")}))
	st.Do(t, n.planner, api.TaskUpdate, frame)
	n.do(first)
	require.Empty(t, n.Waits(outside))
}

func TestAModelCannotSkipAGateByMakingItsWorkflowAFeature(t *testing.T) {
	n := newNight(t, api.TaskFields{})
	st.Do(t, n.Owner, api.TemplatePut, api.TemplatePutInput{Name: "release", Source: `
steps:
  - {id: judge, title: Judge}
  - {id: audit, title: Audit, gated: true, when: {step: judge, outcome: risky}}`})
	st.Do(t, n.Owner, api.TemplateStart, api.TemplateStartInput{Template: "release", Project: "WEB", Title: "Release"})
	const root, judge, audit = "WEB-2", "WEB-3", "WEB-4"
	moveIn := api.TaskFields{Parent: api.Set("WEB-1")}
	for _, in := range []api.TaskUpdateInput{
		{Task: root, TaskFields: api.TaskFields{Feature: api.Set(true)}}, {Task: root, TaskFields: moveIn}, {Task: audit, TaskFields: moveIn},
	} {
		require.Contains(t, st.Refused(t, api.CodeForbidden, n.planner, api.TaskUpdate, in).Detail, "may skip")
	}

	// The deciding step alone may go, since its outcome then counts only when the feature is approved.
	st.Do(t, n.planner, api.TaskUpdate, api.TaskUpdateInput{Task: judge, TaskFields: moveIn})
	require.Equal(t, api.StatusDone, n.do(judge).Status)
	require.Equal(t, []api.WaitCode{api.WaitDependency}, n.Waits(audit))
	st.Do(t, n.Owner, api.TaskUpdate, api.TaskUpdateInput{Task: root, TaskFields: moveIn})
}

func TestAWorkerMakesAFeatureOfTheTaskThatItSplits(t *testing.T) {
	n := newNight(t, api.TaskFields{})
	key := n.Todo("WEB", "Export", api.TaskFields{}).Key
	frame := api.TaskUpdateInput{Task: key, TaskFields: api.TaskFields{Feature: api.Set(true)}}
	st.Refused(t, api.CodeForbidden, n.coder, api.TaskUpdate, frame)
	n.Take(n.coder, key)
	require.True(t, st.Do(t, n.coder, api.TaskUpdate, frame).Feature)
	frame.Title = "Something else"
	st.Refused(t, api.CodeForbidden, n.coder, api.TaskUpdate, frame)
}

func TestDocumentsStayDraftsUntilTheirFeatureIsAccepted(t *testing.T) {
	n := newNight(t, api.TaskFields{})
	first, second, rival := n.add("WEB-1", api.TaskFields{}), n.add("WEB-1", api.TaskFields{}), n.add("WEB-1", api.TaskFields{})
	read := api.FileReadInput{Project: "WEB", Path: "spec.md"}
	run, rivalRun := n.Take(n.coder, first), n.Take(n.coder, rival)
	n.write(run, "one")
	n.write(rivalRun, "another")
	require.Equal(t, api.StatusDone, n.Submit(n.coder, run).Status)
	require.Equal(t, api.StatusRejected, n.Submit(n.coder, rivalRun).Status)
	st.Do(t, n.Owner, api.TaskMove, api.TaskMoveInput{Task: rival, Status: api.StatusCancelled})

	run = n.Take(n.coder, second)
	require.Equal(t, "one", st.Do(t, n.coder, api.FileRead, read).Text)
	require.Len(t, st.Do(t, n.coder, api.FileList, api.FileListInput{Project: "WEB"}).Items, 1)
	n.write(run, "two")
	n.Submit(n.coder, run)
	st.Refused(t, api.CodeNotFound, n.Owner, api.FileRead, read)
	require.Contains(t, st.Do(t, n.Owner, api.MRDiff, api.MRDiffInput{Task: second}).Diff, "-one")
	require.Contains(t, st.Do(t, n.Owner, api.MRDiff, api.MRDiffInput{Task: "WEB-1"}).Diff, "new file")

	n.Judge("WEB-1", api.Approve)
	published := st.Do(t, n.Owner, api.FileRead, read)
	require.Equal(t, []any{"two", 1}, []any{published.Text, published.Version})
}

func TestWhoeverWroteAPartCannotApproveTheFeature(t *testing.T) {
	n := newNight(t, api.TaskFields{})
	part := n.add("WEB-1", api.TaskFields{})
	n.add("WEB-1", api.TaskFields{})
	run := n.Take(n.coder, part)
	n.write(run, "one")
	n.Submit(n.coder, run)
	st.Do(t, n.Owner, api.TaskMove, api.TaskMoveInput{Task: "WEB-3", Status: api.StatusCancelled})
	st.Do(t, n.Owner, api.ProjectUpdate, api.ProjectUpdateInput{Project: "WEB", ProjectFields: st.Approvals(0, 1)})
	review := api.TaskTakeInput{Kinds: []api.RunKind{api.RunReview}}
	require.Nil(t, st.Do(t, n.coder, api.TaskTake, review).Run)
	require.Equal(t, "WEB-1", st.Do(t, n.planner, api.TaskTake, review).Run.Task)
}
