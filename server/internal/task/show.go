package task

import (
	"slices"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/task/taskdb"
)

// Show returns the whole task.
func Show(tx *call.Tx, t *Task) api.Task {
	shown := Brief(tx, t)
	shown.Description, shown.Acceptance, shown.Result = new(t.Description), new(t.Acceptance), t.Result
	return shown
}

// Brief returns the task without its long texts, as lists and events carry it.
func Brief(tx *call.Tx, t *Task) api.Task {
	shown := card(&t.Task)
	addHolds(tx, &shown)
	return shown
}

func card(t *taskdb.Task) api.Task {
	return api.Task{
		Key: t.Key, Project: t.Project, Title: t.Title, Status: t.Status, Priority: t.Priority, Labels: t.Labels,
		Capabilities: t.Capabilities, Assignee: t.Assignee, Holder: t.Holder, Parent: t.Parent, DependsOn: t.DependsOn,
		NotBefore: t.NotBefore, Gated: t.Gated, Draft: t.Draft, Command: t.Command, Policy: t.Policy, Attempts: t.Attempts,
		WaitingFor: t.WaitingFor, Outcome: t.Outcome, Revision: t.Revision, MR: t.MR, Version: t.Version,
		LastHolder: t.LastHolder, CreatedBy: t.CreatedBy, CreatedAt: t.CreatedAt, UpdatedAt: t.UpdatedAt,
	}
}

// addHolds adds the waits that come from pauses and budgets. They are not
// stored, since one pause would then rewrite every task.
func addHolds(tx *call.Tx, t *api.Task) {
	var wait *api.Wait
	switch t.Status {
	case api.StatusTodo, api.StatusRejected:
		if wait = ProjectHold(tx, t.Project); wait == nil && t.Assignee != "" {
			wait = MemberHold(tx, t.Assignee)
		}
	case api.StatusInReview:
		if slices.ContainsFunc(t.WaitingFor, func(w api.Wait) bool { return w.Code == api.WaitCheck || w.Code == api.WaitAgentReview }) {
			wait = ProjectHold(tx, t.Project)
		}
	}
	if wait != nil {
		t.WaitingFor = append(slices.Clip(t.WaitingFor), *wait)
	}
}

// ProjectHold says why no run may start in a project, or in the team room, or returns nil.
func ProjectHold(tx *call.Tx, key string) *api.Wait {
	switch project := tx.Roster.Projects[key]; {
	case tx.Roster.Paused:
		return &api.Wait{Code: api.WaitPaused, Text: "Everything is paused."}
	case project == nil:
	case project.Paused:
		return &api.Wait{Code: api.WaitPaused, Text: "Project " + key + " is paused.", Subject: key}
	case project.BudgetHit != nil && project.BudgetHit.Exhausts(project.DailyBudget, tx.Today()):
		return &api.Wait{Code: api.WaitBudget, Text: "Project " + key + " has used today's budget.", Subject: key}
	}
	return nil
}

// MemberHold says why a member may start no run, or returns nil.
func MemberHold(tx *call.Tx, name string) *api.Wait {
	switch member := tx.Roster.Members[name]; {
	case member == nil:
	case member.Paused:
		return &api.Wait{Code: api.WaitPaused, Text: name + " is paused.", Subject: name}
	case member.BudgetHit != nil && member.BudgetHit.Exhausts(&member.DailyBudget, tx.Today()):
		return &api.Wait{Code: api.WaitBudget, Text: name + " has used today's budget.", Subject: name}
	case member.RestingUntil != nil && member.RestingUntil.After(tx.Now()):
		return timedWait(api.WaitBackoff, name+" waits out its provider's outage until ", *member.RestingUntil)
	}
	return nil
}

// ShowRun returns a run as the API has it.
func ShowRun(run Run) api.Run {
	shown := api.Run{
		ID: run.ID, Kind: run.Kind, Project: run.Project, Task: run.Task, Member: run.Member, State: api.RunLive,
		LeaseExpiresAt: run.LeaseExpiresAt, Git: run.Git, Revision: run.Revision, Check: run.CheckName,
		EndReason: run.EndReason, Reason: run.Reason, Activity: run.Activity, StartedAt: run.StartedAt, EndedAt: run.EndedAt,
		Usage: api.Usage{InputTokens: run.InputTokens, OutputTokens: run.OutputTokens, CostUSD: run.CostUSD},
	}
	if run.EndedAt != nil {
		shown.State = api.RunEnded
	}
	return shown
}
