//go:build e2e

package e2e

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/bridges/git/gittest"
	"uix.su/teamboard/server/servertest"
)

// stage is one server on which the story's members act. Its methods name a task by its title.
type stage struct {
	*story
	t      *testing.T
	server *program
	url    string
}

func (s *stage) as(member string) *client.Client { return client.New(s.url, s.tokens[member]) }

// do performs an operation that must succeed.
func do[In, Out any](s *stage, member string, op api.Op[In, Out], in In) Out {
	s.t.Helper()
	return servertest.Do(s.t, s.as(member), op, in)
}

var wholePage = api.Page{Limit: api.MaxLimit}

func (s *stage) tasks() []api.Task {
	list := do(s, "owner", api.TaskList, api.TaskListInput{Page: wholePage})
	require.Empty(s.t, list.NextCursor)
	for _, task := range list.Items {
		s.keys[task.Title] = task.Key
	}
	return list.Items
}

func (s *stage) task(title string) api.TaskDetail {
	s.t.Helper()
	return do(s, "owner", api.TaskGet, api.TaskInput{Task: s.keys[title]})
}

func (s *stage) epoch() string { return do(s, "owner", api.EventList, api.EventListInput{}).Epoch }

func (s *stage) member(name string, kind api.MemberKind, fields api.MemberFields) {
	s.tokens[name] = do(s, "owner", api.MemberCreate, api.MemberCreateInput{Name: name, Kind: kind, MemberFields: fields}).Token
}

func (s *stage) todo(project, title string, fields api.TaskFields) {
	s.t.Helper()
	s.keys[title] = do(s, "owner", api.TaskCreate, api.TaskCreateInput{Project: project, Title: title, Status: api.StatusTodo, TaskFields: fields}).Key
}

func (s *stage) move(title string, status api.Status) {
	s.t.Helper()
	do(s, "owner", api.TaskMove, api.TaskMoveInput{Task: s.keys[title], Status: status})
}

func (s *stage) take(member, title string, kind api.RunKind) api.Run {
	s.t.Helper()
	taken := do(s, member, api.TaskTake, api.TaskTakeInput{Task: s.keys[title], Kinds: []api.RunKind{kind}, LeaseSeconds: 3600})
	require.NotNil(s.t, taken.Run, "%s run of %q", kind, title)
	return *taken.Run
}

func within(run api.Run) api.RunWrite { return api.RunWrite{Run: run.ID} }

// spend adds a step to a run's transcript, with the run's cost so far.
func (s *stage) spend(run api.Run, index int, cost float64) {
	s.t.Helper()
	do(s, run.Member, api.RunAppend, api.RunAppendInput{
		RunWrite: within(run), Index: index, Usage: &api.Usage{InputTokens: 1200, OutputTokens: 340, CostUSD: &cost},
		Entries: []api.Entry{
			{Kind: api.EntryText, Text: "I will read the «README» first."},
			{Kind: api.EntryTool, ID: "read", Text: "Read README", Status: "completed", Input: "README", Output: "hello\n"},
		},
	})
}

func (s *stage) submit(run api.Run, outcome string) {
	s.t.Helper()
	do(s, run.Member, api.TaskSubmit, api.TaskSubmitInput{RunWrite: within(run), Result: "Done as asked.", Outcome: outcome})
}

func (s *stage) repo(project string) string { return filepath.Join(s.repos, project+".git") }

// push commits a file on a run's branch as a runner would, and settles any conflict in its own favour.
func (s *stage) push(run api.Run, file, text string) (head string) {
	work := gittest.Work(s.t, run.Git.URL)
	work.Start(run.Git.Start)
	if len(run.Git.Conflicts) > 0 {
		work.Git("merge", "--strategy-option", "ours", "--no-edit", "origin/"+run.Git.BaseBranch)
	}
	head = work.Commit(map[string]string{file: text})
	work.Push(run.Git.Branch)
	return head
}

func (s *stage) submitFile(run api.Run, file, text string) {
	s.t.Helper()
	do(s, run.Member, api.TaskSubmit, api.TaskSubmitInput{
		RunWrite: within(run), Result: "Wrote " + file + ".", Branch: run.Git.Branch, Head: s.push(run, file, text)})
}

func (s *stage) pass(check api.Run) {
	s.t.Helper()
	do(s, check.Member, api.CheckReport, api.CheckReportInput{RunWrite: within(check), State: api.CheckPass, Output: "ok\n"})
}

func (s *stage) approveIn(review api.Run) {
	s.t.Helper()
	do(s, review.Member, api.TaskReview, api.TaskReviewInput{
		Write: api.Write{Run: review.ID}, Task: review.Task, Revision: review.Revision, Verdict: api.Approve, Comment: "It reads well."})
}

func (s *stage) approve(person, title string) {
	s.t.Helper()
	do(s, person, api.TaskReview, api.TaskReviewInput{Task: s.keys[title], Revision: s.task(title).Revision, Verdict: api.Approve})
}

// answer answers the one open Ask that holds a task up, which must have the code.
func (s *stage) answer(title, code, answer string) {
	s.t.Helper()
	do(s, "owner", api.AskAnswer, api.AskAnswerInput{Ask: s.openAsk(title, code).ID, Answer: answer})
}

func (s *stage) openAsk(title, code string) api.Ask {
	s.t.Helper()
	asks := do(s, "owner", api.AskList, api.AskListInput{State: api.AskOpen, Task: s.keys[title]}).Items
	require.Len(s.t, asks, 1, title)
	require.Equal(s.t, code, asks[0].Code, title)
	return asks[0]
}

func (s *stage) awaitStatus(title string, status api.Status) {
	s.t.Helper()
	s.server.until(title+" "+string(status), func() bool { return s.task(title).Status == status })
}

func waitsFor(task api.Task, code api.WaitCode) bool {
	return slices.ContainsFunc(task.WaitingFor, func(wait api.Wait) bool { return wait.Code == code })
}

// fileOf names the file that a task's work writes.
func fileOf(title string) string { return strings.ReplaceAll(title, " ", "-") + ".txt" }
