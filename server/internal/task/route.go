package task

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/ask"
	"uix.su/teamboard/server/internal/roster"
	"uix.su/teamboard/server/internal/task/taskdb"
)

// Route says who may take a task. Ready tasks with equal routes share a queue.
type Route struct {
	Project      string
	Member       string
	Capabilities []string
	Command      string
	// Profile binds only agents. It does not make a task Routed, or an architect would take a coder's work.
	Profile string
}

func (t *State) route() Route {
	return routeOf(t.Project, t.Assignee, t.Profile, t.Capabilities, t.Command)
}

func routeOf(project, member, profile string, capabilities []string, command *api.Command) Route {
	r := Route{Project: project, Member: member, Capabilities: capabilities, Profile: profile}
	if command != nil {
		r.Command, r.Profile = command.Name, "" // no model runs it
	}
	return r
}

// ReadyRoute returns the route of a task, as an event shows it, that waits for nothing but a taker.
func ReadyRoute(t *api.Task) (r Route, ready bool) {
	r, ready = routeOf(t.Project, t.Assignee, t.Profile, t.Capabilities, t.Command).despite(t.WaitingFor)
	return r, ready && (t.Status == todo || t.Status == rejected)
}

func (t *State) readyRoute() (r Route, ready bool) {
	r, ready = t.route().despite(t.waits)
	return r, ready && t.takeable() && !t.held
}

// despite narrows the route to the member for whom the task is reserved, which is the one wait that leaves it ready.
func (r Route) despite(waits []api.Wait) (_ Route, ready bool) {
	for _, wait := range waits {
		if wait.Code != api.WaitReserved {
			return r, false
		}
		r.Member = wait.Subject
	}
	return r, true
}

// ReadyQueue names the queue of a ready task, and is empty for any other.
func (t *State) ReadyQueue() string {
	r, ready := t.readyRoute()
	if !ready {
		return ""
	}
	return r.queue()
}

func (r Route) queue() string {
	name := r.Project + ":" + r.Member
	if len(r.Capabilities) > 0 || r.Command != "" {
		needs, _ := json.Marshal(append([]string{r.Command}, slices.Sorted(slices.Values(r.Capabilities))...)) // strings always encode
		name += fmt.Sprintf(":%x", sha256.Sum256(needs))[:33]
	}
	if r.Profile != "" {
		name += "/" + r.Profile
	}
	return name
}

// Admits is the rule that Next applies to queues.
func (r Route) Admits(m api.Member) bool {
	return roster.CanWork(m, r.Project) && (r.Member == "" || r.Member == m.Name) &&
		!slices.ContainsFunc(r.Capabilities, func(c string) bool { return !slices.Contains(m.Capabilities, c) }) &&
		(r.Command == "" || slices.Contains(roster.Commands(m), r.Command)) &&
		(r.Profile == "" || m.Kind == api.KindHuman || slices.Contains(m.Profiles, r.Profile))
}

// Draws reports a member who would come for such a run by itself. That leaves out
// people who merely could, and agents that ask for other runs.
func (r Route) Draws(m *roster.Member, kind api.RunKind) bool {
	return (r.Member != "" || r.askedForBy(m, kind)) && r.Admits(m.Member)
}

func (r Route) askedForBy(m *roster.Member, kind api.RunKind) bool {
	narrower := (m.Breadth == roster.RoutedOnly && !r.Routed()) || (m.Breadth == roster.CommandsOnly && r.Command == "")
	return m.Kind == api.KindAgent && (len(m.Takes) == 0 || slices.Contains(m.Takes, kind)) && (kind != api.RunWork || !narrower)
}

// Routed reports a task that is not for just anybody.
func (r Route) Routed() bool { return r.Member != "" || len(r.Capabilities) > 0 || r.Command != "" }

// offered reports whether anybody could take such a task, online or not.
func (r Route) offered(team *roster.Roster) bool {
	if r.Member != "" {
		return r.Admits(team.Members[r.Member].Member)
	}
	if !r.Routed() && r.Profile == "" {
		return true // an owner can
	}
	for _, member := range team.Members {
		if r.Admits(member.Member) && (r.Profile == "" || r.drawsAgent(member)) {
			return true
		}
	}
	return false
}

// drawsAgent reports an agent that would come for such a task by itself.
// A profile asks for a model, so it does not help that a person could take the task.
func (r Route) drawsAgent(m *roster.Member) bool {
	switch m.Breadth {
	case roster.CommandsOnly:
		return false
	case roster.RoutedOnly:
		return r.Routed()
	case roster.Unasked:
		return m.Kind == api.KindAgent && !slices.Contains(m.Takes, api.RunReview)
	}
	return true
}

func (r Route) needs() string {
	needs := slices.Clone(r.Capabilities)
	if r.Command != "" {
		needs = append(needs, r.Command)
	}
	if r.Profile != "" {
		needs = append(needs, "profile:"+r.Profile)
	}
	return strings.Join(needs, ", ")
}

func (r Route) lack() words.Phrase {
	switch needs := r.needs(); {
	case needs == "":
		return words.New("wait.member_gone", "member", r.Member)
	case r.Member != "":
		return words.New("wait.member_lacks", "member", r.Member, "needs", needs)
	default:
		return words.New("wait.nobody_offers", "needs", needs)
	}
}

// missing returns the least part of an unoffered route that is itself not
// offered. That is the cause, which tasks of many different routes may share.
func (r Route) missing(team *roster.Roster) Route {
	if assignee := (Route{Project: r.Project, Member: r.Member}); !assignee.offered(team) {
		return assignee
	}
	for _, member := range []string{"", r.Member} {
		part := Route{Project: r.Project, Member: member}
		for _, capability := range slices.Sorted(slices.Values(r.Capabilities)) {
			if !(Route{Project: r.Project, Member: member, Capabilities: []string{capability}}).offered(team) {
				part.Capabilities = append(part.Capabilities, capability)
			}
		}
		if !(Route{Project: r.Project, Member: member, Command: r.Command}).offered(team) {
			part.Command = r.Command
		}
		if !(Route{Project: r.Project, Member: member, Profile: r.Profile}).offered(team) &&
			!(Route{Project: r.Project, Member: r.Member, Profile: r.Profile}).offered(team) {
			part.Profile = r.Profile
		}
		if part.needs() != "" {
			return part
		}
	}
	r.Capabilities = slices.Sorted(slices.Values(r.Capabilities))
	return r // each is offered, but by different members
}

func (r Route) question(team *roster.Roster) *ask.Question {
	missing := r.missing(team)
	return &ask.Question{
		Code: ask.NoCapability, Subject: missing.Member + " " + missing.needs(),
		Says: words.New("notice.no_capability", "lack", missing.lack(), "needs", missing.needs(), "assignee", missing.Member), Options: []string{ask.Cancel},
	}
}

// TouchForTeam touches the tasks whose waits may follow from a change to members or projects:
// those in review, those that have lost their last possible taker, and those whose reason to be stuck may be gone.
func (s *Set) TouchForTeam(ctx context.Context) error {
	db, team := taskdb.New(s.Tx), s.Tx.Roster
	stuck, err := db.TaskListStuck(ctx)
	if err != nil {
		return err
	}
	var keys, unserved []string
	for _, group := range stuck {
		route := Route{group.Project, group.Assignee, group.Capabilities, group.Command, ""}
		if route.Command == "" {
			route.Profile = group.Profile
		}
		if route.offered(team) || route.question(team).Cause() != group.Cause {
			keys = append(keys, group.Keys...)
		}
	}
	queues, err := db.QueueListFilled(ctx)
	if err != nil {
		return err
	}
	for _, q := range queues {
		if !(Route{q.Project, q.Member, q.Capabilities, q.Command, q.Profile}).offered(team) {
			unserved = append(unserved, q.Name)
		}
	}
	tasks, err := s.load(ctx, brief, "t.status = 'in_review' or t.key = any($1) or t.queue = any($2) order by t.id", keys, unserved)
	s.Touch(tasks...)
	return err
}
