package checkout

import (
	"context"
	"errors"
	"maps"
	"slices"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
)

// Probe checks that the remote has the branch and, if asked, would take a push. It changes nothing there.
func (s *Store) Probe(ctx context.Context, remote, branch string, push bool) error {
	m := s.mirror(remote)
	branches, err := m.fetch(ctx, branch)
	if err != nil {
		return err
	}
	if branches[branch] == "" {
		return words.Error("runner.no_branch", "branch", branch)
	}
	if push {
		_, err = m.git(ctx, Command{}, slices.Concat(plainPush, []string{"--dry-run", "--", m.url, branches[branch] + ":refs/heads/teamboard-probe"})...)
	}
	return err
}

// Needs is what a repository asks of a host beyond git.
type Needs struct {
	LFS        bool
	Submodules []string
	// Gaps says what this host cannot give it.
	Gaps []string
}

// Needs follows a Probe. If the branch needs anything, it tries a whole checkout.
func (s *Store) Needs(ctx context.Context, remote, branch string) (needs Needs, err error) {
	m := s.mirror(remote)
	needs.Submodules = slices.Sorted(maps.Keys(m.submodules(ctx, "refs/heads/"+branch)))
	if needs.LFS, err = m.usesLFS(ctx, "refs/heads/"+branch); err != nil || !needs.LFS && len(needs.Submodules) == 0 {
		return needs, err
	}
	d, err := s.Scratch(ctx, &api.RunGit{URL: remote, Start: branch, BaseBranch: branch}, false)
	// A repository that has no LFS file yet needs the program for its first.
	if needs.Gaps = d.Gaps; err == nil && needs.LFS && len(needs.Gaps) == 0 {
		if _, missing := d.git(ctx, "lfs", "version"); missing != nil || m.lfs(ctx, "version") != nil {
			needs.Gaps = []string{"git-lfs must be installed on the runner's host, and where the agent runs."}
		}
	}
	return needs, errors.Join(err, d.Remove(ctx))
}
