package task

import (
	"math"
	"slices"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/call"
)

// briefInherited is how many of its ancestors' dependencies a brief task names. An epic's children would otherwise each repeat all of them.
const briefInherited = 10

// Show returns a task that was loaded whole.
func (s *Set) Show(t *Task) api.Task { return t.withTexts(s.show(&t.State, math.MaxInt)) }

// ShowNew is Show for one of the many tasks that a call has made. It names as few inherited waits as Brief.
func (s *Set) ShowNew(t *Task) api.Task { return t.withTexts(s.Brief(t)) }

// Brief returns the task as events carry it: without its long texts.
func (s *Set) Brief(t *Task) api.Task { return s.show(&t.State, briefInherited) }

func (t *Task) withTexts(shown api.Task) api.Task {
	shown.Description, shown.Acceptance, shown.Result = new(t.Description), new(t.Acceptance), t.Result
	return shown
}

// card is what the task itself stores, but for its waits.
func (t *State) card() api.Task {
	return api.Task{
		Key: t.Key, Project: t.Project, Title: t.Title, Status: t.status, Priority: t.Priority, Labels: orEmpty(t.Labels),
		Capabilities: orEmpty(t.Capabilities), Assignee: t.Assignee, Holder: t.Holder, Parent: t.Parent, DependsOn: t.DependsOn(),
		NotBefore: t.NotBefore, Gated: t.Gated, Draft: t.Draft, Command: t.Command, Policy: t.Override.Shown(), Attempts: t.Attempts,
		Outcome: t.Outcome, Revision: t.Revision, MR: t.MR.Shown(), Version: t.Version,
		Feature: t.Feature, Reverts: t.Reverts, RevertedBy: t.RevertedBy,
		Profile: t.Profile, LastHolder: t.LastHolder, CreatedBy: t.CreatedBy, CreatedAt: t.CreatedAt, UpdatedAt: t.UpdatedAt,
	}
}

// show adds the waits that are not stored, since one change would then rewrite many tasks: what it inherits, and pauses and budgets.
func (s *Set) show(t *State, mostInherited int) api.Task {
	shown := t.card()
	shown.WaitingFor = append([]api.Wait{}, t.waits...)
	if t.held {
		shown.WaitingFor = distinct(append(s.inheritedWaits(t, mostInherited), t.waits...))
	}
	if hold := s.hold(t); hold != nil {
		shown.WaitingFor = append(shown.WaitingFor, *hold)
	}
	return shown
}

func (s *Set) inheritedWaits(t *State, most int) (waits []api.Wait) {
	for _, ancestor := range s.ancestors(t) {
		if ancestor.holdsPlan() {
			waits = append(waits, words.New("wait.plan", "task", ancestor.Key).Wait(api.Wait{Code: api.WaitPlan, Task: ancestor.Key}))
		}
		before := len(waits)
		waits = s.dependencyWaits(ancestor, waits, most)
		most -= len(waits) - before
	}
	return waits
}

func distinct(waits []api.Wait) []api.Wait {
	seen := make(map[api.Wait]bool, len(waits))
	return slices.DeleteFunc(waits, func(wait api.Wait) (repeated bool) {
		repeated, seen[wait] = seen[wait], true
		return repeated
	})
}

// hold returns the pause or the budget that keeps a run from starting on the task, or nil.
func (s *Set) hold(t *State) *api.Wait {
	switch {
	case t.takeable():
		return workHold(s.Tx, t.Project, t.Assignee)
	case t.status == inReview && slices.ContainsFunc(t.waits, func(w api.Wait) bool { return w.Code == api.WaitCheck || w.Code == api.WaitAgentReview }):
		return s.Tx.Roster.ProjectHold(t.Project, s.Tx.Today())
	}
	return nil
}

func workHold(tx *call.Tx, project, assignee string) *api.Wait {
	if wait := tx.Roster.ProjectHold(project, tx.Today()); wait != nil {
		return wait
	}
	return tx.Roster.MemberHold(assignee, tx.Today(), tx.Now())
}
