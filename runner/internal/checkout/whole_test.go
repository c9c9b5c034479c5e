package checkout

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
)

// site is a folder with the bare remote web.git and a person's clone of it.
type site struct {
	*fixture
	dir, clone string
}

const personsConfig = `[protocol "file"]
allow = always
[init]
defaultBranch = main
[filter "lfs"]
process = git-lfs filter-process
required = true
`

// newSite runs the line in the person's clone, and pushes the result. The person has git-lfs set up, and the agent has not.
func newSite(t *testing.T, line string) *site {
	t.Parallel()
	s := &site{fixture: &fixture{t: t}, dir: t.TempDir()}
	s.remote, s.clone = filepath.Join(s.dir, "web.git"), filepath.Join(s.dir, "web")
	s.url, s.Store = s.remote, s.newStore()
	require.NoError(t, os.WriteFile(filepath.Join(s.dir, ".gitconfig"), []byte(personsConfig), 0o600))
	s.repository("web", "echo one > file")
	s.push(line)
	return s
}

func (s *site) person(line string) string {
	s.t.Helper()
	return s.sh(s.dir, "export HOME=$PWD\n"+line)
}

func (s *site) repository(name, line string) {
	s.t.Helper()
	s.person("git init -q --bare " + name + ".git; git clone -q " + name + ".git " + name + "; cd " + name + "\n" + line + "\n" + pushAll)
}

const pushAll = "git add -A; git commit -q --allow-empty -m change; git push -q --tags origin HEAD:main"

func (s *site) push(line string) {
	s.t.Helper()
	s.person("cd web\n" + line + "\n" + pushAll)
}

// cloned runs a line in a fresh recursive clone of a branch.
func (s *site) cloned(branch, line string) string {
	s.t.Helper()
	return s.person("rm -rf fresh; git clone -q --recursive -b " + branch + " web.git fresh >log 2>&1 || { cat log; exit 1; }; cd fresh\n" + line)
}

func (s *site) commit(c *Checkout) string {
	s.t.Helper()
	head, err := c.Commit(s.t.Context(), "Change")
	require.NoError(s.t, err)
	return head
}

func (s *site) refused(c *Checkout, texts ...string) {
	s.t.Helper()
	_, err := c.Commit(s.t.Context(), "Change")
	for _, text := range texts {
		require.ErrorContains(s.t, err, text)
	}
}

func (s *site) unsaved(c *Checkout) string {
	s.t.Helper()
	unsaved, err := c.Unsaved(s.t.Context())
	require.NoError(s.t, err)
	return unsaved
}

// changed lists the files in which a branch differs from main.
func (s *site) changed(branch string) string {
	s.t.Helper()
	return s.sh(s.remote, "git -c core.quotePath=false diff --name-only main..."+branch)
}

func (s *site) scratch(head string, shallow bool) Dir {
	s.t.Helper()
	d, err := s.Scratch(s.t.Context(), &api.RunGit{URL: s.url, Start: "main", BaseBranch: "main", Head: head}, shallow)
	require.NoError(s.t, err)
	return d
}

// rework opens the checkout of a task whose submission on run/1 conflicts with main.
func (s *site) rework(conflicts ...string) *Checkout {
	s.t.Helper()
	c, err := s.Open(s.t.Context(), api.Task{Key: "WEB-1"}, &api.RunGit{URL: s.url, Start: "run/1", BaseBranch: "main", Branch: "run/2", Conflicts: conflicts})
	require.NoError(s.t, err)
	c.Close()
	return c
}

const withLFS = `git lfs track '*.psd' >/dev/null; echo old picture > old.psd`

func TestLFSContentComesAndGoes(t *testing.T) {
	s := newSite(t, withLFS)
	c := s.open(s.Store, "run/1")
	assert.Empty(t, c.Gaps)
	assert.Equal(t, "old picture", s.sh(c.Path, "cat old.psd; git status --short"))
	s.sh(c.Path, "echo draft > 'новый рисунок.psd'")
	require.NoError(t, c.Save(t.Context()))

	next := s.open(s.newStore(), "run/2", "run/1")
	assert.Equal(t, "draft", s.sh(next.Path, "cat новый*"))
	s.sh(next.Path, "git add .; git commit -qm draft; echo final > новый\\ рисунок.psd; head -c 11000000 /dev/zero > large.psd")
	head := s.commit(next)
	assert.Contains(t, s.sh(s.remote, "git show run/2:large.psd"), "size 11000000")
	assert.Equal(t, "final\ndraft", s.cloned("run/2", "cat новый*; git checkout -q HEAD^; cat новый*"))
	assert.Equal(t, "final", s.sh(s.scratch(head, false).Path, "cat новый*"))
	assert.Contains(t, s.sh(s.scratch(head, true).Path, "cat old.psd"), "oid sha256:")
	assert.Empty(t, s.unsaved(next))
}

func TestLFSReachesAPathHoweverItIsSpelled(t *testing.T) {
	s := newSite(t, withLFS)
	s.person("mv web.git bare.git")
	for url, objects := range map[string]string{s.dir + "/bare": "bare.git/lfs", s.clone + "/": "web/.git/lfs"} {
		s.url = url
		c := s.open(s.newStore(), "run/1")
		s.sh(c.Path, "sed s/old/new/ old.psd > new.psd")
		s.commit(c)
		assert.Equal(t, "new picture", s.sh(s.dir, "grep -rh new "+objects+"/objects"), url)
	}
}

func TestLFSContentThatTheRemoteLostIsAGap(t *testing.T) {
	s := newSite(t, withLFS)
	s.sh(s.remote, "rm -r lfs/objects")
	c := s.open(s.Store, "run/1")
	require.Len(t, c.Gaps, 1)
	assert.Contains(t, c.Gaps[0], "may hold pointers")
	s.sh(c.Path, "echo two > file")
	s.commit(c)
	assert.Equal(t, "file", s.changed("run/1"))
}

func TestPointerWithoutContentIsRefused(t *testing.T) {
	s := newSite(t, withLFS)
	c := s.open(s.Store, "run/1")
	s.sh(c.Path, "echo lost > lost; git lfs pointer --file lost > new.psd 2>/dev/null; rm lost; cp new.psd example.txt")
	s.refused(c, "new.psd is a Git LFS pointer")
	s.refused(c, "new.psd is a Git LFS pointer")
	s.sh(c.Path, "rm new.psd")
	s.commit(c)
	assert.Equal(t, "example.txt", s.changed("run/1"))
}

func TestAgentsHostWithoutGitLFS(t *testing.T) {
	s := newSite(t, withLFS)
	bin := t.TempDir()
	for _, name := range []string{"git", "cat", "cp", "cut", "grep", "head", "ls", "mkdir", "mktemp", "mv", "rm", "sed", "sort", "tr", "uniq"} {
		program, err := exec.LookPath(name)
		require.NoError(t, err)
		require.NoError(t, os.Symlink(program, filepath.Join(bin, name)))
	}
	s.Exec = Local([]string{"PATH=" + bin, "HOME=" + s.dir})
	c := s.open(s.Store, "run/1")
	assert.Equal(t, []string{"Git LFS files may hold pointers in place of their content: git-lfs is not installed where the agent runs."}, c.Gaps)
	s.sh(c.Path, "echo new > new.psd")
	s.refused(c, "new.psd belongs in Git LFS")
	needs, err := s.Needs(t.Context(), s.url, "main")
	require.NoError(t, err)
	assert.Equal(t, Needs{LFS: true, Gaps: c.Gaps}, needs)
}

func TestLFSObjectThatCannotBePushedIsKept(t *testing.T) {
	s := newSite(t, withLFS)
	c := s.open(s.Store, "run/1")
	s.sh(s.remote, "mv lfs away; touch lfs")
	s.sh(c.Path, "echo new > new.psd")
	s.refused(c, "refs/unpushed/run/1")
	assert.Empty(t, s.sh(s.remote, "git branch --list 'run/*'"))
	assert.NotEmpty(t, s.unsaved(c))
	s.sh(s.remote, "rm lfs; mv away lfs")
	require.NoError(t, c.Save(t.Context()))
	assert.Equal(t, "new", s.cloned("run/1", "cat new.psd"))
}

func TestTagsFollowTheRemote(t *testing.T) {
	s := newSite(t, "git tag -a v1 -m first; git tag aside $(git commit-tree -m aside HEAD^{tree})")
	c := s.open(s.Store, "run/1")
	assert.Contains(t, s.sh(c.Path, "git describe"), "v1-1-g")
	assert.Contains(t, s.sh(s.scratch("", false).Path, "git describe"), "v1-1-g")
	assert.Empty(t, s.unsaved(c))

	s.push("git tag -d v1; git push -q origin :v1; git tag v1/final")
	s.sh(c.Path, "git tag mine; echo two > file")
	c = s.open(s.Store, "run/2", "run/1")
	assert.Equal(t, "aside\nmine\nv1/final", s.sh(c.Path, "git tag"))
	s.commit(c)
	assert.Equal(t, "aside\nv1/final", s.sh(s.remote, "git tag"))
}

func TestHostsSigningAndHooksSpareTheAgent(t *testing.T) {
	s := withSubmodule(t)
	home := t.TempDir()
	s.sh(home, `export HOME=$PWD; mkdir hooks; printf '#!/bin/sh\nexit 1\n' > hooks/pre-commit; chmod +x hooks/*; cp hooks/pre-commit hooks/post-checkout
for setting in commit.gpgSign tag.gpgSign submodule.recurse core.safecrlf; do git config --global $setting true; done
git config --global gpg.program false; git config --global core.hooksPath $PWD/hooks`)
	s.Exec = Local([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + home})
	c := s.open(s.Store, "run/1")
	s.sh(c.Path, "export HOME="+home+"; echo two > file; git commit -qam two; git tag -m two v2; git -C lib commit -q --allow-empty -m try; git submodule -q update")
	s.commit(c)
	assert.Equal(t, "two", s.sh(s.remote, "git log -1 --format=%s run/1"))
	assert.Equal(t, ".husky", s.sh(c.Path, "git config core.hooksPath .husky; git config core.hooksPath"), "a project's own hooks still count")
}
