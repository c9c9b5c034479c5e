package agent

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"uix.su/teamboard/api"
)

// maxOpenTools bounds the calls that are remembered at once.
const maxOpenTools = 1000

// toolCall is all that is known of one call, which arrives in pieces.
type toolCall struct {
	ID        string          `json:"toolCallId"`
	Name      string          `json:"name"`
	Title     string          `json:"title"`
	Kind      string          `json:"kind"`
	Status    string          `json:"status"`
	Input     json.RawMessage `json:"rawInput"`
	Output    json.RawMessage `json:"rawOutput"`
	Content   []toolContent   `json:"content"`
	Locations []struct {
		Path string `json:"path"`
	} `json:"locations"`
	Meta toolMeta `json:"_meta"`

	// firstTitle is the first that says more than "MCP tool", and addressed is what _meta has named.
	firstTitle string
	addressed  address
	printed    string
	reported   api.Entry
}

// toolMeta is what single programs add to a call.
type toolMeta struct {
	// IsMCP is Codex's.
	IsMCP bool `json:"is_mcp_tool_call"`
	// pi and Codex send a command's output only in these pieces.
	Printed      struct{ Data string } `json:"terminal_output"`
	PrintedDelta struct{ Data string } `json:"terminal_output_delta"`
}

type toolContent struct {
	Type    string `json:"type"`
	Content struct {
		Text string `json:"text"`
	} `json:"content"`
	Path    string `json:"path"`
	OldText string `json:"oldText"`
	NewText string `json:"newText"`
}

// track adds a piece to its call, and returns the call's entry if that changed.
func (s *Session) track(t *turn, piece json.RawMessage) (api.Entry, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	call := s.merge(piece)
	entry := api.Entry{Kind: api.EntryTool, ID: call.ID, Text: cmp.Or(call.Title, call.Name),
		Status: cmp.Or(call.Status, "pending"), Input: call.input()}
	// A running command repeats all its output in every update, so only the last is kept.
	if call.Status == "completed" || call.Status == "failed" {
		entry.Output = call.output()
		delete(s.tools, call.ID)
	}
	if entry == call.reported {
		return entry, false
	}
	call.reported, t.messageOver, t.acted = entry, true, true
	return entry, true
}

// merge lays a piece over its call. The caller holds s.mu.
func (s *Session) merge(raw json.RawMessage) *toolCall {
	piece := &toolCall{}
	_ = json.Unmarshal(raw, piece)
	call := s.tools[piece.ID]
	if call == nil {
		if len(s.tools) >= maxOpenTools {
			clear(s.tools)
		}
		call = &toolCall{ID: piece.ID}
		s.tools[piece.ID] = call
	}
	call.identify(piece.Title, raw)
	call.Name, call.Title = cmp.Or(piece.Name, call.Name), cmp.Or(piece.Title, call.Title)
	call.Kind, call.Status = cmp.Or(piece.Kind, call.Kind), cmp.Or(piece.Status, call.Status)
	call.Meta.IsMCP = call.Meta.IsMCP || piece.Meta.IsMCP
	if len(call.printed) <= maxDetail {
		call.printed += piece.Meta.Printed.Data + piece.Meta.PrintedDelta.Data
	}
	if piece.input() != "" {
		call.Input = piece.Input
	}
	if piece.Output != nil {
		call.Output = piece.Output
	}
	if piece.Content != nil {
		call.Content = piece.Content
	}
	if len(piece.Locations) > 0 {
		call.Locations = piece.Locations
	}
	return call
}

// identify notes what a piece says of the call's tool.
func (c *toolCall) identify(title string, piece json.RawMessage) {
	if c.firstTitle == "" && len(significant(title)) > 0 {
		c.firstTitle = title
	}
	meta, _ := gjson.GetBytes(piece, "_meta").Value().(map[string]any)
	c.addressed = addressIn(meta).or(c.addressed)
}

func (c *toolCall) input() string { return unlessEmpty(c.Input) }

func (c *toolCall) output() string {
	var parts []string
	for _, content := range c.Content {
		if text := cmp.Or(content.Content.Text, content.diff()); text != "" {
			parts = append(parts, text)
		}
	}
	return cmp.Or(strings.Join(parts, "\n"), c.printed, unlessEmpty(c.Output))
}

func unlessEmpty(raw json.RawMessage) string {
	if text := string(raw); text != "null" && text != "{}" {
		return text
	}
	return ""
}

func (c toolContent) isDiff() bool { return c.Type == "diff" }

// diff shows an edit as one hunk, from its first changed line to its last.
func (c toolContent) diff() string {
	if !c.isDiff() {
		return ""
	}
	before, after := strings.SplitAfter(c.OldText, "\n"), strings.SplitAfter(c.NewText, "\n")
	for len(before) > 0 && len(after) > 0 && before[0] == after[0] {
		before, after = before[1:], after[1:]
	}
	for len(before) > 0 && len(after) > 0 && before[len(before)-1] == after[len(after)-1] {
		before, after = before[:len(before)-1], after[:len(after)-1]
	}
	return "--- " + c.Path + "\n+++ " + c.Path + "\n" + prefixLines("-", before) + prefixLines("+", after)
}

func prefixLines(sign string, lines []string) string {
	var out strings.Builder
	for _, line := range lines {
		if line != "" {
			out.WriteString(sign + strings.TrimSuffix(line, "\n") + "\n")
		}
	}
	return out.String()
}
