//go:build e2e

package merge_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/double/actions"
	"uix.su/teamboard/internal/double/scripted"
	"uix.su/teamboard/server/servertest"
)

const deployingWorkflow = `name: CI
on: [push, pull_request]
jobs:
  test:
    runs-on: any
    steps:
      - run: go test ./...
  deploy:
    needs: test
    if: github.ref == 'refs/heads/main'
    runs-on: any
    steps:
      - run: ./deploy
`

// mend is an agent that gets the total right once it has read the complaint. It keeps that prompt in the file that its argument names.
func mend(turn *scripted.Turn) error {
	total := "3"
	if strings.Contains(turn.Prompt, complaint) {
		if total = "4"; os.WriteFile(turn.Args[0], []byte(turn.Prompt), 0o600) != nil {
			total = "unsaved"
		}
	}
	if err := turn.Write("total", total); err != nil {
		return err
	}
	_, err := turn.Call("task_submit", map[string]any{"result": "The total is " + total})
	return err
}

func (g *giteaTeam) actionsRunner() *actions.Runner {
	registration, _, err := g.repo.Person.CreateRepoActionRunnerRegistrationToken(g.repo.Person.Login, g.repo.Name)
	require.NoError(g.t, err)
	runner, err := actions.Register(g.t.Context(), g.gitea.URL, registration.Token, "any")
	require.NoError(g.t, err)
	return runner
}

// runJobs plays the workflow until done. test fails on the commits that broken names, and deploy runs only on main.
func (g *giteaTeam) runJobs(runner *actions.Runner, broken func(commit string) bool, what string, done func() bool) {
	g.t.Helper()
	g.until(what, func() bool {
		job, err := runner.Take(g.t.Context())
		require.NoError(g.t, err)
		if job == nil {
			return done()
		}
		result, log := actions.Success, "fine\n"
		if job.Context.Job == "deploy" && job.Context.Ref != "refs/heads/main" {
			result = actions.Skipped
		} else if job.Context.Job == "test" && broken(job.Context.SHA) {
			result, log = actions.Failure, failingLog(g.repo.Bot.Token)
		}
		require.NoError(g.t, runner.Finish(g.t.Context(), job, result, log))
		return false
	})
}

func TestE2EGiteaActionsReturnWorkWithTheirLogAndMergeAfterOneAnswer(t *testing.T) {
	t.Parallel()
	g := newGiteaTeam(t, withCI, pollEvery(time.Second))
	runner := g.actionsRunner()
	g.pushByHand("main", files{".gitea/workflows/ci.yaml": deployingWorkflow, "total": "0"})
	broken := func(commit string) bool {
		g.work.Fetch()
		return g.work.Git("show", commit+":total") == "3"
	}

	prompt := filepath.Join(t.TempDir(), "prompt")
	_, kill := g.startCoder(g.repo.Person.Token, "", "mender", prompt)
	key := g.Todo("WEB", "Add up the cart", api.TaskFields{}).Key
	g.runJobs(runner, broken, "it merges", func() bool {
		for _, asked := range g.OpenAsks() {
			require.Equal(t, "ci_skipped", asked.Code)
			// The Ask expires if another run starts just now, and is asked again after it.
			_, _ = api.AskAnswer.Call(t.Context(), g.Owner, api.AskAnswerInput{Ask: asked.ID, Answer: api.Allow})
		}
		return g.Task(key).Status == api.StatusDone
	})
	kill()
	read, err := os.ReadFile(prompt)
	require.NoError(t, err)
	requireQuoted(t, string(read), g.repo.Bot.Token)
	require.Contains(t, string(read), "\n> # Not a heading\n")
	require.Equal(t, []string{"CI / deploy (pull_request)", "CI / deploy (push)"}, g.optionalJobs())
	require.Len(t, g.Events(api.EventAskAnswered), 1)
	require.Empty(t, g.OpenAsks())

	// This Gitea has no call that runs a job again. Once that was done by hand, the retry puts the work back in review.
	key = g.change(files{"total": "3"})
	g.runJobs(runner, broken, "the work is returned", func() bool { return g.Task(key).Status == api.StatusRejected })
	refusal := servertest.Refused(t, api.CodeConflict, g.Owner, api.CheckRetry, api.CheckRetryInput{Task: key})
	require.Contains(t, refusal.Error(), "Start it on the job's own page")
	for _, context := range []string{"CI / test (push)", "CI / test (pull_request)"} {
		g.forge.Status(g.Task(key).MR.Head, context, "pending")
	}
	require.Equal(t, api.StatusInReview, g.retry(key, "").Status)
	g.requireTokenHidden()
}
