package agent

// Identity is what an agent says of itself as it starts. Any part may be empty.
type Identity struct {
	Name, Version string
	// Model is the one that the session opened with, before any was chosen.
	Model string
}

// Identity returns what the agent has said of itself.
func (s *Session) Identity() Identity { return s.identity }

func (c choices) model() string {
	if o := c.find("model"); o != nil {
		model, _ := o.Current.(string)
		return model
	} else if c.Models != nil {
		return c.Models.Current
	}
	return ""
}
