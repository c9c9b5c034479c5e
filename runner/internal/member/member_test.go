package member

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"uix.su/teamboard/api"
)

func TestOfferedCapabilities(t *testing.T) {
	for name, c := range map[string]struct {
		offer         Offer
		onBoard, want []string
	}{
		"none is an empty list":       {want: []string{}},
		"the role adds to the board":  {Offer{RoleCapabilities: []string{"plan", "go"}}, []string{"go", "ui"}, []string{"go", "plan", "ui"}},
		"a configured list replaces":  {Offer{Capabilities: []string{"sql"}, RoleCapabilities: []string{"plan"}}, []string{"go"}, []string{"sql"}},
		"an empty configured one too": {Offer{Capabilities: []string{}}, []string{"go"}, []string{}},
	} {
		assert.Equal(t, c.want, c.offer.capabilities(c.onBoard), name)
	}
}

func TestSelfObservesOnlyItself(t *testing.T) {
	self := NewSelf(api.Member{Name: "ci"})
	self.Observe(api.Member{Name: "coder", Runner: true})
	assert.Equal(t, api.Member{Name: "ci"}, self.Get())
	self.Observe(api.Member{Name: "ci", Runner: true})
	assert.True(t, self.Get().Runner)
}
