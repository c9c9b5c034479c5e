package merge_test

import (
	"fmt"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/git/gittest"
)

// gitHost serves repositories over HTTP. While hung is locked, it accepts requests and answers none.
type gitHost struct {
	*httptest.Server
	root string
	hung sync.RWMutex
}

func newGitHost(t *testing.T) *gitHost {
	program, err := exec.LookPath("git")
	require.NoError(t, err)
	h := &gitHost{root: t.TempDir()}
	backend := &cgi.Handler{Path: program, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + h.root, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=tracker"}}
	h.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h.hung.RLock()
		defer h.hung.RUnlock()
		backend.ServeHTTP(w, r)
	}))
	t.Cleanup(h.Close)
	return h
}

// add makes a repository on the host, and returns a working copy that reaches it on disk.
func (h *gitHost) add(t *testing.T, name string) *gittest.Dir {
	bare, work := gittest.Seeded(t)
	require.NoError(t, os.Symlink(bare.Path, filepath.Join(h.root, name)))
	return work
}

// changeIn adds a project, and submits one change to its repository.
func (tm *team) changeIn(project, address string, work *gittest.Dir) string {
	tm.Project(project, api.ProjectFields{Repo: api.Set(api.RepoPatch{URL: address})})
	there := *tm
	there.work = work
	return there.submit(there.take(tm.Todo(project, "Change files", api.TaskFields{}).Key), work.Commit(files{"a": "a"})).Key
}

func TestAHungHostDelaysOnlyItsOwnRepositories(t *testing.T) {
	t.Parallel()
	const trouble = "does not answer"
	host, healthy := newGitHost(t), newGitHost(t)
	tm := onPlainGit(t, api.PolicyPatch{}, pollEvery(3*time.Second))
	// They are more than one host has turns for.
	held := make([]string, 9)
	for i := range held {
		project := fmt.Sprint("HELD", i)
		held[i] = tm.changeIn(project, host.URL+"/"+project, host.add(t, project))
	}
	host.hung.Lock()
	resume := sync.OnceFunc(host.hung.Unlock)
	defer resume()
	unjudged, approved := held[0], held[1:]
	for _, key := range approved {
		tm.judge(key, api.Approve)
	}
	for _, key := range held {
		require.Equal(t, api.StatusInReview, tm.waitFor(key, trouble).Status)
	}

	for _, key := range []string{tm.change(files{"a": "a"}), tm.changeIn("OTHER", healthy.URL+"/other", healthy.add(t, "other"))} {
		tm.judge(key, api.Approve)
		tm.WaitStatus(key, api.StatusDone)
	}
	require.Equal(t, []api.WaitCode{api.WaitHumanReview, api.WaitMerge}, tm.Waits(unjudged))

	resume()
	for _, key := range approved {
		done := tm.WaitStatus(key, api.StatusDone)
		require.Equal(t, api.MRMerged, done.MR.State)
		require.Empty(t, done.WaitingFor)
	}
	tm.WaitTask(unjudged, func(task api.TaskDetail) bool {
		return len(task.WaitingFor) == 1 && task.WaitingFor[0].Code == api.WaitHumanReview
	})
}
