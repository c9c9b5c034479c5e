package merge

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/inert"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/task"
)

func (r *Queue) link(key string) string { return r.pipeline.Settings.PublicURL + "/tasks/" + key }

// title starts with the key, so that a task named "WIP: …" is no draft to a forge.
func title(t *task.Task) string {
	return t.Key + ": " + inert.Text(strings.Join(strings.Fields(t.Title), " "))
}

func (r *Queue) pullBody(t *task.Task) string {
	body := fmt.Sprintf("Task: [%s](%s)\n\n## Result\n\n%s\n", t.Key, r.link(t.Key), quote(t.Result))
	if t.Acceptance != "" {
		body += "\n## Acceptance criteria\n\n" + quote(t.Acceptance) + "\n"
	}
	return inertMarkdown(body)
}

func (r *Queue) mergeMessage(t *task.Task) string {
	return inert.Text(fmt.Sprintf("%s\n\n%.2000s\n\nTask: %s", title(t), strings.TrimSpace(t.Result), r.link(t.Key)))
}

func verdictComment(review api.Review) string {
	did := "approved"
	if review.Verdict == api.Reject {
		did = "rejected"
	}
	heading := fmt.Sprintf("**%s** %s %.10s on the board.", cmp.Or(review.Member, "The tracker"), did, review.Head)
	return inertMarkdown(heading + "\n\n" + quote(remarks(review.Comment, review.Lines)))
}

var markdown = goldmark.New(goldmark.WithExtensions(extension.Table)).Parser()

// inertMarkdown is inert.Text for all but a text's code.
func inertMarkdown(source string) string {
	isCode := make([]bool, len(source)+1)
	mark := func(segment text.Segment) {
		for at := segment.Start; at < segment.Stop; at++ {
			isCode[at] = true
		}
	}
	_ = ast.Walk(markdown.Parse(text.NewReader([]byte(source))), func(node ast.Node, _ bool) (ast.WalkStatus, error) {
		if part, ok := node.(*ast.Text); ok && node.Parent().Kind() == ast.KindCodeSpan {
			mark(part.Segment)
		} else if node.Kind() == ast.KindFencedCodeBlock {
			for i := range node.Lines().Len() {
				mark(node.Lines().At(i))
			}
		}
		return ast.WalkContinue, nil
	})
	return inert.Outside(source, func(at int) bool { return isCode[at] })
}

func remarks(comment string, lines []api.LineComment) string {
	var all strings.Builder
	all.WriteString(comment + "\n")
	for _, line := range lines {
		fmt.Fprintf(&all, "\n- %s:%d", line.Path, line.Line)
		if line.Old {
			all.WriteString(" (deleted line)")
		}
		all.WriteString(": " + line.Text)
	}
	return strings.TrimSpace(all.String())
}

// quote sets a member's words apart from the tracker's.
func quote(text string) string {
	if text == "" {
		return ""
	}
	return "> " + strings.NewReplacer("\r\n", "\n> ", "\r", "\n> ", "\n", "\n> ").Replace(call.Clip(text, maxRemarks))
}
