package merge_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/git/gittest"
	"uix.su/teamboard/server"
	"uix.su/teamboard/server/servertest"
)

// useLFS gives *.psd to LFS on main. The working copy has no hook, so content goes only with pushContent.
func (tm *team) useLFS() {
	tm.work.Git("lfs", "install", "--local", "--skip-repo")
	tm.work.Git("remote", "add", "origin", tm.work.URL)
	tm.work.Git("config", "core.hooksPath", os.DevNull)
	tm.pushByHand("main", files{".gitattributes": "*.psd filter=lfs -text\n"})
}

func (tm *team) pushContent() {
	oid, _, _ := strings.Cut(tm.work.Git("lfs", "ls-files", "--long", "--include=*.psd"), " ")
	tm.work.Git("lfs", "push", "--object-id", "origin", oid)
}

// refusedSubmission pushes a head, which must not be accepted, and returns why.
func (tm *team) refusedSubmission(run *api.Run, head string) string {
	tm.t.Helper()
	tm.work.Push(run.Git.Branch)
	_, err := api.TaskSubmit.Call(tm.t.Context(), tm.coder, submission(run, run.Git.Branch, head))
	require.Equal(tm.t, api.CodeInvalid, api.CodeOf(err), "%v", err)
	return err.Error()
}

func (tm *team) needs() (codes []string) {
	for _, finding := range servertest.Do(tm.t, tm.Owner, api.RepoCheck, api.ProjectInput{Project: "WEB"}).Warnings {
		codes = append(codes, finding.Code)
	}
	return codes
}

func pointersNeedTheirContent(t *testing.T, on setting) {
	t.Parallel()
	tm := on(t, api.PolicyPatch{Merge: api.Set(api.MergeSquash)})
	tm.useLFS()
	assert.Contains(t, tm.needs(), "lfs")
	key := tm.Todo("WEB", "Paint", api.TaskFields{}).Key
	run := tm.take(key)
	head := tm.work.Commit(files{"new.psd": "picture\n",
		"example.txt": "version https://git-lfs.github.com/spec/v1\noid sha256:" + strings.Repeat("1", 64) + "\nsize 1\n"})
	why := tm.refusedSubmission(run, head)
	assert.Contains(t, why, "new.psd is a Git LFS pointer")
	assert.NotContains(t, why, "example.txt")
	tm.pushContent()
	tm.submit(run, head)
	tm.published(key)

	// A push by hand is no submission, and is caught when it is about to merge.
	byHand := tm.work.Commit(files{"new.psd": "retouched\n"})
	tm.work.Push("teamboard/" + key)
	tm.waitNewHead(key, head)
	tm.judge(key, api.Approve)
	reviews := tm.WaitStatus(key, api.StatusRejected).Reviews
	assert.Contains(t, reviews[len(reviews)-1].Comment, "new.psd is a Git LFS pointer")
	assert.False(t, tm.holds(tm.work.Branches()["main"], "new.psd"))

	run = tm.take(key)
	tm.pushContent()
	tm.submit(run, byHand)
	tm.judge(key, api.Approve)
	tm.WaitStatus(key, api.StatusDone)
	tm.work.Start("main")
	require.NoError(t, os.RemoveAll(filepath.Join(tm.work.Path, ".git", "lfs")))
	require.NoError(t, os.Remove(filepath.Join(tm.work.Path, "new.psd")))
	tm.work.Git("checkout", "new.psd")
	assert.Equal(t, "retouched\n", tm.work.Read("new.psd"))
}

func TestPointersNeedTheirContent(t *testing.T) {
	pointersNeedTheirContent(t, func(t *testing.T, policy api.PolicyPatch, _ ...func(*server.Config)) *team {
		return onPlainGit(t, policy, pollEvery(200*time.Millisecond))
	})
}

// link commits a submodule's link, whose folder stays empty.
func (tm *team) link(path, commit string, written files) string {
	require.NoError(tm.t, os.MkdirAll(filepath.Join(tm.work.Path, path), 0o755))
	tm.work.Git("update-index", "--add", "--cacheinfo", "160000,"+commit+","+path)
	return tm.work.Commit(written)
}

func linksNeedTheirCommit(tm *team, library *gittest.Dir, url string) {
	t := tm.t
	tm.work.Start("main")
	tm.link("lib", library.Start("main"), files{".gitmodules": "[submodule \"lib\"]\npath = lib\nurl = " + url + "\n"})
	tm.work.Push("main")
	assert.Contains(t, tm.needs(), "submodules")
	unpushed, rival := library.Commit(files{"lib.c": "two\n"}), library.Git("commit-tree", "-m", "Rival", "-p", "HEAD^", "HEAD^{tree}")
	library.Git("push", library.URL, rival+":refs/tags/rival")

	key, other := tm.Todo("WEB", "Upgrade", api.TaskFields{}).Key, tm.Todo("WEB", "Upgrade too", api.TaskFields{}).Key
	run := tm.take(key)
	assert.Contains(t, tm.refusedSubmission(run, tm.link("nested", unpushed, nil)), "nested is a link to another repository")
	tm.work.Start("main")
	head := tm.link("lib", unpushed, nil)
	assert.Contains(t, tm.refusedSubmission(run, head), "The submodule lib points at the commit "+unpushed[:12])
	library.Push("main")
	tm.submit(run, head)
	tm.submit(tm.take(other), tm.link("lib", rival, nil))

	tm.pushByHand("main", files{"other": "x\n"})
	tm.judge(key, api.Approve)
	tm.WaitStatus(key, api.StatusDone)
	assert.Equal(t, unpushed, tm.work.Git("rev-parse", tm.work.Start("main")+":lib"))
	tm.WaitStatus(other, api.StatusRejected)
	assert.Equal(t, []string{"lib"}, tm.take(other).Git.Conflicts)
}

func TestLinksNeedTheirCommit(t *testing.T) {
	t.Parallel()
	_, library := gittest.Seeded(t)
	linksNeedTheirCommit(onPlainGit(t, api.PolicyPatch{}), library, library.URL)
}

func TestMergeIntoAWorkingCopyBringsLFSContent(t *testing.T) {
	t.Parallel()
	own := gittest.Work(t, "")
	own.Git("lfs", "install", "--local")
	own.Commit(files{"README": "hello\n"})
	tm := newTeam(t, gittest.Work(t, own.Path), api.PolicyPatch{HumanApprovals: api.Set(0)})
	own.Git("config", "receive.denyCurrentBranch", "updateInstead")
	tm.useLFS()
	own.Git("config", "--unset", "receive.denyCurrentBranch")
	key := tm.Todo("WEB", "Paint", api.TaskFields{}).Key
	run := tm.take(key)
	head := tm.work.Commit(files{"new.psd": "picture\n"})
	tm.pushContent()
	tm.submit(run, head)
	tm.WaitStatus(key, api.StatusDone)
	assert.Equal(t, "picture\n", own.Read("new.psd"))
	assert.Empty(t, own.Git("status", "--short"))
}
