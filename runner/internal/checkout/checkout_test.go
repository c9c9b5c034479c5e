package checkout

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
)

const token = "git-token-0123456789"

type fixture struct {
	*Store
	t           *testing.T
	remote, url string
}

// newFixture serves a private repository over HTTP on loopback.
func newFixture(t *testing.T) *fixture {
	t.Parallel()
	f := &fixture{t: t, remote: t.TempDir()}
	f.sh(f.remote, "git init -q -b main; echo one > file; git add .; git commit -qm first; git config http.receivepack true")
	backend := &cgi.Handler{Path: filepath.Join(f.sh("", "git --exec-path"), "git-http-backend"),
		Env: []string{"GIT_PROJECT_ROOT=" + f.remote, "GIT_HTTP_EXPORT_ALL=1"}, InheritEnv: []string{"PATH"}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password == token {
			backend.ServeHTTP(w, r)
			return
		}
		w.Header().Set("WWW-Authenticate", "Basic")
		w.WriteHeader(http.StatusUnauthorized)
	}))
	t.Cleanup(server.Close)
	f.url = server.URL + "/.git"
	f.Store = f.newStore()
	return f
}

func (f *fixture) newStore() *Store {
	root := f.t.TempDir()
	return &Store{Root: root, State: filepath.Join(root, "state"), Member: "coder", Token: token, Exec: Local([]string{"PATH=" + os.Getenv("PATH")})}
}

func (f *fixture) sh(dir, line string) string {
	f.t.Helper()
	cmd := exec.Command("sh", "-ec", line)
	cmd.Dir, cmd.Env = dir, append(Identity("someone"), "PATH="+os.Getenv("PATH"))
	out, err := cmd.CombinedOutput()
	require.NoError(f.t, err, string(out))
	return strings.TrimSpace(string(out))
}

func (f *fixture) open(s *Store, branch string, earlier ...string) *Checkout {
	f.t.Helper()
	c, err := s.Open(f.t.Context(), api.Task{Key: "WEB-1"}, &api.RunGit{URL: f.url, Start: "main", BaseBranch: "main", Branch: branch, Earlier: earlier})
	require.NoError(f.t, err)
	c.Close()
	return c
}

func TestCheckoutNeverMeetsTheCredentials(t *testing.T) {
	f := newFixture(t)
	c := f.open(f.Store, "run/1")
	seen := filepath.Join(t.TempDir(), "seen")
	f.sh(c.Path, `mkdir .git/hooks; printf '#!/bin/sh\necho hook >> `+seen+`\n' > .git/hooks/pre-push; chmod +x .git/hooks/pre-push
cp .git/hooks/pre-push .git/hooks/pre-commit
git config filter.note.clean 'env >> `+seen+`; cat'
git config url./nowhere.insteadOf `+f.url+`
echo '* filter=note' > .gitattributes; echo two > file`)
	head, err := c.Commit(t.Context(), "Change")
	require.NoError(t, err)
	assert.Equal(t, head, f.sh(f.remote, "git rev-parse run/1"))

	log := f.sh("", "cat "+seen)
	assert.Contains(t, log, "GIT_AUTHOR_NAME=coder", "the filter ran, as the agent would run it")
	assert.NotContains(t, log, token)
	assert.NotContains(t, strings.Split(log, "\n"), "hook")
	assert.Empty(t, f.sh(f.Root, "grep -rl "+token+" . || true"))
}

func TestRemoteThatCannotBeUsed(t *testing.T) {
	f := newFixture(t)
	require.NoError(t, f.Probe(t.Context(), f.url, "main", true))
	require.ErrorContains(t, f.Probe(t.Context(), f.url, "trunk", true), "no branch trunk")
	require.ErrorContains(t, f.Probe(t.Context(), "ext::true", "main", false), "not allowed")
	require.Error(t, f.Probe(t.Context(), "--upload-pack=true", "main", false))
	f.Token = "wrong-0123456789"
	err := f.Probe(t.Context(), f.url, "main", false)
	require.ErrorContains(t, err, "Authentication failed")
	assert.NotContains(t, err.Error(), f.Token)
	_, err = f.Open(t.Context(), api.Task{Key: "../x"}, nil)
	require.ErrorContains(t, err, "cannot name a directory")
}

func TestSaveLeavesTheAgentsStateAlone(t *testing.T) {
	f := newFixture(t)
	c := f.open(f.Store, "run/1")
	require.NoError(t, c.Save(t.Context()))
	assert.Empty(t, f.sh(f.remote, "git branch --list 'run/*'"))
	f.sh(c.Path, "echo two > file; git add file; echo new > новый")
	before := f.sh(c.Path, "git status --short; git log --oneline")
	require.NoError(t, c.Save(t.Context()))
	assert.Equal(t, before, f.sh(c.Path, "git status --short; git log --oneline"))
	assert.Equal(t, "two\nnew", f.sh(f.remote, "git show run/1:file run/1:новый"))
}

func TestOvertakenWorkIsPushedBeforeItIsReplaced(t *testing.T) {
	f := newFixture(t)
	f.sh(f.open(f.Store, "run/1").Path, "echo mine > file")
	other := f.open(f.newStore(), "run/2", "run/1")
	f.sh(other.Path, "echo theirs > file")
	require.NoError(t, other.Save(t.Context()))

	c := f.open(f.Store, "run/3", "run/2", "run/1")
	assert.Equal(t, "theirs\n M file", f.sh(c.Path, "cat file; git status --short"))
	assert.Equal(t, "mine", f.sh(f.remote, "git show run/1:file"))
}

func TestUnpushedWorkSurvivesSeveralRuns(t *testing.T) {
	f := newFixture(t)
	f.sh(f.remote, "git config http.receivepack false")
	f.sh(f.open(f.Store, "run/1").Path, "echo mine > file")
	f.open(f.Store, "run/2", "run/1")
	// run/3 was opened by the tracker, and never reached the checkout.
	c := f.open(f.Store, "run/4", "run/3", "run/2", "run/1")
	assert.Equal(t, "mine", f.sh(c.Path, "cat file"))

	c = f.open(f.Store, "run/5")
	require.Len(t, c.Notes, 1)
	assert.Contains(t, c.Notes[0].String(), "refs/unpushed/run/4")
	assert.Equal(t, "mine", f.sh(c.mirror.dir, "git show refs/unpushed/run/4:file"))
}

func TestBrokenCheckoutIsSetAside(t *testing.T) {
	f := newFixture(t)
	f.sh(f.open(f.Store, "run/1").Path, "echo mine > file; rm -rf .git")
	c := f.open(f.Store, "run/2", "run/1")
	assert.Equal(t, "one\nmine", f.sh(c.Path, "cat file ../../kept/*/file"))
}

func TestStashIsUnsavedWork(t *testing.T) {
	f := newFixture(t)
	c := f.open(f.Store, "run/1")
	for _, step := range [][2]string{{"true", ""}, {"echo two > file", "changes that are not pushed"}, {"git stash -q", "a stash or another branch that is not pushed"}} {
		f.sh(c.Path, step[0])
		unsaved, err := c.Unsaved(t.Context())
		require.NoError(t, err)
		assert.Equal(t, step[1], unsaved)
	}
}

func TestWriteFollowsNoLinkOut(t *testing.T) {
	f := newFixture(t)
	c, outside := f.open(f.Store, "run/1"), t.TempDir()
	f.sh(c.Path, "ln -s "+outside+" folder; ln -s "+outside+"/x link")
	require.ErrorContains(t, c.Write(t.Context(), "folder/a/x", strings.NewReader("x")), "outside")
	require.NoError(t, c.Write(t.Context(), "link", strings.NewReader("x")))
	assert.Empty(t, f.sh(outside, "ls"))
}

func TestShallowScratchHasOnlyTheTip(t *testing.T) {
	f := newFixture(t)
	first := f.sh(f.remote, "git rev-parse HEAD; echo two > file; git commit -qam second")
	d, err := f.Scratch(t.Context(), &api.RunGit{URL: f.url, Start: "main", BaseBranch: "main"}, true)
	require.NoError(t, err)
	assert.Equal(t, "two\nsecond\n"+first+" missing", f.sh(d.Path, "cat file; git log --format=%s; echo "+first+" | git cat-file --batch-check"))
}

func TestWorkIsCarriedThroughRunsThatAddNothing(t *testing.T) {
	f := newFixture(t)
	f.sh(f.open(f.Store, "run/1").Path, "echo mine > file")
	require.NoError(t, f.open(f.Store, "run/2", "run/1").Save(t.Context()))
	assert.Equal(t, "mine", f.sh(f.open(f.newStore(), "run/3", "run/2").Path, "cat file"))
}

func TestEditOfASubmittedFileIsUnsavedWork(t *testing.T) {
	f := newFixture(t)
	c, err := f.Open(t.Context(), api.Task{Key: "DOC-1"}, nil)
	require.NoError(t, err)
	defer c.Close()
	require.NoError(t, c.Update(func(r *Record) {
		r.Uploaded = map[string]string{"guide": fmt.Sprintf("%x", sha256.Sum256([]byte("one\n")))}
	}))
	const kept = "files that were not submitted"
	for _, step := range [][2]string{{"echo one > guide", ""}, {"echo two > guide", kept}, {"rm guide; touch empty", kept}} {
		f.sh(c.Path, step[0])
		unsaved, err := c.Unsaved(t.Context())
		require.NoError(t, err)
		assert.Equal(t, step[1], unsaved, step[0])
	}
}

func TestNestedRepositoryIsNeitherSubmittedNorSwept(t *testing.T) {
	f := newFixture(t)
	c := f.open(f.Store, "run/1")
	f.sh(c.Path, "git init -q apps/web; cd apps/web; echo mine > page; git add .; git commit -qm start")
	require.NoError(t, c.Save(t.Context()))
	unsaved, err := c.Unsaved(t.Context())
	require.NoError(t, err)
	assert.Contains(t, unsaved, "a repository inside it")
	_, err = c.Commit(t.Context(), "Add")
	require.ErrorContains(t, err, "git rm --cached apps/web")

	f.sh(c.Path, "git config -f .gitmodules submodule.web.path apps/web; git config -f .gitmodules submodule.web.url ../web")
	_, err = c.Commit(t.Context(), "Add a submodule")
	require.ErrorContains(t, err, "commits that its own remote lacks")
	f.sh(c.Path, "rm -rf .gitmodules apps/web/.git")
	_, err = c.Commit(t.Context(), "Add the files")
	require.NoError(t, err)
	assert.Equal(t, "mine", f.sh(f.remote, "git show run/1:apps/web/page"))
}

func TestStaleLockInTheMirrorIsRemoved(t *testing.T) {
	f := newFixture(t)
	dir := f.open(f.Store, "run/1").mirror.dir
	f.sh(f.remote, "git commit -q --allow-empty -m second")
	f.sh(dir, "touch refs/heads/main.lock")
	require.ErrorContains(t, f.Probe(t.Context(), f.url, "main", false), ".lock")
	f.sh(dir, "touch -t 202001010000 refs/heads/main.lock")
	require.NoError(t, f.Probe(t.Context(), f.url, "main", false))
}

func TestAReplyGetsTheRecentHistory(t *testing.T) {
	f := newFixture(t)
	f.sh(f.remote, `for i in $(seq 1200); do
	printf 'commit refs/heads/main\ncommitter a <a@b> %d +0000\ndata 0\n' $((2000000000 + i)); [ $i != 1 ] || echo 'from refs/heads/main^0'
done | git fast-import --quiet`)
	d, err := f.ReplyScratch(t.Context(), &api.RunGit{URL: f.url, Start: "main", BaseBranch: "main"}, "")
	require.NoError(t, err)
	assert.Equal(t, "1001", f.sh(d.Path, "git fsck --no-dangling && git rev-list --count HEAD"))
}
