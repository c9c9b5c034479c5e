package task

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strconv"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/ask"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/run"
)

// outOfAttempts does not hold an expiry against a task while its holder may yet resume.
func (s *Set) outOfAttempts(t *Task) bool {
	return t.takeable() && t.Attempts >= s.Tx.Roster.Projects[t.Project].MaxAttempts && (!t.Lapsed || !s.reserved(t))
}

// askAboutAttempts stops the tasks that have used their attempts.
func (s *Set) askAboutAttempts(ctx context.Context, tasks []*Task) error {
	spent := those(tasks, s.outOfAttempts)
	if len(spent) == 0 {
		return nil
	}
	last, err := run.LastWork(ctx, s.Tx, Keys(spent))
	for _, t := range spent {
		t.question = attemptsQuestion(t, last[t.Key]) // before any other, since only this one holds the task back
	}
	return err
}

// attemptsQuestion takes the way in which the last run ended for the cause. A runner that died, a broken
// agent and a check that always fails each stop any number of tasks, whose runs' reasons differ in detail.
func attemptsQuestion(t *Task, last run.Ending) *ask.Question {
	attempts := strconv.Itoa(t.Attempts)
	q := &ask.Question{
		Code: ask.Attempts, Subject: string(last.How), Args: map[string]string{"attempts": attempts, "end": string(last.How)},
		Options: []string{ask.Retry, ask.Cancel},
	}
	var how string
	switch last.How {
	case api.EndExpired:
		how = " The last run stopped responding, so its runner may be down."
	case api.EndFailed:
		how = " The last run failed."
	case api.EndCompleted:
		how = " The last submission was sent back."
	case api.EndReleased:
		// An agent that gives a task back says why, and another reason needs another answer.
		reason := strings.ReplaceAll(last.Reason, t.Key, "")
		q.Subject += fmt.Sprintf(" %.8x", sha256.Sum256([]byte(reason)))
		q.Args["reason"] = call.Clip(last.Reason, 300)
		if how = " The agent gave it back."; last.Reason != "" {
			how = " The agent gave it back: “" + q.Args["reason"] + "”."
		}
	}
	q.Text = "Work has used its " + attempts + " attempts." + how + " Any answer starts the count again, and the next run reads it."
	return q
}
