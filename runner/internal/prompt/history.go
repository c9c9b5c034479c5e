package prompt

import (
	"fmt"
	"slices"
	"time"

	"uix.su/teamboard/api"
)

const maxEndings = 4

// Ending is how an earlier run ended without a result.
type Ending struct{ How, Reason string }

var endings = map[api.EndReason]string{
	api.EndReleased: "gave the task back",
	api.EndFailed:   "failed",
	api.EndExpired:  "stopped responding",
	api.EndStopped:  "was stopped",
}

// Unfinished returns, oldest first, the latest runs of this kind that came to nothing since one last completed.
// A reply is told about the work.
func (b Brief) Unfinished() (unfinished []Ending) {
	kind := b.Run.Kind
	if kind == api.RunReply {
		kind = api.RunWork
	}
	for _, run := range b.Earlier {
		if run.Kind != kind || run.EndReason == api.EndAsked {
			continue
		}
		if run.EndReason == api.EndCompleted || run.EndedAt.Before(b.Since) || len(unfinished) == maxEndings {
			break
		}
		how := fmt.Sprintf("A run of %s %s after %s.", run.Member, endings[run.EndReason], spoken(run.EndedAt.Sub(run.StartedAt)))
		unfinished = append(unfinished, Ending{How: how, Reason: run.Reason})
	}
	slices.Reverse(unfinished)
	return unfinished
}

// TimeLimit words the run's time-out, if it has one.
func (b Brief) TimeLimit() string {
	if b.Timeout <= 0 {
		return ""
	}
	return spoken(b.Timeout)
}

func spoken(d time.Duration) string {
	if d < 2*time.Minute {
		return count(int(d.Seconds()), "second", "seconds")
	}
	return count(int(d.Minutes()), "minute", "minutes")
}

// Attempt says how many attempts the task has left.
func (b Brief) Attempt() string {
	if b.Project == nil || b.Project.MaxAttempts == 0 {
		return ""
	}
	if left := b.Project.MaxAttempts - b.Task.Attempts; left > 1 {
		return fmt.Sprintf("The task has %d attempts left, with this one. A rejection, a release or a time-out uses one, and a question does not.", left)
	}
	return "This is the task's last attempt. After a rejection, a release or a time-out it waits for a person."
}

// EarlierResult returns the result that was submitted before, unless this session wrote or has read it.
func (b Brief) EarlierResult() string {
	last := slices.IndexFunc(b.Earlier, func(run api.Run) bool { return run.Kind == api.RunWork && run.EndReason == api.EndCompleted })
	if b.Resumed() && last >= 0 && !b.Earlier[last].StartedAt.After(b.Since) {
		return ""
	}
	return b.Task.Result
}

// Reworking reports whether the run adds to commits or files that were sent back, which the task's result already describes.
func (b Brief) Reworking() bool {
	return b.Rejected() && !b.Task.Gated && (b.Task.MR != nil || len(b.Task.Submitted) > 0)
}

// RoundNote returns what the author said of the rework that led to the present revision.
func (b Brief) RoundNote() string {
	if rounds := b.Task.Rounds; len(rounds) > 0 && rounds[len(rounds)-1].Revision == b.Task.Revision {
		return rounds[len(rounds)-1].Note
	}
	return ""
}

// Unblocked reports whether the run goes on with work that may be older than what the task depends on.
func (b Brief) Unblocked() bool {
	last := slices.IndexFunc(b.Earlier, func(run api.Run) bool { return run.Kind == api.RunWork })
	if b.Run.Git == nil || last < 0 || !b.Continued && !b.Rejected() {
		return false
	}
	return slices.ContainsFunc(b.Dependencies, func(d api.TaskDetail) bool { return d.MR != nil && d.UpdatedAt.After(b.Earlier[last].StartedAt) })
}

// Unheard reports whether a dependency has changed since the session's last run.
func (b Brief) Unheard(dependency api.Task) bool { return !dependency.UpdatedAt.Before(b.Since) }

// NewAnswers returns the answered questions that the session has not been given.
func (b Brief) NewAnswers() []api.Ask {
	return slices.DeleteFunc(slices.Clone(b.Asks), func(ask api.Ask) bool { return ask.CreatedAt.Before(b.Since) })
}

// NewNotes returns the notes that the session has not read.
func (b Brief) NewNotes() []api.FileText {
	return slices.DeleteFunc(slices.Clone(b.Notes), func(note api.FileText) bool { return note.CreatedAt.Before(b.Since) })
}
