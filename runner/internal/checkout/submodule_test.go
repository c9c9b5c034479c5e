package checkout

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
)

// withSubmodule links the project to lib, whose remote has one commit more.
func withSubmodule(t *testing.T) *site {
	s := newSite(t, "")
	s.repository("lib", "echo one > lib.c")
	s.push("git submodule -q add ../lib.git lib")
	s.person("cd lib; echo two > lib.c; " + pushAll)
	return s
}

const bump = "git -C lib checkout -q origin/main"

func TestSubmodulesAreCheckedOutAtEveryDepth(t *testing.T) {
	s := newSite(t, "")
	s.repository("art", withLFS)
	s.repository("lib", "echo one > lib.c; git submodule -q add "+s.dir+"/art.git 'наши картинки'; git commit -qm art; git tag v7")
	s.push("git submodule -q add --name library.v1 ../lib.git vendor/lib")
	c := s.open(s.Store, "run/1")
	for _, dir := range []Dir{c.Dir, s.scratch("", false)} {
		assert.Empty(t, dir.Gaps)
		assert.Equal(t, "one\nold picture\nv7", s.sh(dir.Path,
			"git submodule update --init --recursive; git status --short; cd vendor/lib; cat lib.c наши*/old.psd; git describe --tags --abbrev=0"))
	}
	assert.Equal(t, "one", s.sh(s.scratch("", true).Path, "cat vendor/lib/lib.c"))
	assert.Empty(t, s.commit(c))
	assert.Empty(t, s.unsaved(c))

	s.sh(c.Path, "cd vendor/lib/наши*; echo mine > old.psd")
	s.refused(c, "vendor/lib/наши картинки")
}

func TestASubmodulesPathMayBeOneThatGitQuotes(t *testing.T) {
	s := newSite(t, "")
	s.repository("lib", "echo one > lib.c")
	s.push(`git submodule -q add --name lib ../lib.git 'the "100%s" либа'`)
	c := s.open(s.Store, "run/1")
	assert.Equal(t, "one", s.sh(c.Path, "cat the*/lib.c"))
	assert.Empty(t, s.commit(c))
	s.sh(c.Path, "cd the*; echo mine > lib.c")
	s.refused(c, "100%s")
	assert.Contains(t, s.unsaved(c), "work in a repository inside it")
}

func TestWorkInsideASubmoduleIsRefusedAndKept(t *testing.T) {
	for name, line := range map[string]string{
		"an edit":             "echo mine > lib/lib.c",
		"a new file":          "echo mine > lib/new.c",
		"a commit":            "echo mine > lib/lib.c; git -C lib commit -qam fix",
		"a commit and a link": "echo mine > lib/lib.c; git -C lib commit -qam fix; git commit -qam link",
	} {
		t.Run(name, func(t *testing.T) {
			s := withSubmodule(t)
			c := s.open(s.Store, "run/1")
			s.sh(c.Path, "echo two > file; "+line)
			require.NoError(t, c.Save(t.Context()))
			assert.Equal(t, "file", s.changed("run/1"))
			s.refused(c, "The submodule lib has changes")
			s.refused(c, "The submodule lib has changes")

			c = s.open(s.Store, "run/2", "run/1")
			assert.Contains(t, s.sh(c.Path, "cat lib/*.c"), "mine")
			s.sh(c.Path, "cd lib; git checkout -qf origin/main^; git clean -qf")
			s.commit(c)
			assert.Equal(t, "file", s.sh(s.remote, "git log --format= --name-only main..run/2"))
			assert.Contains(t, s.unsaved(c), "work in a repository inside it, which is not pushed (lib)")

			c = s.open(s.Store, "run/3")
			require.Len(t, c.Notes, 1)
			assert.Contains(t, s.sh(s.Root, "git -C kept/*/lib log --all --reflog -p"), "+mine")
		})
	}
}

func TestSubmoduleMayMoveToAPublishedCommit(t *testing.T) {
	s := withSubmodule(t)
	c := s.open(s.Store, "run/1")
	s.sh(c.Path, bump)
	require.NoError(t, c.Save(t.Context()))
	next := s.open(s.newStore(), "run/2", "run/1")
	head := s.commit(next)
	assert.Equal(t, "two", s.cloned("run/2", "cat lib/lib.c"))
	assert.Empty(t, s.unsaved(next))

	d := s.scratch(head, false)
	assert.Equal(t, "two", s.sh(d.Path, "cat lib/lib.c"))
	require.NoError(t, d.Graft(t.Context(), "origin/main", head, []string{"file"}))
	assert.Equal(t, "one", s.sh(d.Path, "cat lib/lib.c"))
}

func TestMergeKeepsTheBasesLinkAndLFSFiles(t *testing.T) {
	s := withSubmodule(t)
	c := s.open(s.Store, "run/1")
	s.sh(c.Path, "echo mine > file")
	s.commit(c)
	s.push("echo theirs > file; git -C lib fetch -q; " + bump + "; " + withLFS)

	c = s.rework("file")
	assert.Equal(t, "two\nold picture", s.sh(c.Path, "cat lib/lib.c old.psd; echo ours > file"))
	s.commit(c)
	assert.Equal(t, "file", s.changed("run/2"))
}

func TestAgentsOwnMergeDoesNotMoveALinkBack(t *testing.T) {
	s := withSubmodule(t)
	s.sh(s.open(s.Store, "run/1").Path, "echo mine > file; git commit -qam mine")
	s.push("git -C lib fetch -q; " + bump)
	c := s.open(s.Store, "run/2", "run/1")
	s.sh(c.Path, "git merge -q --no-edit origin/main")
	s.commit(c)
	assert.Equal(t, "file", s.changed("run/2"))
}

func TestConflictOfLinksNeedsAChoice(t *testing.T) {
	s := withSubmodule(t)
	c := s.open(s.Store, "run/1")
	s.sh(c.Path, bump)
	s.commit(c)
	s.person("cd lib; git checkout -qb side HEAD^; echo three > lib.c; git commit -qam side; git push -q origin side")
	s.push("git -C lib fetch -q; git -C lib checkout -q origin/side")

	c = s.rework("lib")
	s.refused(c, "both sides moved the submodule lib")
	s.sh(c.Path, "git -C lib checkout -q origin/side; git add lib")
	s.commit(c)
	assert.Equal(t, "three", s.cloned("run/2", "cat lib/lib.c"))
}

func TestAgentMayAddASubmoduleThatItCanClone(t *testing.T) {
	s := newSite(t, "")
	s.repository("lib", "echo one > lib.c")
	c := s.open(s.Store, "run/1")
	s.sh(c.Path, "git -c protocol.file.allow=always submodule -q add "+s.dir+"/lib.git lib")
	head := s.commit(c)
	assert.Equal(t, "one", s.cloned("run/1", "cat lib/lib.c"))
	assert.Empty(t, s.unsaved(c))

	d := s.scratch(head, false)
	require.Len(t, d.Gaps, 1, "the runner reads no repository that only an agent has named")
	assert.Contains(t, d.Gaps[0], "not on the base branch yet")
	s.Exec = Local([]string{"PATH=" + s.sh("", "echo $PATH"), "HOME=" + s.dir})
	assert.Equal(t, "one", s.sh(s.scratch(head, false).Path, "cat lib/lib.c"))
}

func TestTokenReachesOnlySubmodulesOnItsOwnServer(t *testing.T) {
	f := newFixture(t)
	var signedIn atomic.Bool
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		signedIn.CompareAndSwap(false, r.Header.Get("Authorization") != "")
		w.Header().Set("WWW-Authenticate", "Basic")
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer other.Close()
	f.sh(f.remote, `git clone -q --bare . lib.git
link() { git config -f .gitmodules submodule.$1.path $1; git config -f .gitmodules submodule.$1.url $2; git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),$1; }
link near ../lib.git; link keyed git@127.0.0.1:lib.git; link far `+other.URL+`/lib.git; link local $PWD/lib.git
link skipped ../none.git; git config -f .gitmodules submodule.skipped.update none
git add .gitmodules; git commit -qm links`)
	d, err := f.Scratch(t.Context(), &api.RunGit{URL: f.url, Start: "main", BaseBranch: "main"}, false)
	require.NoError(t, err)
	assert.Equal(t, "one\none", f.sh(d.Path, "cat near/file keyed/file"))
	require.Len(t, d.Gaps, 2)
	assert.Contains(t, d.Gaps[0], "The submodule far could not be checked out")
	assert.Contains(t, d.Gaps[1], "protocol.file.allow")
	assert.False(t, signedIn.Load())
	assert.Empty(t, f.sh(f.Root, "grep -rl "+token+" . || true"))
}

func TestWhatWasMissingArrivesWithTheNextRun(t *testing.T) {
	s := withSubmodule(t)
	s.push(withLFS)
	s.person("mv lib.git away.git; mv web.git/lfs away")
	c := s.open(s.Store, "run/1")
	require.Len(t, c.Gaps, 2)
	s.sh(c.Path, "echo two > file")
	s.person("mv away.git lib.git; rm -rf web.git/lfs; mv away web.git/lfs")

	c = s.open(s.Store, "run/2", "run/1")
	assert.Empty(t, c.Gaps)
	assert.Equal(t, "two\none\nold picture", s.sh(c.Path, "cat file lib/lib.c old.psd; echo mine > lib/lib.c"))
	s.refused(c, "The submodule lib has changes")
}

func TestRepositoryWithNoCommitHoldsUpNoSave(t *testing.T) {
	s := newSite(t, "")
	c := s.open(s.Store, "run/1")
	require.NoError(t, c.Disregard(t.Context(), func() { s.sh(c.Path, "git init -q tool") }))
	s.sh(c.Path, "git init -q apps/new; echo a > apps/new/a; echo x > page")
	require.NoError(t, c.Save(t.Context()))
	assert.Equal(t, "page", s.changed("run/1"))
	assert.Contains(t, s.unsaved(c), "(apps/new)")
	s.refused(c, "apps/new is a git repository of its own")
	s.sh(c.Path, "rm -rf apps/new/.git")
	s.commit(c)
	assert.Equal(t, "apps/new/a\npage", s.changed("run/1"))
}

func TestWorkInARemovedSubmoduleIsKept(t *testing.T) {
	for line, want := range map[string]string{
		"git rm -qf lib": "",
		"git -C lib commit -q --allow-empty -m mine; git rm -qf lib": "work in a repository inside it, which is not pushed (.git/modules/lib)",
	} {
		t.Run(line, func(t *testing.T) {
			s := withSubmodule(t)
			c := s.open(s.Store, "run/1")
			s.sh(c.Path, line)
			s.commit(c)
			assert.Equal(t, want, s.unsaved(c))
		})
	}
}

func TestFilesInASubmoduleThatIsNotCheckedOutAreRefusedAndKept(t *testing.T) {
	s := withSubmodule(t)
	s.push("git config -f .gitmodules submodule.lib.update none")
	c := s.open(s.Store, "run/1")
	s.sh(c.Path, "echo mine > lib/new.c; echo x > page")
	s.refused(c, "The submodule lib is not checked out")
	require.NoError(t, c.Save(t.Context()))
	assert.Contains(t, s.unsaved(c), "held back from the push (lib)")

	s.sh(c.Path, "mv lib/new.c .")
	require.NoError(t, c.Disregard(t.Context(), func() { s.sh(c.Path, "echo downloaded > lib/lib.c") }))
	s.commit(c)
	assert.Equal(t, "new.c\npage", s.changed("run/1"))
	assert.Empty(t, s.unsaved(c))
}

func TestSubmoduleFollowsItsDefaultBranch(t *testing.T) {
	s := withSubmodule(t)
	s.person("git -C lib.git branch -m trunk")
	c := s.open(s.Store, "run/1")
	s.sh(c.Path, "git submodule -q update --remote")
	s.commit(c)
	assert.Equal(t, "two", s.cloned("run/1", "cat lib/lib.c"))
}

func TestASubmodulesBranchIsCheckedOutByItsName(t *testing.T) {
	s := withSubmodule(t)
	s.person("cd lib; echo next > lib.c; git commit -qam next; git push -q origin HEAD:next")
	c := s.open(s.Store, "run/1")
	assert.Equal(t, "two", s.sh(c.Path, "git -C lib switch -q main; git -C lib fetch --all -q; git submodule -q update --remote; cat lib/lib.c"))
	s.sh(c.Path, "git -C lib checkout -q next")
	s.commit(c)
	assert.Equal(t, "next", s.cloned("run/1", "cat lib/lib.c"))
	assert.Empty(t, s.unsaved(c))

	s.sh(c.Path, "git -C lib commit -q --allow-empty -m mine; git -C lib fetch -q")
	s.refused(c, "The submodule lib has changes")
}

func TestFilesInAnEmptySubmoduleOutlastItsArrival(t *testing.T) {
	for name, left := range map[string]string{"never begun": "", "half made": "git init -q lib; touch lib/.git/runner.config"} {
		t.Run(name, func(t *testing.T) {
			s := withSubmodule(t)
			s.person("mv lib.git away.git")
			c := s.open(s.Store, "run/1")
			s.sh(c.Path, left+"\necho mine > lib/lib.c; echo new > lib/.new; echo x > page")
			s.refused(c, "The submodule lib is not checked out")
			s.person("mv away.git lib.git")

			c = s.open(s.Store, "run/2", "run/1")
			require.Len(t, c.Gaps, 1)
			assert.Contains(t, c.Gaps[0], s.sh(c.Path, "echo .git/strays.*/lib"))
			assert.Equal(t, "one\nmine\nnew", s.sh(c.Path, "cat lib/lib.c .git/strays.*/lib/lib.c .git/strays.*/lib/.new"))
			s.commit(c)
			assert.Equal(t, "page", s.changed("run/2"))
			assert.Contains(t, s.unsaved(c), "held back from the push (.git/strays.")
			s.sh(c.Path, "rm -rf .git/strays.*/lib")
			assert.Empty(t, s.unsaved(c))
		})
	}
}

// The runner has never seen the repository, whose base branch has none of the usual names.
func TestATaskInsideAFeatureTrustsTheProjectsBaseBranch(t *testing.T) {
	f := newFixture(t)
	f.sh(f.remote, `git clone -q --bare . lib.git; git clone -q --bare . private.git; first=$(git rev-parse HEAD)
link() {
	git config -f .gitmodules submodule.$1.path $1; git config -f .gitmodules submodule.$1.url ../$1.git
	git update-index --add --cacheinfo 160000,$first,$1; git add .gitmodules; git commit -qm $1
}
git switch -qc develop; link lib
git switch -qc export; link private`)
	git := api.RunGit{URL: f.url, Start: "export", BaseBranch: "export", Trunk: "develop"}
	check, err := f.Scratch(t.Context(), &git, false)
	require.NoError(t, err)
	git.Branch = "run/1"
	work, err := f.newStore().Open(t.Context(), api.Task{Key: "WEB-2"}, &git)
	require.NoError(t, err)
	defer work.Close()

	for _, d := range []Dir{check, work.Dir} {
		assert.Equal(t, "one", f.sh(d.Path, "cat lib/file"))
		assert.Equal(t, "private", f.sh(d.Path, "git log --format=%s origin/develop..origin/export"))
		require.Len(t, d.Gaps, 1)
		assert.Contains(t, d.Gaps[0], "The submodule private could not be checked out")
	}
}
