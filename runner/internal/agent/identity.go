package agent

import (
	"slices"

	acp "github.com/coder/acp-go-sdk"
)

// Identity is what an agent says of itself as it starts. Any part may be empty.
type Identity struct {
	Name, Version string
	// Model is the one that the session opened with, before any was chosen.
	Model string
}

// Identity returns what the agent has said of itself.
func (s *Session) Identity() Identity { return s.identity }

func identify(info *acp.Implementation, offered choices) (id Identity) {
	if info != nil {
		id.Name, id.Version = info.Name, info.Version
	}
	if i := slices.IndexFunc(offered.Options, func(o option) bool { return o.Category == "model" || o.ID == "model" }); i >= 0 {
		id.Model, _ = offered.Options[i].Current.(string)
	} else if offered.Models != nil {
		id.Model = offered.Models.Current
	}
	return id
}
