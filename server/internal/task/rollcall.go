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

// namedAgents is how many agents a reason names.
const namedAgents = 5

// standing is how near an agent is to taking a task, nearest first. The nearest agent gives the task its reason.
type standing int

const (
	free standing = iota
	busy
	resting
	overBudget
	paused
	stopped
	offline
)

// rollCall finds reasons for one read. It asks who is online and who is busy only when it has to.
type rollCall struct {
	tx      *call.Tx
	known   *reasons
	present map[string]standing
}

// reason is nil if somebody is about to take such a task. It is shared, and must not be changed.
func (c *rollCall) reason(ctx context.Context, r Route) (*api.Unattended, error) {
	queue := r.queue()
	if why, found := c.known.byQueue.Load(queue); found {
		return why.(*api.Unattended), nil
	}
	why, err := c.explain(ctx, r)
	if err == nil {
		c.known.byQueue.Store(queue, why)
	}
	return why, err
}

func (c *rollCall) explain(ctx context.Context, r Route) (*api.Unattended, error) {
	agents, forPeople := r.takers(c.tx.Roster)
	if forPeople {
		return nil, nil
	}
	if hold := c.tx.Roster.ProjectHold(r.Project, c.tx.Today()); hold != nil {
		if hold.Code == api.WaitArchived {
			hold.Code = api.WaitPaused // a client knows no other code for work that a person has stopped
		}
		return &api.Unattended{Code: api.UnattendedCode(hold.Code), Text: hold.Text}, nil
	}
	if len(agents) == 0 {
		return &api.Unattended{Code: api.UnattendedOffline, Text: "No agent takes such work."}, nil
	}
	if err := c.load(ctx); err != nil {
		return nil, err
	}
	nearest, names := offline, []string{}
	for _, name := range agents {
		switch s := c.standing(name); {
		case s == free:
			return nil, nil
		case s < nearest:
			nearest, names = s, append(names[:0], name)
		case s == nearest:
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return c.word(nearest, names[:min(len(names), namedAgents)]), nil
}

// takers lists the agents that would come for such a task, or reports that it is meant for people.
func (r Route) takers(team *roster.Roster) (agents []string, forPeople bool) {
	if m := team.Members[r.Member]; m != nil {
		if r.askedForBy(m, api.RunWork) {
			agents = []string{m.Name}
		}
		return agents, m.Kind != api.KindAgent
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

func (c *rollCall) load(ctx context.Context) error {
	if c.present != nil {
		return nil
	}
	now, err := taskdb.New(c.tx).AgentListPresent(ctx)
	c.present = make(map[string]standing, len(now.Online))
	for _, name := range now.Online {
		c.present[name] = free
	}
	// The tracker does not know how many slots an agent has. One with a slot to spare takes the task before anybody reads this.
	for _, name := range now.Busy {
		if _, online := c.present[name]; online {
			c.present[name] = busy
		}
	}
	return err
}

func (c *rollCall) standing(name string) standing {
	present, online := c.present[name]
	switch hold := c.tx.Roster.MemberHold(name, c.tx.Today(), c.tx.Now()); {
	case hold != nil && hold.Code == api.WaitPaused:
		return paused
	case hold != nil && hold.Code == api.WaitBudget:
		return overBudget
	case !online:
		return offline
	case slices.ContainsFunc(c.tx.Roster.Members[name].RunnerProblems, func(p api.RunnerProblem) bool { return p.Agent == name }):
		return stopped
	case hold != nil:
		return resting
	}
	return present
}

func (c *rollCall) word(s standing, names []string) *api.Unattended {
	if s == resting {
		team := c.tx.Roster
		first := slices.MinFunc(names, func(x, y string) int { return team.Members[x].RestingUntil.Compare(*team.Members[y].RestingUntil) })
		return &api.Unattended{Code: api.UnattendedOffline, Agents: []string{first}, Until: team.Members[first].RestingUntil,
			Text: team.MemberHold(first, c.tx.Today(), c.tx.Now()).Text}
	}
	code, state, verb := api.UnattendedOffline, "offline", " is "
	switch s {
	case busy:
		code, state = api.UnattendedBusy, "busy with other work"
	case overBudget:
		code, state = api.UnattendedBudget, "out of budget for today"
	case paused:
		code, state = api.UnattendedPaused, "paused"
	case stopped:
		state = "stopped, and the Team page says why"
	}
	if len(names) > 1 {
		verb = " are "
	}
	return &api.Unattended{Code: code, Agents: names, Stopped: s == stopped, Text: strings.Join(names, ", ") + verb + state + "."}
}
