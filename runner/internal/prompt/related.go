package prompt

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"uix.su/teamboard/api"
)

const (
	maxRecent = 10
	// requestAge is how long before an agent made a task the words that it acted on can have reached it.
	requestAge = time.Hour
)

var taskKey = regexp.MustCompile(`\b[A-Z][A-Z0-9]+-\d+\b`)

// related picks from the project's chat what people said about the task: the messages that name
// it or a task above it, the request from which an agent made it, and people's replies to those.
func (b *Brief) related(ctx context.Context, c api.Caller) error {
	said, err := messages(ctx, c, api.EventListInput{Project: b.Run.Project}, api.MaxLimit, func(m api.Event) bool { return m.Task == "" })
	keys, root := []string{b.Task.Key}, b.Task.Task
	for _, ancestor := range b.Ancestors {
		keys, root = append(keys, ancestor.Key), ancestor.Task
	}
	bears := b.request(said, root)
	for _, m := range said {
		named := taskKey.FindAllString(strings.ToUpper(m.Data.Text), -1)
		names := slices.ContainsFunc(named, func(key string) bool { return slices.Contains(keys, key) })
		if bears[m.Seq] || b.byPerson(m) && (names || bears[m.Data.ReplyTo]) {
			bears[m.Seq] = true
			b.Recent = append(b.Recent, m)
		}
	}
	b.Recent = b.Recent[max(len(b.Recent)-maxRecent, 0):]
	return err
}

// request marks, by seq, the messages that had woken a task's author since it last gave an answer, and its questions about them.
func (b *Brief) request(said []api.Event, task api.Task) map[int64]bool {
	marked := map[int64]bool{}
	for _, m := range said {
		switch {
		case m.At.After(task.CreatedAt):
		case m.Actor == task.CreatedBy && len(marked) > 0 && Asks(m.Data.Text):
			marked[m.Seq] = true
		case m.Actor == task.CreatedBy:
			clear(marked)
		case slices.Contains(m.Data.Wakes, task.CreatedBy) && b.byPerson(m) && task.CreatedAt.Sub(m.At) < requestAge:
			marked[m.Seq] = true
		}
	}
	return marked
}

// Asks reports whether an agent's words in the chat hold a question.
func Asks(text string) bool { return strings.ContainsAny(text, "?？") }

func (b *Brief) byPerson(m api.Event) bool {
	return m.Data.Guest == "" && slices.ContainsFunc(b.Team, func(author api.Member) bool { return author.Name == m.Actor && author.Kind == api.KindHuman })
}
