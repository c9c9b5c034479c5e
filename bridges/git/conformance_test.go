package git_test

import (
	"testing"

	"uix.su/teamboard/bridges/git"
	"uix.su/teamboard/bridges/git/gittest"
	"uix.su/teamboard/bridges/internal/conformance"
)

func TestConformance(t *testing.T) {
	t.Parallel()
	bare, work := gittest.Seeded(t)
	conformance.Git(t, git.New(t.TempDir()), bare.Path, work)
}
