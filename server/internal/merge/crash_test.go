//go:build e2e

package merge_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
)

var builtPrograms = sync.OnceValues(func() (string, error) {
	dir, err := os.MkdirTemp("", "teamboard-programs-")
	if err != nil {
		return "", err
	}
	afterAll = append(afterAll, func() { _ = os.RemoveAll(dir) })
	if out, err := exec.Command("go", "build", "-o", dir, "uix.su/teamboard/cmd/teamboard", "uix.su/teamboard/cmd/teamboard-runner").CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w: %s", err, out)
	}
	return dir, nil
})

// startProgram runs a built program with an empty home, until kill or the test's end.
func startProgram(t *testing.T, env []string, name string, args ...string) (kill func()) {
	dir, err := builtPrograms()
	require.NoError(t, err)
	cmd := exec.Command(filepath.Join(dir, name), args...)
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir()}, env...)
	cmd.Stderr = t.Output()
	require.NoError(t, cmd.Start())
	kill = sync.OnceFunc(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	t.Cleanup(kill)
	return kill
}

// serveBuilt puts the built tracker in the place of the test's own. Each start
// has an empty data directory, as another server would.
func (tm *team) serveBuilt(env ...string) (kill func()) {
	tm.Stop()
	kill = startProgram(tm.t, append(env, "TEAMBOARD_DATABASE_URL="+tm.Config.DatabaseURL), "teamboard", "serve", "--listen", tm.Config.Listen, "--data", tm.t.TempDir())
	tm.until("the tracker is up", func() bool {
		_, err := api.MemberMe.Call(tm.t.Context(), tm.Owner, api.Empty{})
		return err == nil
	})
	return kill
}

// crashDuringMerge kills the tracker once reached returns. With overlap, the
// merge call is still held when the next tracker starts.
func (tm *team) crashDuringMerge(env []string, overlap bool, reached, release func()) {
	key := tm.change(files{"a": "a"})
	base := tm.published(key).MR.Base
	kill := tm.serveBuilt(env...)
	tm.judge(key, api.Approve)
	reached()
	kill()
	if !overlap {
		release()
		// No call is on its way any more, so the time that is left for one need not really pass.
		tm.Exec(`update merge_requests set journal = jsonb_set(journal, '{revision,tried_at}', to_jsonb(now() - interval '1 hour'))`)
	}
	tm.serveBuilt(env...)
	release()

	tm.until("the merge lands", func() bool { return tm.work.Branches()["main"] != base })
	tm.WaitStatus(key, api.StatusDone)
	tm.until("the merged branches go", func() bool { return len(tm.work.Branches()) == 1 })
	require.Len(tm.t, tm.Events(api.EventMRMerged), 1)
	require.Equal(tm.t, "2", tm.work.Git("rev-list", "--count", "--first-parent", tm.work.Start("main")))
	require.True(tm.t, tm.onMain("a"))
}

// A squash is the harder case: the base never contains the head.
var squashed = api.PolicyPatch{Merge: api.Set(api.MergeSquash)}

func TestE2EKillingTheTrackerEndsInOneMergeOnPlainGit(t *testing.T) {
	t.Parallel()
	for moment, hold := range map[string]struct {
		hook   string
		status int
	}{"before": {"pre-receive", 1}, "during": {"pre-receive", 0}, "after": {"post-receive", 0}} {
		t.Run(moment, func(t *testing.T) {
			t.Parallel()
			tm := onPlainGit(t, squashed)
			reached, release := tm.holdMain(hold.hook, hold.status)
			tm.crashDuringMerge(nil, moment == "during", reached, release)
		})
	}
}

func TestE2EKillingTheTrackerEndsInOneMergeInGitea(t *testing.T) {
	t.Parallel()
	for _, moment := range []string{"before", "during", "after"} {
		t.Run(moment, func(t *testing.T) {
			t.Parallel()
			g := newGiteaTeam(t, squashed)
			reached, reach := context.WithCancel(t.Context())
			released, release := context.WithCancel(t.Context())
			g.intercept.Store(new(interceptor(func(w http.ResponseWriter, r *http.Request, gitea http.Handler) {
				if !strings.HasSuffix(r.URL.Path, "/merge") || reached.Err() != nil {
					gitea.ServeHTTP(w, r)
					return
				}
				call := detached(t.Context(), r)
				if moment == "after" {
					answer := httptest.NewRecorder()
					if gitea.ServeHTTP(answer, call); answer.Code != http.StatusOK {
						http.Error(w, answer.Body.String(), answer.Code)
						return
					}
				}
				reach()
				<-released.Done()
				if moment == "during" {
					gitea.ServeHTTP(httptest.NewRecorder(), call)
				}
			})))
			env := []string{"TEAMBOARD_GITEA_URL=" + g.forge.HostURL, "TEAMBOARD_GITEA_TOKEN=" + g.repo.Bot.Token}
			g.crashDuringMerge(env, moment == "during", func() {
				g.until("the merge is called", func() bool { return reached.Err() != nil })
			}, release)
		})
	}
}

// detached copies a request so that it outlives its sender.
func detached(ctx context.Context, r *http.Request) *http.Request {
	body, _ := io.ReadAll(r.Body)
	copied := r.Clone(ctx)
	copied.Body = io.NopCloser(bytes.NewReader(body))
	return copied
}
