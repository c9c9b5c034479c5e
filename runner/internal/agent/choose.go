package agent

import (
	"context"
	"slices"
	"strconv"
	"strings"

	acp "github.com/coder/acp-go-sdk"

	"uix.su/teamboard/internal/words"
)

// choices is what a session lets a client select. Older agents have only
// modes and models, and the SDK no longer knows the latter.
type choices struct {
	Options []option              `json:"configOptions"`
	Modes   *acp.SessionModeState `json:"modes"`
	Models  *struct {
		Current string `json:"currentModelId"`
	} `json:"models"`
}

type option struct {
	ID       string `json:"id"`
	Category string `json:"category"`
	// Current is a text or, for a switch, a boolean.
	Current any     `json:"currentValue"`
	Values  []value `json:"options"`
}

// value is one choice, or a group of them.
type value struct {
	Value string  `json:"value"`
	Name  string  `json:"name"`
	Group []value `json:"options"`
}

// choose selects the model before the reasoning level, which depends on it.
// A choice that cannot be made is an error: a silent default could cost or do more.
func (s *Session) choose(ctx context.Context, offered choices, mode string) error {
	for _, wish := range []struct{ name, category, value string }{
		{"model", "model", s.config.Model}, {"reasoning", "thought_level", s.config.Reasoning}, {"mode", "mode", mode},
	} {
		if wish.value == "" {
			continue
		}
		if err := s.set(ctx, &offered, wish.category, wish.value); err != nil {
			return words.Error("runner.select", "setting", wish.name, "value", strconv.Quote(wish.value), "cause", err)
		}
	}
	return nil
}

func (s *Session) set(ctx context.Context, offered *choices, category, wanted string) error {
	o := offered.find(category)
	switch {
	case category == "model" && s.launch.settings.HasModel && !slices.Contains(o.values(), wanted):
		return nil
	case o != nil:
		// The agent judges the value, since some take names that they do not list.
		now, err := acp.SendRequest[choices](s.conn, ctx, acp.AgentMethodSessionSetConfigOption,
			map[string]any{"sessionId": s.id, "configId": o.ID, "value": wanted})
		if err != nil {
			return words.Error("runner.offers", "cause", err, "choices", clip(strings.Join(o.values(), ", "), 1000))
		}
		if now.Options != nil {
			offered.Options = now.Options
		}
		return nil
	case category == "mode" && offered.Modes != nil:
		return s.conn.SendRequestNoResult(ctx, acp.AgentMethodSessionSetMode, map[string]any{"sessionId": s.id, "modeId": wanted})
	case category == "model" && offered.Models != nil:
		return s.conn.SendRequestNoResult(ctx, "session/set_model", map[string]any{"sessionId": s.id, "modelId": wanted})
	default:
		return words.Error("runner.no_choice")
	}
}

func (c choices) find(category string) *option {
	if i := slices.IndexFunc(c.Options, func(o option) bool { return o.Category == category || o.ID == category }); i >= 0 {
		return &c.Options[i]
	}
	return nil
}

func (o *option) values() []string {
	if o == nil {
		return nil
	}
	var values []string
	for _, v := range flatten(o.Values) {
		values = append(values, v.Value)
	}
	return values
}

func flatten(values []value) []value {
	var flat []value
	for _, v := range values {
		if v.Group == nil {
			flat = append(flat, v)
		}
		flat = append(flat, flatten(v.Group)...)
	}
	return flat
}
