package runner_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/runner"
	"uix.su/teamboard/server/servertest"
)

func TestBrokenTransfersAreRepeated(t *testing.T) {
	tm := newTeam(t, unreviewed)
	tracker, err := url.Parse(tm.URL())
	require.NoError(t, err)
	forward := httputil.NewSingleHostReverseProxy(tracker)
	var gets, puts atomic.Int32
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Method == http.MethodGet && r.Header.Get("Upgrade") == "" && gets.Add(1) == 1:
			w.Header().Set("Content-Length", "3")
			_, _ = fmt.Fprint(w, "a")
		case r.Method != http.MethodPut || puts.Add(1) > 2:
			forward.ServeHTTP(w, r)
		case puts.Load() == 2:
			forward.ServeHTTP(httptest.NewRecorder(), r) // stored, and the answer is lost
			fallthrough
		default:
			panic(http.ErrAbortHandler)
		}
	}))
	t.Cleanup(proxy.Close)
	tm.config.URL = proxy.URL
	tm.sleep = func(context.Context, time.Duration) bool { return true }
	tm.Project("DOC", api.ProjectFields{Policy: api.Set(unreviewed)})
	writer := tm.hire("writer", runner.Agent{})
	file, err := tm.Owner.Upload(t.Context(), "DOC", "data.csv", strings.NewReader("a,b"), client.UploadOptions{Attachment: true})
	require.NoError(t, err)
	key := tm.Todo("DOC", "Write", api.TaskFields{Attachments: api.Set([]string{file.ID})}).Key
	tm.start()

	turn := writer.next()
	assert.Equal(t, "a,b", turn.shell("cat .teamboard/attachments/data.csv; head -c 4000000 /dev/zero > big"))
	turn.finish("task_submit", args{"result": "Done.", "files": []string{"big"}})
	task := tm.WaitStatus(key, api.StatusDone)
	assert.Zero(t, task.Attempts)
	require.Len(t, task.Submitted, 1)
	assert.EqualValues(t, 4000000, task.Submitted[0].Size)
	assert.EqualValues(t, 1, task.Submitted[0].Version)
	assert.EqualValues(t, 3, puts.Load())
}

func TestRunWaitsForTheGitServer(t *testing.T) {
	tm := newTeam(t, unreviewed)
	git(t, tm.remote, "config", "http.receivepack", "true")
	backend := &cgi.Handler{Path: filepath.Join(git(t, "", "--exec-path"), "git-http-backend"),
		Env: []string{"GIT_PROJECT_ROOT=" + tm.remote, "GIT_HTTP_EXPORT_ALL=1"}, InheritEnv: []string{"PATH"}}
	var up atomic.Bool
	remote := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !up.Load() {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		backend.ServeHTTP(w, r)
	}))
	t.Cleanup(remote.Close)
	back := make(chan struct{})
	tm.sleep = func(ctx context.Context, _ time.Duration) bool {
		select {
		case <-back:
			return true
		case <-ctx.Done():
			return false
		}
	}
	tm.config.Projects = map[string]runner.Project{"WEB": {RepoURL: remote.URL}}
	coder := tm.hire("coder", runner.Agent{})
	key := tm.todo("Write")
	tm.start()

	tm.WaitEvent(func(e api.Event) bool { return e.Type == api.EventRunStarted })
	run := tm.live(key)
	tm.eventually("the transcript says why it waits", func() bool {
		return slices.ContainsFunc(tm.transcript(run.ID), func(e api.Entry) bool { return strings.Contains(e.Text, "Waiting for the git server") })
	})
	up.Store(true)
	close(back)
	turn := coder.next()
	turn.write("new.txt", "new")
	turn.submit("Done.")
	tm.WaitStatus(key, api.StatusDone)
	assert.Len(t, servertest.Do(t, tm.Owner, api.RunList, api.RunListInput{Task: key}).Items, 1)
}
