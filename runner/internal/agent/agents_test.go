//go:build e2e && agents

package agent_test

import (
	"testing"

	"uix.su/teamboard/internal/double/mockmodel"
	"uix.su/teamboard/runner/internal/agent"
	"uix.su/teamboard/runner/internal/preset"
	"uix.su/teamboard/runner/internal/sandbox"
)

func TestAgentsAskBeforeActing(t *testing.T) {
	if !mockmodel.Offline(t) {
		return
	}
	for _, name := range preset.Names() {
		t.Run(name, func(t *testing.T) { checkPreset(t, name, agent.Config{}) })
		t.Run(name+"-sandboxed", func(t *testing.T) { checkPreset(t, name, agent.Config{Sandbox: &sandbox.Policy{}}) })
	}
}
