package github_test

import (
	"testing"

	"uix.su/teamboard/bridges/internal/conformance"
	double "uix.su/teamboard/internal/double/github"
	"uix.su/teamboard/internal/forgetest"
)

func TestConformance(t *testing.T) {
	t.Parallel()
	conformance.Hosted(t, conformance.Subject{PageSize: 100, Reruns: true, Repo: func(t *testing.T) *forgetest.Repo {
		server := double.Start(t)
		return forgetest.OnGitHub(t, server, server.Repo(true))
	}})
}
