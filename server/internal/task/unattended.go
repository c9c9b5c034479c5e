package task

import (
	"context"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/roster"
	"uix.su/teamboard/server/internal/task/taskdb"
)

// Presence and live runs change too often to be stored with tasks. So why a ready task is not taken
// is found when it is read: once for each queue, and with at most one query for a whole page.

// namedAgents is how many agents a reason names.
const namedAgents = 5

// Attend sets Unattended on those of the shown tasks that are ready, and that no agent is about to take.
func Attend(ctx context.Context, tx *call.Tx, tasks []*api.Task) error {
	team, byQueue := attendance{tx: tx}, map[string]*api.Unattended{}
	for _, t := range tasks {
		route, ready := readyButForHold(tx, t)
		if !ready {
			continue
		}
		queue := route.queue()
		why, known := byQueue[queue]
		if !known {
			var err error
			if why, err = team.explain(ctx, route); err != nil {
				return err
			}
			byQueue[queue] = why
		}
		t.Unattended = why
	}
	return nil
}

// readyButForHold is ReadyRoute for a task whose last wait may be the pause or the budget that Set.show has added.
func readyButForHold(tx *call.Tx, t *api.Task) (Route, bool) {
	if n := len(t.WaitingFor); n > 0 {
		if hold := workHold(tx, t.Project, t.Assignee); hold != nil && *hold == t.WaitingFor[n-1] {
			stored := *t
			stored.WaitingFor = t.WaitingFor[:n-1]
			return ReadyRoute(&stored)
		}
	}
	return ReadyRoute(t)
}

// UnattendedQueues explains, by name, each queue that the actor sees and that has tasks which no agent is about to take.
func UnattendedQueues(ctx context.Context, tx *call.Tx) (map[string]*api.Unattended, error) {
	queues, err := taskdb.New(tx).QueueListFilled(ctx)
	if err != nil {
		return nil, err
	}
	team, found := attendance{tx: tx}, map[string]*api.Unattended{}
	for _, q := range queues {
		if !tx.Actor.Sees(q.Project) {
			continue
		}
		why, err := team.explain(ctx, Route{q.Project, q.Member, q.Capabilities, q.Command, q.Profile})
		if err != nil {
			return nil, err
		}
		if why != nil {
			found[q.Name] = why
		}
	}
	return found, nil
}

// standing is how near an agent is to taking a task, nearest first. The nearest agent gives the task its reason.
type standing int

const (
	free standing = iota
	busy
	resting
	overBudget
	paused
	offline
)

// attendance knows who is online and who is busy, once it has had to ask.
type attendance struct {
	tx      *call.Tx
	present map[string]standing
}

func (a *attendance) explain(ctx context.Context, r Route) (*api.Unattended, error) {
	agents, forPeople := r.takers(a.tx.Roster)
	if forPeople {
		return nil, nil
	}
	if hold := a.tx.Roster.ProjectHold(r.Project, a.tx.Today()); hold != nil {
		return &api.Unattended{Code: api.UnattendedCode(hold.Code), Text: hold.Text}, nil
	}
	if len(agents) == 0 {
		return &api.Unattended{Code: api.UnattendedOffline, Text: "No agent takes such work."}, nil
	}
	if err := a.load(ctx); err != nil {
		return nil, err
	}
	nearest, names := offline, []string{}
	for _, name := range agents {
		switch s := a.standing(name); {
		case s == free:
			return nil, nil
		case s < nearest:
			nearest, names = s, append(names[:0], name)
		case s == nearest:
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return a.word(nearest, names[:min(len(names), namedAgents)]), nil
}

// takers lists the agents that would come for such a task, or reports that it is meant for people.
func (r Route) takers(team *roster.Roster) (agents []string, forPeople bool) {
	if m := team.Members[r.Member]; m != nil {
		return []string{m.Name}, m.Kind != api.KindAgent
	}
	for _, m := range team.Members {
		if r.Draws(m, api.RunWork) {
			agents = append(agents, m.Name)
		} else if m.Kind == api.KindHuman && r.Routed() && r.Admits(m.Member) {
			forPeople = true
		}
	}
	return agents, forPeople && len(agents) == 0
}

func (a *attendance) load(ctx context.Context) error {
	if a.present != nil {
		return nil
	}
	now, err := taskdb.New(a.tx).AgentListPresent(ctx)
	a.present = make(map[string]standing, len(now.Online))
	for _, name := range now.Online {
		a.present[name] = free
	}
	// The tracker does not know how many slots an agent has. One with a slot to spare takes the task before anybody reads this.
	for _, name := range now.Busy {
		if _, online := a.present[name]; online {
			a.present[name] = busy
		}
	}
	return err
}

func (a *attendance) standing(name string) standing {
	present, online := a.present[name]
	switch hold := a.tx.Roster.MemberHold(name, a.tx.Today(), a.tx.Now()); {
	case hold != nil && hold.Code == api.WaitPaused:
		return paused
	case hold != nil && hold.Code == api.WaitBudget:
		return overBudget
	case !online:
		return offline
	case hold != nil:
		return resting
	}
	return present
}

func (a *attendance) word(s standing, names []string) *api.Unattended {
	if s == resting {
		team := a.tx.Roster
		first := slices.MinFunc(names, func(x, y string) int { return team.Members[x].RestingUntil.Compare(*team.Members[y].RestingUntil) })
		return &api.Unattended{Code: api.UnattendedOffline, Agents: []string{first}, Until: team.Members[first].RestingUntil,
			Text: team.MemberHold(first, a.tx.Today(), a.tx.Now()).Text}
	}
	code, state, verb := api.UnattendedOffline, "offline", " is "
	switch s {
	case busy:
		code, state = api.UnattendedBusy, "busy with other work"
	case overBudget:
		code, state = api.UnattendedBudget, "out of budget for today"
	case paused:
		code, state = api.UnattendedPaused, "paused"
	}
	if len(names) > 1 {
		verb = " are "
	}
	return &api.Unattended{Code: code, Agents: names, Text: strings.Join(names, ", ") + verb + state + "."}
}
