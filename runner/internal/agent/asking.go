package agent

import (
	"cmp"
	"strings"

	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/runner/internal/preset"
)

// CannotAsk reports a start that was refused because the program would act without asking.
func CannotAsk(err error) bool { return caused(err).cannotAsk }

// askingMode returns the mode to choose, and refuses a program that would act without asking.
func (s *Session) askingMode(offered choices) (string, error) {
	mode, asks := s.launch.preset.Asking(preset.Found{Name: s.identity.Name, Version: s.identity.Version, Modes: offered.modes()})
	if asks {
		return cmp.Or(s.config.Mode, mode), nil
	}
	program := strings.TrimSpace(cmp.Or(s.identity.Name, s.launch.preset.Name) + " " + s.identity.Version)
	if s.config.MayActUnasked {
		s.note(program + " cannot be made to ask before it acts, so no rule of access holds for it.")
		return s.config.Mode, nil
	}
	return "", &causedError{cannotAsk: true, says: words.New("runner.cannot_ask", "program", program, "command", s.launch.preset.Install)}
}

// modes returns the names of the modes by their ids, from both places where an agent may list them.
func (c choices) modes() map[string]string {
	names := map[string]string{}
	if c.Modes != nil {
		for _, mode := range c.Modes.AvailableModes {
			names[string(mode.Id)] = mode.Name
		}
	}
	if o := c.find("mode"); o != nil {
		for _, v := range flatten(o.Values) {
			names[v.Value] = v.Name
		}
	}
	return names
}
