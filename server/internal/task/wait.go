package task

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/ask"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/task/taskdb"
)

// The codes of the questions that this package asks.
const (
	askDependency = "dependency_cancelled"
	askCapability = "no_capability"
	askAttempts   = "attempts"
	askLogin      = "login"
	// answerContinue drops a cancelled dependency.
	answerContinue = "continue"
)

// maxStuckArgs keeps a task's Stuck within what an index entry can hold.
const maxStuckArgs = 1000

// addWaits lists why a task that nobody holds cannot be taken. It returns a
// question if one of the waits needs a person.
func addWaits(ctx context.Context, tx *call.Tx, t *Task, children []taskdb.TaskListChildrenRow) (*ask.Question, error) {
	question, err := addGraphWaits(ctx, tx, t)
	if err != nil {
		return nil, err
	}
	open := slices.DeleteFunc(children, func(c taskdb.TaskListChildrenRow) bool { return c.Draft || c.Status.Closed() })
	// Children under a closed gate are its plan, which has to be submitted first.
	if len(open) > 0 && !t.holdsPlan() {
		count := strconv.Itoa(len(open))
		t.Wait(api.Wait{Code: api.WaitChildren, Text: "Waits for its children: " + count + " open.", Task: open[0].Key, Subject: count})
	}
	t.WaitUntil(tx, t.NotBefore, api.WaitNotBefore, "Does not start before ")
	if !t.takeable() {
		return nil, nil
	}
	t.WaitUntil(tx, t.BackoffUntil, api.WaitBackoff, "Backs off after a failure until ")
	if t.reserved(tx) {
		t.Wait(api.Wait{Code: api.WaitReserved, Text: "Reserved for " + t.LastHolder + ", who has the context.", Subject: t.LastHolder})
		t.wakeBy(*t.ReservedUntil)
	}
	if route := t.route(); !route.offered(tx.Roster) {
		t.Wait(api.Wait{Code: api.WaitCapability, Text: route.lack() + ".", Subject: route.needs()})
		if question == nil {
			question = &ask.Question{
				Code: askCapability, Args: map[string]string{"needs": route.needs(), "assignee": t.Assignee}, Options: []string{ask.Cancel},
				Text: fmt.Sprintf("%s cannot start. %s. Add or change a member, or edit the task.", t.Key, route.lack()),
			}
		}
	}
	// An expiry is not held against a task while its holder may yet resume.
	if limit := tx.Roster.Projects[t.Project].MaxAttempts; t.Attempts >= limit && (!t.Lapsed || !t.reserved(tx)) {
		question = &ask.Question{
			Code: askAttempts, Args: map[string]string{"attempts": strconv.Itoa(t.Attempts)}, Options: []string{ask.Retry, ask.Cancel},
			Text: fmt.Sprintf("%s has used its %d attempts. Any answer starts the count again, and the next run reads it.", t.Key, t.Attempts),
		}
	}
	return question, nil
}

// addGraphWaits adds the gates above t, and its own and its ancestors' dependencies.
func addGraphWaits(ctx context.Context, tx *call.Tx, t *Task) (question *ask.Question, err error) {
	ancestors, err := LoadAll(ctx, tx, t.Ancestors)
	if err != nil {
		return nil, err
	}
	for _, owner := range append(ancestors, t) {
		if owner != t && owner.holdsPlan() {
			t.Wait(api.Wait{Code: api.WaitPlan, Text: "Waits for a person to approve the plan of " + owner.Key + ".", Task: owner.Key})
		}
		dependencies, err := LoadAll(ctx, tx, owner.DependsOn)
		if err != nil {
			return nil, err
		}
		for _, d := range dependencies {
			switch d.Status {
			case api.StatusDone:
			case api.StatusCancelled:
				t.Wait(api.Wait{Code: api.WaitDependency, Text: "Waits for " + d.Key + ", which was cancelled.", Task: d.Key, Subject: string(d.Status)})
				if question == nil && (owner == t || !owner.takeable()) { // else the ancestor asks
					question = &ask.Question{
						Code: askDependency, Args: map[string]string{"dependency": d.Key}, Options: []string{answerContinue, ask.Cancel},
						Text: fmt.Sprintf("%s depends on %s, which was cancelled. Continue without it, or cancel %[1]s too?", t.Key, d.Key),
					}
				}
			default:
				t.Wait(api.Wait{Code: api.WaitDependency, Text: "Waits for " + d.Key + " to be done.", Task: d.Key})
			}
		}
	}
	return question, nil
}

// askIfStuck keeps one Ask open for as long as its reason lasts. An answered one is not asked again.
func askIfStuck(ctx context.Context, tx *call.Tx, t *Task, question *ask.Question) error {
	reason := ""
	if question != nil {
		args := fmt.Sprint(question.Args)
		if len(args) > maxStuckArgs {
			args = fmt.Sprintf("%x", sha256.Sum256([]byte(args)))
		}
		reason = question.Code + " " + args
	}
	if reason == t.Stuck {
		return nil
	}
	code, _, _ := strings.Cut(t.Stuck, " ")
	t.Stuck = reason
	if code != "" {
		if err := ask.Expire(ctx, tx, t.Key, func(a api.Ask) bool { return a.Code == code }); err != nil {
			return err
		}
	}
	if question == nil {
		return nil
	}
	question.Project, question.Task = t.Project, t.Key
	_, err := ask.Open(ctx, tx, *question)
	return err
}

func addAskWaits(ctx context.Context, tx *call.Tx, t *Task) error {
	asks, err := ask.Blocking(ctx, tx, t.Key)
	for _, a := range asks {
		t.Wait(api.Wait{Code: api.WaitAsk, Text: "Waits for a person's answer: " + call.Clip(a.Text, 200), Subject: a.ID})
		// A permission request holds up only the run that made it.
		if a.Kind == api.AskQuestion {
			t.Wants = []string{}
		}
	}
	return err
}

// Wait adds a reason for waiting, once.
func (t *Task) Wait(wait api.Wait) {
	if !slices.Contains(t.WaitingFor, wait) {
		t.WaitingFor = append(t.WaitingFor, wait)
	}
}

// WaitUntil adds a wait that the sweeper ends, if its moment is still to come.
func (t *Task) WaitUntil(tx *call.Tx, until *time.Time, code api.WaitCode, text string) bool {
	if until == nil || !until.After(tx.Now()) {
		return false
	}
	t.Wait(*timedWait(code, text, *until))
	t.wakeBy(*until)
	return true
}

func timedWait(code api.WaitCode, text string, until time.Time) *api.Wait {
	moment := until.UTC().Format(time.RFC3339)
	return &api.Wait{Code: code, Text: text + moment + ".", Subject: moment}
}

func (t *Task) wakeBy(moment time.Time) {
	if t.WakeAt == nil || moment.Before(*t.WakeAt) {
		t.WakeAt = &moment
	}
}

func (t *Task) reserved(tx *call.Tx) bool {
	return t.ReservedUntil != nil && t.ReservedUntil.After(tx.Now()) && t.Assignee == ""
}

// Reserve keeps a task that comes back for its last holder, who has the context.
func (t *Task) Reserve(tx *call.Tx) {
	if reserve := tx.Pipeline.Settings.Reserve; reserve > 0 && t.LastHolder != "" {
		t.ReservedUntil = new(tx.Now().Add(reserve))
	}
}
