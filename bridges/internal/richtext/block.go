package richtext

import (
	"regexp"
	"strings"
)

// Indent starts the first line of t with first and each further one with rest, as Markdown's lists and quotations need.
func Indent(t Text, first, rest string) Text {
	var flat Text
	for i, run := range t {
		if run.Block { // its fences must be indented too
			fenced := Text{run}.Markdown()
			if i > 0 && !strings.HasSuffix(t[i-1].Text, "\n") {
				fenced = "\n" + fenced
			}
			if i+1 < len(t) && !strings.HasPrefix(t[i+1].Text, "\n") {
				fenced += "\n"
			}
			run = Run{Text: fenced}
		}
		// A line's marker must stay outside the delimiters of a format.
		for n, line := range strings.Split(run.Text, "\n") {
			if n > 0 {
				flat = append(flat, Run{Text: "\n" + rest})
			}
			flat = append(flat, Styled(line, run.Format)...)
		}
	}
	return append(Plain(first), flat...)
}

var handleSign = regexp.MustCompile(`(^|[^\pL\pN./])@(\pL)`)

// Quoted makes t a block quotation that mentions nobody. A joiner that takes no room breaks each handle.
func Quoted(t Text) Text {
	var inert Text
	for _, run := range t {
		if run.Mention = ""; !run.Block {
			run.Text = handleSign.ReplaceAllString(run.Text, "$1@\u2060$2")
		}
		inert = append(inert, run)
	}
	return Indent(inert, "> ", "> ")
}

// From returns t without its first n bytes.
func (t Text) From(n int) Text {
	for i, run := range t {
		if n < len(run.Text) {
			return append(Styled(run.Text[n:], run.Format), t[i+1:]...)
		}
		n -= len(run.Text)
	}
	return nil
}
