//go:build e2e && soak

package merge_test

import "testing"

// The figures that it logs are those in docs/figures.md.
func TestSoakFiftyOpenPullRequestsFitGitHubsLimits(t *testing.T) { fitGitHubsLimits(t, busyRepository) }
