package overview

import (
	"context"
	"maps"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/overview/overviewdb"
	"uix.su/teamboard/server/internal/roster"
	"uix.su/teamboard/server/internal/task"
)

// Pauses and budgets are in no task's row, and a task in the backlog opens no Ask. So these waits are found when they are read.

// demand is work that lacks only a run or a merge: a queue of ready tasks, or what a project's tasks in review want.
type demand = overviewdb.DemandListRow

// hold is a pause, a budget, a failed callback or a stopped agent that keeps a demand from being met.
type hold struct {
	demand
	wait api.Wait
}

// absence says which members start no run now. Those who are merely offline have no wait.
type absence map[string]*api.Wait

func absences(ctx context.Context, tx *call.Tx) (absence, error) {
	offline, err := overviewdb.New(tx).AgentListOffline(ctx)
	away := absence{}
	for _, agent := range offline {
		if away[agent.Name] = nil; agent.CutOff {
			away[agent.Name] = new(words.New("wait.callback", "member", agent.Name).Wait(api.Wait{Code: api.WaitCallback, Subject: agent.Name}))
		}
	}
	halted := absence{}
	for name := range tx.Roster.Members {
		if away[name] == nil && stopped(tx.Roster, name, away) {
			halted[name] = new(words.New("wait.stopped", "member", name).Wait(api.Wait{Code: api.WaitStopped, Subject: name}))
		}
	}
	maps.Copy(away, halted)
	for name := range tx.Roster.Members {
		if wait := tx.Roster.MemberHold(name, tx.Today(), tx.Now()); wait != nil {
			away[name] = wait
		}
	}
	return away, err
}

// stopped reports an agent that will not come back by itself. An offline reporter's word may be old, and of an online agent only its own counts.
func stopped(team *roster.Roster, name string, offline absence) bool {
	_, away := offline[name]
	for _, m := range team.Members {
		_, gone := offline[m.Name]
		reports := (away || m.Name == name) && !gone && !m.Disabled && slices.ContainsFunc(m.RunnerProblems, func(p api.RunnerProblem) bool { return p.Agent == name })
		if reports || (away && m.Name == name && m.NoToken) {
			return true
		}
	}
	return false
}

func holds(ctx context.Context, tx *call.Tx, projects []string) ([]hold, error) {
	away, err := absences(ctx, tx)
	if err != nil {
		return nil, err
	}
	return holdsGiven(ctx, tx, projects, away)
}

func holdsGiven(ctx context.Context, tx *call.Tx, projects []string, away absence) (found []hold, err error) {
	if !anythingHeld(tx, projects, away) {
		return nil, nil
	}
	demands, err := overviewdb.New(tx).DemandList(ctx, projects)
	for _, d := range demands {
		for _, wait := range holdsOn(tx, d, away) {
			found = append(found, hold{d, wait})
		}
	}
	return found, err
}

func anythingHeld(tx *call.Tx, projects []string, away absence) bool {
	for _, wait := range away {
		if wait != nil {
			return true
		}
	}
	return slices.ContainsFunc(projects, func(key string) bool { return tx.Roster.ProjectHold(key, tx.Today()) != nil })
}

// holdsOn returns the project's hold, or else those of the members who would do the work, if none of them is there to do it.
func holdsOn(tx *call.Tx, d demand, away absence) (waits []api.Wait) {
	project := tx.Roster.ProjectHold(d.Project, tx.Today())
	switch {
	case project != nil && (d.Purpose != "merge" || project.Code == api.WaitPaused):
		return []api.Wait{*project}
	case d.Purpose == "merge":
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(tx.Roster.Members)) {
		switch wait, absent := away[name]; {
		case !wouldDo(tx.Roster.Members[name], d):
		case !absent:
			return nil
		case wait != nil:
			waits = append(waits, *wait)
		}
	}
	return waits
}

func wouldDo(m *roster.Member, d demand) bool {
	route, kind := task.Route{Project: d.Project, Member: d.Member, Capabilities: d.Capabilities, Command: d.Command, Profile: d.Profile}, api.RunWork
	if name, check := strings.CutPrefix(d.Purpose, "check:"); check {
		route.Command, kind = name, api.RunCheck
	} else if d.Purpose == "review" {
		kind = api.RunReview
	}
	return route.Draws(m, kind) && !slices.Contains(d.Barred, m.Name)
}

// endedBy returns the level that it takes to end a hold, or "" if it ends by itself.
func endedBy(team *roster.Roster, wait api.Wait) api.Level {
	switch wait.Code {
	case api.WaitPaused:
		return api.LevelManager
	case api.WaitCallback, api.WaitStopped:
		return api.LevelOwner
	}
	var budget *api.Budget
	if project := team.Projects[wait.Subject]; project != nil {
		budget = project.DailyBudget
	} else if member := team.Members[wait.Subject]; member != nil {
		budget = &member.DailyBudget
	}
	if roster.AllowsNoRun(budget) {
		return api.LevelOwner
	}
	return ""
}

// heldForPerson lists one entry for each pause, budget of 0, failed callback and stopped agent that holds work up, and that the actor can end.
func heldForPerson(ctx context.Context, tx *call.Tx, projects []string, level api.Level) (entries []entry, err error) {
	found, err := holds(ctx, tx, projects)
	if err != nil || len(found) == 0 {
		return nil, err
	}
	// An agent whose login is broken has an Ask in the team room, which one project's inbox leaves out.
	var asked []string
	if slices.Contains(projects, "") {
		asked, err = overviewdb.New(tx).AskListLogins(ctx)
	}
	for _, h := range found {
		id, needed := string(h.wait.Code)+":"+h.wait.Subject, endedBy(tx.Roster, h.wait)
		if needed != "" && level.AtLeast(needed) && !slices.Contains(asked, h.wait.Subject) &&
			!slices.ContainsFunc(entries, func(e entry) bool { return e.ID == id }) {
			entries = append(entries, stuckEntry(id, h.Task, h.At, h.wait))
		}
	}
	return entries, err
}

// blockedByPerson lists the tasks that others wait for, and that are in the backlog or are the actor's own to do.
func blockedByPerson(ctx context.Context, tx *call.Tx, projects []string, level api.Level) (entries []entry, err error) {
	queues, err := queuesForPeople(ctx, tx, projects)
	if err != nil {
		return nil, err
	}
	rows, err := overviewdb.New(tx).BlockerList(ctx, overviewdb.BlockerListParams{
		Projects: projects, Manager: level.AtLeast(api.LevelManager), Member: tx.Actor.Name, Queues: queues})
	awaited := map[string]bool{}
	for _, row := range rows {
		awaited[row.Blocker] = awaited[row.Blocker] || row.Code == string(api.WaitDependency)
	}
	for _, row := range rows {
		if row.Code == string(api.WaitChildren) && awaited[row.Blocker] {
			continue // its sibling's wait names the same task
		}
		wait, waits, why := api.Wait{Code: api.WaitCode(row.Code), Task: row.Blocker, Subject: tx.Actor.Name}, "wait.blocker", words.New("wait.yours")
		if row.Parked {
			wait.Subject, why = string(api.StatusBacklog), words.New("wait.parked")
		}
		if row.Elsewhere {
			wait.Code, waits = api.WaitElsewhere, "wait.elsewhere"
		}
		wait = words.New(waits, "task", row.Blocker, "why", why).Wait(wait)
		entries = append(entries, stuckEntry(row.ID, row.Task, row.At, wait))
	}
	return entries, err
}

// queuesForPeople lists the queues whose capabilities the actor offers, and no agent that would take them does.
func queuesForPeople(ctx context.Context, tx *call.Tx, projects []string) (names []string, err error) {
	if len(tx.Actor.Capabilities) == 0 {
		return nil, nil
	}
	queues, err := overviewdb.New(tx).QueueListForCapabilities(ctx, tx.Actor.Capabilities, projects)
	members := slices.Collect(maps.Values(tx.Roster.Members))
	for _, q := range queues {
		if !slices.ContainsFunc(members, func(m *roster.Member) bool {
			return wouldDo(m, demand{Project: q.Project, Capabilities: q.Capabilities})
		}) {
			names = append(names, q.Name)
		}
	}
	return names, err
}
