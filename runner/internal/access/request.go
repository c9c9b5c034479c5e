package access

import (
	"cmp"
	"strings"
)

// Kind classifies what a tool does.
type Kind string

// The kinds of request.
const (
	KindRead    Kind = "read"
	KindEdit    Kind = "edit"
	KindExecute Kind = "execute"
	KindFetch   Kind = "fetch"
	KindOther   Kind = "other"
)

// Request is something that an agent wants to do.
type Request struct {
	Kind  Kind
	Title string
	// Server is the MCP server whose tool this is, if any.
	Server  string
	Command string
	Paths   []string
	Diff    string
	// Input is the tool's arguments, as JSON.
	Input string
}

// Text shows a person exactly what is asked, as Markdown.
func (r Request) Text() string {
	switch {
	case r.Command != "":
		return fenced("sh", r.Command)
	case r.Diff != "":
		return fenced("diff", r.Diff)
	default:
		lines := append([]string{cmp.Or(r.Title, string(r.Kind))}, r.Paths...)
		return fenced("", strings.Join(append(lines, r.Input), "\n"))
	}
}

// fenced makes a code block that the text cannot close.
func fenced(language, text string) string {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += fence
	}
	return fence + language + "\n" + strings.TrimRight(text, "\n") + "\n" + fence
}
