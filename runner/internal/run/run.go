// Package run does what every kind of run needs: it keeps the lease, streams
// the transcript, passes on the tracker's events, and ends the run truthfully.
package run

import (
	"context"
	"fmt"
	"log/slog"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/mask"
	"uix.su/teamboard/internal/version"
	"uix.su/teamboard/runner/internal/transcript"
	"uix.su/teamboard/runner/internal/wait"
)

const (
	// maxReason bounds why something failed, which may quote a program's output.
	maxReason = 4000
	// maxAgentField leaves room, within the tracker's limit, for the mark of a cut.
	maxAgentField = 150
	// MaxOutput bounds a command's output, and an agent's answer.
	MaxOutput = 64 << 10
)

// Kind carries out one kind of run. If it returns while the lease still holds,
// the run ends as completed or, with an error, as failed.
type Kind interface {
	Perform(ctx context.Context, r *Run) error
}

// Taken is a run that the tracker has opened, with the task or the messages that it is for.
type Taken struct {
	Run      *api.Run
	Task     *api.Task
	Messages []api.Event
}

// IsCommand reports a check or a task's command, which no model carries out.
func (t Taken) IsCommand() bool {
	return t.Run.Kind == api.RunCheck || (t.Run.Kind == api.RunWork && t.Task.Command != nil)
}

// Run is a run that this runner carries out.
type Run struct {
	api.Run
	// Subject is the task that was taken. A reply has Messages instead.
	Subject  *api.Task
	Messages []api.Event

	Lease      *Lease
	Log        *slog.Logger
	Transcript *transcript.Writer
	// Mask hides the runner's secrets and ToolToken, which the model shows to its tools.
	Mask      *mask.Mask
	ToolToken string
	// Cleanup outlives the work's context, for saving and reporting after the work has been cancelled.
	Cleanup context.Context

	// MessageArrived and AskClosed say that the tracker may have news. Each has one waiter.
	MessageArrived, AskClosed wait.Signal

	steps int
}

// Fence names the run in a write, which the tracker refuses once the lease is gone.
func (r *Run) Fence() api.RunWrite { return api.RunWrite{Run: r.ID} }

// Describe tells the tracker what carries the run out.
func (r *Run) Describe(agent api.RunAgent) {
	agent.RunnerVersion = version.String()
	for _, field := range []*string{&agent.Program, &agent.Version, &agent.Model} {
		*field = r.Redact(*field, maxAgentField)
	}
	r.Agent = &agent
	r.Transcript.SetAgent(agent)
}

// Redact makes a program's words fit to send to the tracker.
func (r *Run) Redact(text string, limit int) string { return transcript.Clip(r.Mask.Text(text), limit) }

// Reason is Redact for a text that says why something failed.
func (r *Run) Reason(text string) string { return r.Redact(text, maxReason) }

// ReplyTo is the message that a reply answers, and 0 in any other run.
func (r *Run) ReplyTo() int64 {
	if len(r.Messages) == 0 {
		return 0
	}
	return r.Messages[len(r.Messages)-1].Seq
}

// NextStepID names the transcript's entry for a command that the runner itself runs. Such commands go one at a time.
func (r *Run) NextStepID() string {
	r.steps++
	return fmt.Sprint("runner-", r.steps)
}
