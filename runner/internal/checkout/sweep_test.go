package checkout

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

const commitMine = "echo mine > mine; git add mine; git commit -qm mine; "

func TestCommitsBesideTheSubmissionAreKept(t *testing.T) {
	for name, c := range map[string]struct{ line, kept string }{
		"on a branch":             {"git switch -qc side; " + commitMine + "git switch -q web-1", "another branch"},
		"on a detached head":      {"git checkout -q --detach; " + commitMine + "git checkout -q web-1", "from a detached head"},
		"left for another commit": {"git switch -qd; " + commitMine + "git switch -qd origin/main~; git switch -q web-1", "from a detached head"},
		"merged from there":       {"git switch -qd; " + commitMine + "git switch -q web-1; git merge -q HEAD@{1}", ""},
		"still detached":          {"git switch -qd; " + commitMine, ""},
		"a look at the past":      {"git switch -qd HEAD~; git switch -q web-1", ""},
		"amended":                 {commitMine + "git commit -q --amend -m better", ""},
		"reset":                   {commitMine + "git reset -q --hard HEAD~", ""},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, "true")
			checkout := s.open(s.Store, "run/1")
			s.sh(checkout.Path, c.line+"\necho two > file")
			s.commit(checkout)
			if c.kept == "" {
				assert.Empty(t, s.unsaved(checkout))
			} else {
				assert.Contains(t, s.unsaved(checkout), c.kept)
			}
		})
	}
}

func TestASavedBranchIsKeptWhenNothingIsSubmitted(t *testing.T) {
	s := newSite(t, "true")
	c := s.open(s.Store, "run/1")
	s.sh(c.Path, "git switch -qc side; "+commitMine)
	assert.NoError(t, c.Save(t.Context()))
	s.sh(c.Path, "git switch -q web-1")
	assert.Empty(t, s.commit(c))
	assert.Contains(t, s.unsaved(c), "another branch")
}

func TestReworkKeepsTheCommitsOfABranchThatWasLeft(t *testing.T) {
	s := newSite(t, "true")
	c := s.open(s.Store, "run/1")
	s.sh(c.Path, commitMine+"git switch -qc other origin/main; echo two > file")
	s.commit(c)
	c = s.rework()
	assert.Contains(t, s.unsaved(c), "another branch")
	assert.Contains(t, s.sh(c.Path, "git log --all --format=%s"), "mine")
}
