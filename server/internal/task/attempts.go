package task

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/ask"
	"uix.su/teamboard/server/internal/authority"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/run"
)

// outOfAttempts does not hold an expiry against a task while its holder may yet resume.
func (s *Set) outOfAttempts(t *Task) bool {
	allowed := s.Tx.Roster.Projects[t.Project].MaxAttempts
	if t.Command != nil && t.status == rejected {
		allowed = 1 // it has had its effect, and only a person lets it have that again
	}
	return t.takeable() && t.Attempts >= allowed && (!t.Lapsed || !s.reserved(t))
}

// CountRejection holds a rejection against an agent's work. A person's rejection of a command is their word to run it again.
func (s *Set) CountRejection(t *Task) {
	switch author := s.Tx.Roster.Members[t.LastHolder]; {
	case t.Command != nil && s.Tx.Actor.Human():
		t.Attempts = 0
	case t.Command != nil || (author != nil && author.Kind == api.KindAgent):
		t.Attempts++
	}
}

// Counts reports a run whose end is held against its task. That includes one which a model
// has stopped, by whatever means, since the model could otherwise stop and start it for ever.
func (s *Set) Counts(r run.Run) bool {
	byModel := authority.Binds(s.Tx.Actor) || slices.ContainsFunc(s.pausers(r), func(by string) bool { return by != authority.ByLogin })
	return r.Counts() || (r.EndReason == api.EndStopped && byModel)
}

// pausers lists who, other than a person, has set the pauses that cover a run.
func (s *Set) pausers(r run.Run) []string {
	team := s.Tx.Roster
	all := []string{team.PausedBy, team.Projects[r.Project].PausedBy, team.Members[r.Member].PausedBy}
	return slices.DeleteFunc(all, func(by string) bool { return by == "" })
}

// holdInterrupted uses up the attempts of a command whose run a model's pause has stopped. Lifting that pause would otherwise run it again.
func (s *Set) holdInterrupted(t *Task, r run.Run) {
	if t.Command != nil && r.EndReason == api.EndStopped && len(s.pausers(r)) > 0 {
		t.Attempts = max(t.Attempts, s.Tx.Roster.Projects[t.Project].MaxAttempts)
	}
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
	if t.Command != nil && (last.How == api.EndCompleted || last.How == api.EndStopped) {
		return &ask.Question{Code: ask.Rerun, Options: []string{ask.Retry, ask.Cancel},
			Says: words.New("notice.rerun")}
	}
	q := &ask.Question{Code: ask.Attempts, Subject: string(last.How), Options: []string{ask.Retry, ask.Cancel}}
	attempts := strconv.Itoa(t.Attempts)
	q.Args = map[string]string{"end": string(last.How)}
	if last.How == api.EndReleased {
		// An agent that gives a task back says why, and another reason needs another answer.
		given := last.Reason.String()
		q.Subject += fmt.Sprintf(" %.8x", sha256.Sum256([]byte(strings.ReplaceAll(given, t.Key, ""))))
		q.Args["reason"] = call.Clip(given, 300)
	}
	q.Says, q.Args["attempts"] = words.Attempts(attempts, last.How, q.Args["reason"]), attempts
	return q
}
