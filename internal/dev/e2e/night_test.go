//go:build e2e

package e2e

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"testing"

	sdk "code.gitea.io/sdk/gitea"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/bridges/git/gittest"
	"uix.su/teamboard/bridges/gitea/giteatest"
	"uix.su/teamboard/internal/double/mockmodel"
	"uix.su/teamboard/server/servertest"
)

const feature = "WEB-1"

func TestE2EAFeatureIsBuiltOvernight(t *testing.T) {
	for _, forge := range []string{api.ForgeGit, api.ForgeGitea} {
		t.Run(forge, func(t *testing.T) { newNight(t, forge).play() })
	}
}

// night is a board on which real OpenCode builds one feature.
type night struct {
	*board
	tracker, runner *program
	// person is somebody's own clone, and gitea is nil for a plain remote.
	person *gittest.Dir
	gitea  *giteatest.Repo
	// meanwhile is called whenever the story looks at the board.
	meanwhile func()
}

func newNight(t *testing.T, forge string, flags ...string) *night {
	token := rand.Text() + rand.Text()
	n := &night{meanwhile: func() {}}
	env, agent := []string{"TEAMBOARD_OWNER_TOKEN=" + token}, object{"preset": "opencode", "env": mockmodel.Script(nightShift).Serve(t, "opencode").Env}
	var runnerEnv []string
	if forge == api.ForgeGitea {
		host, err := giteatest.Start()
		require.NoError(t, err)
		t.Cleanup(host.Stop)
		n.gitea = host.Repo(t, true)
		pusher := host.Account(t, "runner")
		n.gitea.Admit(pusher, sdk.AccessModeWrite)
		n.person, agent["git_token_env"], runnerEnv = n.gitea.Work(), "GITEA_TOKEN", []string{"GITEA_TOKEN=" + pusher.Token}
		env, flags = append(env, "TEAMBOARD_GITEA_TOKEN="+n.gitea.Bot.Token), append(flags, "--gitea-url", host.URL)
	} else {
		_, n.person = gittest.Seeded(t)
	}
	var address string
	n.tracker, address = serve(t, env, append(flags, "--forge-poll", "2s")...)
	n.board = &board{Client: client.New("http://"+address, token), t: t, runnerEnv: runnerEnv,
		commands: object{"test": object{"run": []string{"sh", "-c", "! git grep BROKEN"}}}}
	servertest.Do(t, n, api.ProjectCreate, api.ProjectCreateInput{Key: "WEB", Name: "Web", ProjectFields: api.ProjectFields{
		Repo: api.Set(api.RepoPatch{URL: n.person.URL, Forge: forge}), MaxAttempts: api.Set(10),
		Policy: api.Set(api.PolicyPatch{AgentApprovals: api.Set(1), Checks: api.Set([]string{"test"}), Merge: api.Set(api.MergeSquash)}),
	}})
	agents := map[string]object{}
	for _, role := range []string{"architect", "coder", "reviewer"} {
		agents[role] = object{"role": role}
		for key, value := range agent {
			agents[role][key] = value
		}
	}
	n.runner = n.board.runner(t.TempDir(), agents)
	return n
}

func (n *night) play() {
	t := n.t
	servertest.Do(t, n, api.ChatSend, api.ChatSendInput{Project: "WEB", Text: "@architect add CSV export, with semicolons"})
	n.readAnswer()
	n.awaitDone("WEB-2")
	n.person.Start("main")
	main := n.person.Commit(map[string]string{"README.md": "imports\n"})
	n.person.Push("main")

	n.awaitOwner(6)
	require.Equal(t, main, n.person.Start("main"))
	require.Equal(t, []string{" reject", "reviewer approve"}, n.verdicts("WEB-2"), "the check fails once")
	require.Equal(t, []string{"reviewer reject", "reviewer approve"}, n.verdicts("WEB-3"))
	asks := servertest.Do(t, n, api.AskList, api.AskListInput{State: api.AskAnswered}).Items
	require.Len(t, asks, 1)
	require.Equal(t, "architect", asks[0].AnsweredBy)
	n.judge(api.Reject, "Cells with a semicolon need quotes.")

	n.awaitOwner(7)
	require.Equal(t, main, n.person.Start("main"))
	n.judge(api.Approve, "")
	landed := n.awaitDone(feature)
	require.Equal(t, landed.MR.MergeCommit, n.person.Start("main"))
	require.Equal(t, main, n.person.Git("rev-parse", "HEAD^@"), "it lands as one commit")
	require.Equal(t, "exports and imports\nheader\nrows\nsemicolons\nquoted\n", n.person.Read("README.md")+n.person.Read("manual.txt")+n.person.Read("cells.txt"))
	report := servertest.Do(t, n, api.BoardReport, api.BoardReportInput{})
	require.Equal(t, []int{1, 0, 0}, []int{report.Merged.Count, report.NeedsYou.Count, report.Stuck.Count}, report.Text)
	require.Positive(t, report.CostUSD)

	n.awaitDone(servertest.Do(t, n, api.TaskRevert, api.TaskRevertInput{Task: feature, Reason: "Not this week"}).Key)
	n.person.Start("main")
	require.Empty(t, n.person.Git("diff", main, "HEAD"))
	require.Equal(t, main, n.person.Git("rev-parse", "HEAD~2"))
	require.Len(t, n.tasks(), 8)
}

// readAnswer is the last thing that the owner does before the night.
func (n *night) readAnswer() {
	inbox := n.awaitInbox()
	require.Equal(n.t, api.InboxMention, inbox[0].Kind)
	servertest.Do(n.t, n, api.InboxRead, api.InboxReadInput{Mentions: inbox[0].Message.Seq})
}

// awaitOwner waits for the feature's review, which must be all that the night has left for a person.
func (n *night) awaitOwner(tasks int) {
	inbox := n.awaitInbox()
	require.Len(n.t, inbox, 1)
	require.Equal(n.t, api.InboxReview, inbox[0].Kind, "%+v %+v", inbox[0].Ask, inbox[0].Message)
	require.Equal(n.t, feature, inbox[0].Task.Key)
	require.Len(n.t, n.tasks(), tasks)
	if n.gitea == nil {
		return
	}
	n.await("the feature's pull request", func() bool {
		pulls, _, err := n.gitea.Person.ListRepoPullRequests(n.gitea.Person.Login, n.gitea.Name, sdk.ListPullRequestsOptions{State: sdk.StateOpen})
		require.NoError(n.t, err)
		return len(pulls) == 1 && pulls[0].Base.Ref == "main" && pulls[0].Head.Sha == n.task(feature).MR.Head
	})
}

func (n *night) awaitInbox() (inbox []api.InboxItem) {
	n.await("something for the owner", func() bool {
		inbox = servertest.Do(n.t, n, api.InboxList, api.InboxListInput{}).Items
		return len(inbox) > 0
	})
	return inbox
}

func (n *night) judge(verdict api.Verdict, comment string) {
	servertest.Do(n.t, n, api.TaskReview, api.TaskReviewInput{Task: feature, Revision: n.task(feature).Revision, Verdict: verdict, Comment: comment})
}

func (n *night) awaitDone(key string) api.TaskDetail {
	n.await(key+" done", func() bool { return n.task(key).Status == api.StatusDone })
	return n.task(key)
}

// await waits for as long as the log moves, since the programs may be replaced meanwhile.
func (n *night) await(what string, holds func() bool) {
	for held := false; !held; {
		head := n.head()
		n.tracker.until(what+", with the board at:\n"+n.summary(), func() bool {
			held = holds()
			return held || n.head() != head
		})
		n.meanwhile()
	}
}

func (n *night) head() int64 {
	return servertest.Do(n.t, n, api.EventList, api.EventListInput{Page: api.Page{Limit: 1}}).Head
}

func (n *night) summary() string {
	var text strings.Builder
	for _, task := range n.tasks() {
		fmt.Fprintln(&text, task.Key, task.Title, task.Status, task.WaitingFor)
	}
	for _, run := range slices.Backward(n.runs("")) {
		fmt.Fprintln(&text, run.Kind, run.Task, run.Member, run.EndReason, run.Reason)
	}
	return text.String()
}

func (n *night) task(key string) api.TaskDetail {
	return servertest.Do(n.t, n, api.TaskGet, api.TaskInput{Task: key})
}

func (n *night) tasks() []api.Task {
	return servertest.Do(n.t, n, api.TaskList, api.TaskListInput{}).Items
}

func (n *night) verdicts(key string) (all []string) {
	for _, review := range n.task(key).Reviews {
		all = append(all, review.Member+" "+string(review.Verdict))
	}
	return all
}
