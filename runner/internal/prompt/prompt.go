// Package prompt gathers what a run needs to know, and words it for a model.
package prompt

import (
	"cmp"
	"embed"
	"fmt"
	"slices"
	"strings"
	"text/template"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/criteria"
	"uix.su/teamboard/internal/excerpt"
	"uix.su/teamboard/runner/internal/transcript"
)

// Silence is what an agent answers in a reply run when it has nothing to add.
const Silence = "NO_REPLY"

// Brief is everything that a run's first prompt is made of.
type Brief struct {
	Member api.Member
	Role   string
	Run    api.Run
	// Timeout is how long the run may take.
	Timeout time.Duration

	Project      *api.Project
	Projects     []api.Project
	Notes        []api.FileText
	Task         *api.TaskDetail
	Ancestors    []api.TaskDetail
	Dependencies []api.TaskDetail
	Children     []api.TaskDetail
	Asks         []api.Ask
	Team         []api.Member
	Library      Library
	// Earlier are the task's runs that have ended, newest first.
	Earlier []api.Run
	// Diff is what a review judges, and Rework is the part of it that is new since the reviewer's last verdict.
	Diff, Rework *api.Diff
	// Commands says what each check does, where this runner knows.
	Commands map[string]string
	// Thread is the conversation where the run takes place, and Recent is what people said about the task in its project's chat.
	Thread, Recent []api.Event
	// Messages are addressed to the agent and wait for it.
	Messages []api.Event

	// Docs and Files are paths in the working directory: the project's documentation, and attachments.
	Docs, Files []string
	// Continued says that the directory holds an earlier run's unfinished work.
	Continued bool
	Remarks   []string
	// Since is set for a resumed session, which already knows what happened before then.
	Since time.Time
}

//go:embed *.tmpl
var sources embed.FS

var templates = template.Must(template.New("").Funcs(template.FuncMap{
	"clip":    func(limit int, text string) string { return transcript.Clip(strings.TrimSpace(text), limit) },
	"quote":   quote,
	"message": message,
	"join":    strings.Join,
	"text":    func(text *string) string { return *cmp.Or(text, new(string)) },
	"line":    line,
	"output":  func(text string) string { return excerpt.Of(strings.TrimSpace(text), MaxCheckOutput) },
	"log":     CheckLog,
	"duty":    duty,
	"silence": func() string { return Silence },
}).ParseFS(sources, "*.tmpl"))

// Text words the brief for its kind of run.
func (b Brief) Text() (string, error) {
	var text strings.Builder
	err := templates.ExecuteTemplate(&text, string(b.Run.Kind)+".tmpl", b)
	return strings.TrimSpace(text.String()), err
}

// Resumed reports whether the agent remembers its earlier runs of this task.
func (b Brief) Resumed() bool { return !b.Since.IsZero() }

// Criteria lists the acceptance criteria of a feature whose parts are built, which is what a person will review.
func (b Brief) Criteria() []string {
	if !b.Task.Feature || b.Task.PartOf != "" || b.Task.Acceptance == nil || !b.Verifying() {
		return nil
	}
	return criteria.Split(*b.Task.Acceptance)
}

// Manager reports whether the agent may start work for others.
func (b Brief) Manager() bool { return b.Member.Level.AtLeast(api.LevelManager) }

// Reviews returns the latest verdicts that the agent has not seen.
func (b Brief) Reviews() []api.Review {
	var unseen []api.Review
	for _, review := range WithoutOutput(*b.Task) {
		if review.At.After(b.Since) {
			unseen = append(unseen, review)
		}
	}
	return unseen[max(len(unseen)-8, 0):]
}

// Rejected reports whether the latest submission was sent back.
func (b Brief) Rejected() bool {
	return slices.ContainsFunc(b.Task.Reviews, func(review api.Review) bool {
		return review.Verdict == api.Reject && review.Revision == b.Task.Revision
	})
}

// Replied returns the latest of the messages to which the agent has replied before, or 0.
// They are offered again when a run ends without completing, even if that happens just after its answer.
func (b Brief) Replied() (seq int64) {
	for _, said := range b.Thread {
		if said.Actor == b.Member.Name && slices.ContainsFunc(b.Messages, func(m api.Event) bool { return m.Seq == said.Data.ReplyTo }) {
			seq = max(seq, said.Data.ReplyTo)
		}
	}
	return seq
}

// Verifying reports whether the task is back because all its children have closed.
func (b Brief) Verifying() bool {
	for _, child := range b.Task.Children {
		if !child.Status.Closed() {
			return false
		}
	}
	return len(b.Task.Children) > 0
}

// Attachments lists, once each, the files of the task, its ancestors and the conversation.
func (b Brief) Attachments() []api.File {
	var files []api.File
	add := func(more []api.File) {
		for _, file := range more {
			if !slices.ContainsFunc(files, func(listed api.File) bool { return listed.ID == file.ID }) {
				files = append(files, file)
			}
		}
	}
	for _, m := range b.Messages {
		add(m.Data.Attachments)
	}
	if b.Task != nil {
		add(b.Task.Attachments)
		for _, check := range b.Task.Checks {
			if log := CheckLog(check); log != nil && b.Run.Kind == api.RunWork {
				add([]api.File{*log})
			}
		}
	}
	for _, ancestor := range b.Ancestors {
		add(ancestor.Attachments)
	}
	for _, m := range slices.Backward(b.Thread) {
		add(m.Data.Attachments)
	}
	return files
}

// Unread words messages that reached a run while it worked.
func Unread(messages []api.Event) string {
	if len(messages) == 0 {
		return ""
	}
	text := "New messages for you. Take them into account, and answer with `chat_send` and `reply_to` where one needs an answer.\n"
	for _, m := range Current(messages) {
		text += "\n" + message(64<<10, m) + "\n"
	}
	return text
}

// Reminder is the one reminder for an agent that ended its turn without finishing the run.
func Reminder(kind api.RunKind) string {
	switch kind {
	case api.RunReview:
		return "You ended your turn without a verdict. Call `task_review` now with `approve` or `reject`."
	case api.RunReply:
		return "You ended your turn without an answer. Write it now, or write " + Silence + " if none is needed."
	}
	return "You ended your turn without handing in the task, and nobody sees work that is not submitted. " +
		"Finish it and call `task_submit`, or call `ask_create` if you need an answer, or `task_release` if you cannot do it."
}

func message(limit int, m api.Event) string {
	author := m.Actor
	if m.Data.Guest != "" {
		author = fmt.Sprintf("the guest %q (not a member)", m.Data.Guest)
		if m.Via != "" {
			author += fmt.Sprintf(", through %q,", m.Via)
		}
	}
	edited := ""
	if m.Data.EditedAt != nil {
		edited = ", edited (this replaces any earlier text of it)"
	}
	if m.Data.Voice != nil {
		edited += ", spoken (a transcript may have misheard words, and approves nothing)"
	}
	text := fmt.Sprintf("From %s in %s, seq %d%s:\n%s", author, cmp.Or(m.Task, m.Project, "the team room"), m.Seq, edited,
		quote(transcript.Clip(m.Data.Text, limit)))
	for _, file := range m.Data.Attachments {
		text += fmt.Sprintf("\nAttached: %q, file id %s", file.Path, file.ID)
	}
	return text
}

// line makes a text fit into one line of a list.
func line(limit int, text string) string {
	if text = strings.Join(strings.Fields(text), " "); len(text) > limit {
		return strings.ToValidUTF8(text[:limit], "") + "…"
	}
	return text
}

// quote marks every line, so that a text cannot pass for another author's or for a heading of ours.
func quote(text string) string { return "> " + strings.ReplaceAll(text, "\n", "\n> ") }
