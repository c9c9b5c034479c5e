package task

import (
	"context"
	"slices"
	"strconv"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/ask"
)

// deriveWaits lists why a task that nobody holds cannot be taken, and what to ask if only a person can change that.
func (s *Set) deriveWaits(t *Task, family family) {
	for _, ancestor := range s.ancestors(&t.State) {
		t.held = t.held || ancestor.holdsPlan() || s.awaitsDependency(ancestor)
	}
	t.waits = s.dependencyWaits(t, nil, len(t.Dependencies))
	// Children under a closed gate are its plan, which has to be submitted first.
	if family.awaited > 0 && !t.holdsPlan() {
		count := strconv.Itoa(family.awaited)
		t.Wait(words.New("wait.children", "count", count).Wait(api.Wait{Code: api.WaitChildren, Task: family.first, Subject: count}))
	}
	if feature := s.landingAwaited(t); feature != nil {
		t.Wait(words.New("wait.landing", "task", feature.Key).Wait(api.Wait{Code: api.WaitDependency, Task: feature.Key, Subject: "landing"}))
	}
	s.WaitUntil(t, t.NotBefore, api.WaitNotBefore, "wait.not_before")
	if !t.takeable() {
		return
	}
	s.WaitUntil(t, t.BackoffUntil, api.WaitBackoff, "wait.backoff")
	if s.reserved(t) {
		t.Wait(words.New("wait.reserved", "member", t.LastHolder).Wait(api.Wait{Code: api.WaitReserved, Subject: t.LastHolder}))
		t.wakeBy(*t.ReservedUntil)
	}
	t.Ask(s.cancelledDependency(t))
	t.Ask(s.archivedDependency(t))
	if route := t.route(); !route.offered(s.Tx.Roster) {
		t.Wait(words.New("wait.capability", "lack", route.lack()).Wait(api.Wait{Code: api.WaitCapability, Subject: route.needs()}))
		t.Ask(route.question(s.Tx.Roster))
	}
}

func (s *Set) awaitsDependency(t *Task) bool {
	return slices.ContainsFunc(t.Dependencies, func(d Dependency) bool { return s.statusOf(d) != done })
}

// dependencyWaits adds to waits one for each of the first few of owner's dependencies that are not done.
func (s *Set) dependencyWaits(owner *Task, waits []api.Wait, most int) []api.Wait {
	for _, d := range owner.Dependencies {
		switch status := s.statusOf(d); {
		case status == done:
			continue
		case most == 0:
			return waits
		case status == cancelled:
			waits = append(waits, words.New("wait.cancelled", "task", d.Key).Wait(api.Wait{Code: api.WaitDependency, Task: d.Key, Subject: string(status)}))
		default:
			waits = append(waits, words.Dependency(d.Key))
		}
		most--
	}
	return waits
}

// lineage is a task's ancestors, the root first, and then the task.
func (s *Set) lineage(t *Task) []*Task { return append(s.ancestors(&t.State), t) }

// loadCancelledDependencies lets cancellation find the cause of each.
func (s *Set) loadCancelledDependencies(ctx context.Context, tasks []*Task) error {
	var keys []string
	owners := map[*Task]bool{}
	for _, t := range tasks {
		for _, owner := range s.lineage(t) {
			for i := 0; !owners[owner] && i < len(owner.Dependencies); i++ {
				if d := owner.Dependencies[i]; s.statusOf(d) == cancelled {
					keys = append(keys, d.Key)
				}
			}
			owners[owner] = true
		}
	}
	_, err := s.Load(ctx, keys)
	return err
}

// cancellation names the topmost task that was cancelled together with a cancelled one.
func (s *Set) cancellation(key string) string {
	lineage := s.lineage(s.byKey[key])
	return lineage[slices.IndexFunc(lineage, func(t *Task) bool { return t.status == cancelled })].Key
}

func (s *Set) cancelledDependency(t *Task) *ask.Question {
	for _, owner := range s.lineage(t) {
		if owner != t && owner.takeable() {
			continue // it asks for everything under it
		}
		for _, d := range owner.Dependencies {
			if s.statusOf(d) == cancelled {
				cause := s.cancellation(d.Key)
				return &ask.Question{
					Code: ask.DependencyCancelled, Subject: cause, Options: []string{ask.Continue, ask.Cancel},
					Says: words.New("notice.dependency_cancelled", "dependency", d.Key, "cancelled", cause),
				}
			}
		}
	}
	return nil
}

// Ask keeps the first of a task's questions; the others come up when it is settled.
func (t *Task) Ask(question *ask.Question) {
	if t.question == nil {
		t.question = question
	}
}

// Wait adds a reason for waiting, once.
func (t *Task) Wait(wait api.Wait) {
	if !slices.Contains(t.waits, wait) {
		t.waits = append(t.waits, wait)
	}
}

// WaitUntil adds a wait that the sweeper ends, if its moment is still to come. The wording takes the time.
func (s *Set) WaitUntil(t *Task, until *time.Time, code api.WaitCode, key string) bool {
	if until == nil || !until.After(s.Tx.Now()) {
		return false
	}
	moment := until.UTC().Format(time.RFC3339)
	t.Wait(words.New(key, "time", moment).Wait(api.Wait{Code: code, Subject: moment}))
	t.wakeBy(*until)
	return true
}

func (t *Task) wakeBy(moment time.Time) {
	if t.wakeAt == nil || moment.Before(*t.wakeAt) {
		t.wakeAt = &moment
	}
}

// Overdue reports a wait whose time is up, and which the sweeper has yet to end.
func (s *Set) Overdue(t *Task) bool { return t.wakeAt != nil && !t.wakeAt.After(s.Tx.Now()) }

// AwaitsPlan reports a task under a plan that no person has approved.
func (s *Set) AwaitsPlan(t *Task) bool {
	return slices.ContainsFunc(s.ancestors(&t.State), (*Task).holdsPlan)
}

func (s *Set) reserved(t *Task) bool {
	return t.ReservedUntil != nil && t.ReservedUntil.After(s.Tx.Now()) && t.Assignee == ""
}

// Reserve keeps a task that comes back for its last holder, who has the context.
func (s *Set) Reserve(t *Task) {
	if reserve := s.Tx.Pipeline.Settings.Reserve; reserve > 0 && t.LastHolder != "" {
		t.ReservedUntil = new(s.Tx.Now().Add(reserve))
	}
}
