package runner_test

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/runner"
	"uix.su/teamboard/server/servertest"
)

func TestDoctor(t *testing.T) {
	tm := newTeam(t, unreviewed)
	coder := tm.hire("coder", runner.Agent{Profiles: map[string]runner.Profile{"strong": {Model: "opus"}}})
	tm.todo("Wait")
	var out bytes.Buffer
	require.NoError(t, runner.Doctor(t.Context(), tm.config, &out), out.String())
	for _, check := range []string{"tracker", "token of coder", "git access to WEB", "agent start", "profile strong with the model opus"} {
		assert.Contains(t, out.String(), "ok    "+check)
	}
	assert.Empty(t, coder.turns)
	assert.Empty(t, tm.Events(api.EventRunStarted))
	assert.Equal(t, "refs/heads/main", git(t, tm.remote, "for-each-ref", "--format=%(refname)"))

	tm.config.Projects = map[string]runner.Project{"WEB": {RepoURL: t.TempDir()}}
	tm.config.Agents["stranger"] = runner.Agent{Token: "not-a-real-token", Command: []string{"false"}}
	out.Reset()
	require.EqualError(t, runner.Doctor(t.Context(), tm.config, &out), "3 of the checks failed")
	for _, text := range []string{"FAIL  git access to WEB", "projects.WEB.repo_url", "FAIL  token: it is wrong or revoked", "FAIL  agent start"} {
		assert.Contains(t, out.String(), text)
	}
}

func TestLookingLeavesTheAgentOffline(t *testing.T) {
	tm := newTeam(t, unreviewed)
	tm.hire("coder", runner.Agent{})
	var out bytes.Buffer
	require.NoError(t, runner.Doctor(t.Context(), tm.config, &out), out.String())
	for _, remove := range []bool{false, true} {
		require.NoError(t, runner.Sweep(t.Context(), tm.config, remove, &out))
	}

	// Presence is stored in the background. Once a later caller is online, so is any earlier one.
	online := func(name string) bool {
		return servertest.Do(t, tm.Owner, api.MemberGet, api.MemberInput{Member: name}).Online
	}
	servertest.Do(t, tm.Agent("witness"), api.MemberMe, api.Empty{})
	tm.eventually("the witness is online", func() bool { return online("witness") })
	assert.False(t, online("coder"))
}
