package checkout

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (s *site) setUp(c *Checkout, line string) {
	s.t.Helper()
	require.NoError(s.t, c.Disregard(s.t.Context(), func() { s.sh(c.Path, line) }))
}

const (
	withLock = "seq 9 > lock; echo x > gone"
	setup    = `echo PASSWORD=x > .env; mkdir -p 'наш кэш'; echo x > 'наш кэш/a "b"'; sed 1s/1/setup/ lock > new; mv new lock; rm gone; chmod +x file`
)

func TestSetupsChangesAreNotTheAgents(t *testing.T) {
	for name, c := range map[string]struct{ agent, changed, check, want string }{
		"nothing else":            {agent: "echo x > page", changed: "page"},
		"committed by the agent":  {agent: "echo x > page; git add -A; git commit -qm all", changed: "page"},
		"undone by the agent":     {agent: "git checkout -q .; git clean -qfd; echo x > page", changed: "page"},
		"edited elsewhere":        {agent: "echo agent >> lock", changed: "lock", check: "sed -n '1p;$p' lock", want: "1\nagent"},
		"edited after a new mode": {agent: "echo two > file", changed: "file", check: "git ls-files --stage file | cut -c-6", want: "100644"},
		"committed, then removed": {agent: "echo y | tee -a наш*/a*; git add -A; git commit -qm all; git rm -qr наш*; echo x > page", changed: "page"},
		"deleted by the agent":    {agent: "rm lock", changed: "lock", check: "ls", want: "file\ngone"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, withLock)
			checkout := s.open(s.Store, "run/1")
			s.setUp(checkout, setup)
			require.NoError(t, checkout.Save(t.Context()))
			assert.Empty(t, s.sh(s.remote, "git branch --list 'run/*'"))
			s.sh(checkout.Path, c.agent)
			require.NoError(t, checkout.Save(t.Context()))
			assert.Equal(t, c.changed, s.changed("run/1"))
			s.commit(checkout)
			assert.Equal(t, c.changed, s.sh(s.remote, "git -c core.quotePath=false log --format= --name-only main..run/1"))
			assert.Equal(t, c.want, s.cloned("run/1", c.check))
			assert.Empty(t, s.unsaved(checkout))
		})
	}
}

func TestAnEditedFileOfTheSetupsIsRefusedOnce(t *testing.T) {
	const made = `наш кэш/a "b"`
	for name, c := range map[string]struct {
		then func(*site, *Checkout) *Checkout
		want string
	}{
		"confirmed": {func(_ *site, c *Checkout) *Checkout { return c }, "x\ny"},
		"left out":  {func(s *site, c *Checkout) *Checkout { s.sh(c.Path, "rm -r наш*"); return c }, ""},
		"after another setup": {func(s *site, _ *Checkout) *Checkout {
			c := s.open(s.Store, "run/2", "run/1")
			s.setUp(c, "true")
			s.refused(c, "setup made "+made)
			return c
		}, "x\ny"},
		"included in the next run": {func(s *site, _ *Checkout) *Checkout {
			c := s.open(s.Store, "run/2", "run/1")
			require.NoError(s.t, c.Include(s.t.Context(), []string{"наш кэш"}))
			return c
		}, "x\ny"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, withLock)
			checkout := s.open(s.Store, "run/1")
			s.setUp(checkout, setup)
			s.sh(checkout.Path, "echo y >> '"+made+"'; echo x > page")
			require.NoError(t, checkout.Save(t.Context()))
			assert.Equal(t, "page", s.changed("run/1"))
			assert.Contains(t, s.unsaved(checkout), made)
			s.refused(checkout, "setup made "+made, "submit again to confirm")

			checkout = c.then(s, checkout)
			s.commit(checkout)
			assert.Equal(t, c.want, s.cloned(checkout.Record().Branch, "cat наш*/* 2>/dev/null || true"))
			assert.Empty(t, s.unsaved(checkout))
		})
	}
}

func TestAnEditOfTheSetupsLinesIsSavedAndRefusedOnce(t *testing.T) {
	s := newSite(t, withLock)
	c := s.open(s.Store, "run/1")
	s.setUp(c, setup)
	s.sh(c.Path, "sed 1s/setup/agent/ lock > new; mv new lock")
	require.NoError(t, c.Save(t.Context()))
	assert.Equal(t, "lock", s.changed("run/1"))
	s.refused(c, "changed lock where you did too")
	s.commit(c)
	assert.Equal(t, "agent", s.cloned("run/1", "head -n 1 lock"))
}

func TestAgentMayIncludeWhatSetupChanged(t *testing.T) {
	s := newSite(t, withLock)
	c := s.open(s.Store, "run/1")
	s.setUp(c, setup)
	disregarded, err := c.Disregarded(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []string{".env", "file", "gone", "lock", `наш кэш/a "b"`}, disregarded)
	assert.Empty(t, s.commit(c))
	require.ErrorContains(t, c.Include(t.Context(), []string{"../lock"}), "not a file inside")
	require.NoError(t, c.Include(t.Context(), []string{"lock", "gone"}))
	s.commit(c)
	assert.Equal(t, "gone\nlock", s.changed("run/1"))
}

func TestSetupOnUnfinishedWorkAndAfterACrash(t *testing.T) {
	s := newSite(t, withLock)
	s.sh(s.open(s.Store, "run/1").Path, "echo x > page")
	c := s.open(s.Store, "run/2", "run/1")
	assert.Panics(t, func() { _ = c.Disregard(t.Context(), func() { s.sh(c.Path, "touch half"); panic("killed") }) })
	c = s.open(s.Store, "run/3", "run/2", "run/1")
	s.setUp(c, setup)
	s.commit(c)
	assert.Equal(t, "page", s.changed("run/3"))
}

func TestSetupInsideRepositoriesIsNoWork(t *testing.T) {
	s := withSubmodule(t)
	c := s.open(s.Store, "run/1")
	s.setUp(c, bump+"; touch lib/built.o; git clone -q "+s.dir+"/lib.git tool")
	s.sh(c.Path, "echo two > file")
	s.commit(c)
	assert.Equal(t, "file", s.changed("run/1"))
	assert.Empty(t, s.unsaved(c))
}

// These files were committed before the attributes, so git shows them as changed in every clone.
const withFilteredFiles = `printf 'a\r\nb\r\n' > 'dos [1].txt'; echo raw > raw.psd; git add .; git commit -qm files
printf '*.txt text\n*.psd filter=lfs\n' > .gitattributes; git add .gitattributes; git commit -qm attributes; git push -q origin HEAD:main
git update-index --assume-unchanged dos* raw.psd`

func TestFiltersChangesAreNotTheAgents(t *testing.T) {
	s := newSite(t, withFilteredFiles)
	c := s.open(s.Store, "run/1")
	assert.Empty(t, s.commit(c))
	s.sh(c.Path, "touch -t 203001010000 dos* raw.psd; echo mine > file; git commit -qam all")
	s.commit(c)
	assert.Equal(t, "file", s.changed("run/1"))

	s.push(`echo theirs > file; git update-index --no-assume-unchanged dos*; echo c >> dos\ \[1\].txt`)
	c = s.rework("file")
	s.setUp(c, "touch built")
	s.sh(c.Path, "echo ours > file")
	s.commit(c)
	assert.Equal(t, "file", s.changed("run/2"))
}

func TestSavesAskForNoCIAndSubmissionsDo(t *testing.T) {
	s := newSite(t, "")
	skips := func(branch string) string {
		return s.sh(s.remote, "git log --format=%s --fixed-strings --grep='[skip ci]' "+branch+"; git log -1 --format=%s "+branch)
	}
	const saved = snapshotSubject + "\n" + snapshotSubject
	c := s.open(s.Store, "run/1")
	for _, line := range []string{"echo mine > file", "git commit -qam mine"} {
		s.sh(c.Path, line)
		require.NoError(t, c.Save(t.Context()))
		assert.Equal(t, saved, skips("run/1"), line)
	}
	s.commit(c)
	assert.Equal(t, "mine", skips("run/1"))

	s.push("echo theirs > file")
	c = s.rework("file")
	s.sh(c.Path, "echo ours > file")
	require.NoError(t, c.Save(t.Context()))
	assert.Equal(t, saved, skips("run/2"))
	s.commit(s.open(s.newStore(), "run/3", "run/2"))
	assert.Equal(t, continuedSubject, skips("run/3"))
}

func TestHalfDoneGitWorkIsRefused(t *testing.T) {
	const fork = `git branch side; echo a > file; git commit -qam a; echo x > page; git add page; git commit -qm b; git branch series
git checkout -q side; echo b > file; git commit -qam side
`
	for name, c := range map[string]struct{ begin, refusal, finish string }{
		"rebase":      {"git rebase side series || echo c > file; git add file", "half applied", "git rebase --continue"},
		"cherry-pick": {"git cherry-pick ..series || echo c > file; git add file", "half applied", "git cherry-pick --continue"},
		"merge":       {"git merge series || true", "conflict markers in file", "echo c > file"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, "")
			checkout := s.open(s.Store, "run/1")
			s.sh(checkout.Path, fork+c.begin)
			s.refused(checkout, c.refusal)
			s.sh(checkout.Path, "export GIT_EDITOR=true; "+c.finish)
			s.commit(checkout)
			assert.Equal(t, "c\nx", s.cloned("run/1", "cat file page"))
		})
	}
}

func TestSparseCheckoutSubmitsOnlyWhatWasWritten(t *testing.T) {
	s := newSite(t, "mkdir a b; echo a > a/a; echo b > b/b")
	c := s.open(s.Store, "run/1")
	require.NoError(t, c.Disregard(t.Context(), func() { s.sh(c.Path, "git sparse-checkout set a") }))
	s.sh(c.Path, "mkdir c; echo c > c/c")
	s.commit(c)
	assert.Equal(t, "c/c", s.changed("run/1"))
}
