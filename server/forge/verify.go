package forge

import "context"

// Verifier is an optional ability of a Repository: to find what a commit points to outside of git's own objects, and nobody could fetch.
type Verifier interface {
	// Broken returns a finding for each name, Git LFS file and submodule that differs between two commits, and
	// that a clone of the second would fail on. It may reach remotes. What it cannot find out, it lets pass.
	Broken(ctx context.Context, from, to string) ([]Finding, error)
}
