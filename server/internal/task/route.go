package task

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
)

// route says who may take a task. Ready tasks with equal routes share a queue.
type route struct {
	project      string
	member       string
	capabilities []string
	command      string
}

func (t *Task) route() route { return routeOf(t.Project, t.Assignee, t.Capabilities, t.Command) }

func routeOf(project, member string, capabilities []string, command *api.Command) route {
	r := route{project: project, member: member, capabilities: capabilities}
	if command != nil {
		r.command = command.Name
	}
	return r
}

// readyRoute returns the route of a task that waits for nothing but a taker.
func readyRoute(t api.Task) (r route, ready bool) {
	r = routeOf(t.Project, t.Assignee, t.Capabilities, t.Command)
	for _, wait := range t.WaitingFor {
		if wait.Code != api.WaitReserved {
			return r, false
		}
		r.member = wait.Subject
	}
	return r, t.Status == api.StatusTodo || t.Status == api.StatusRejected
}

// enqueue puts a ready task in its queue.
func enqueue(tx *call.Tx, t *Task) {
	r, ready := readyRoute(card(&t.Task))
	if !ready {
		return
	}
	capabilities := append([]string{}, r.capabilities...)
	slices.Sort(capabilities)
	name := r.project + ":" + r.member
	if len(capabilities) > 0 || r.command != "" {
		needs, _ := json.Marshal(append([]string{r.command}, capabilities...)) // strings always encode
		name += fmt.Sprintf(":%x", sha256.Sum256(needs))[:33]
	}
	t.Queue = &name
	if t.stored.Queue == nil || *t.stored.Queue != name {
		tx.ExecAtCommit("insert into queues values ($1, $2, $3, $4, $5) on conflict do nothing", name, r.project, r.member, capabilities, r.command)
	}
}

// admits is the rule that the TaskTake query applies to queues.
func (r route) admits(m api.Member) bool {
	return CanWork(m, r.project) && (r.member == "" || r.member == m.Name) &&
		!slices.ContainsFunc(r.capabilities, func(c string) bool { return !slices.Contains(m.Capabilities, c) }) &&
		(r.command == "" || slices.Contains(commandsOf(m), r.command))
}

func (r route) routed() bool { return r.member != "" || len(r.capabilities) > 0 || r.command != "" }

// offered reports whether anybody could take such a task, online or not.
func (r route) offered(roster *call.Roster) bool {
	if r.member != "" {
		return r.admits(roster.Members[r.member].Member)
	}
	if len(r.capabilities) == 0 && r.command == "" {
		return true // an owner can
	}
	for _, member := range roster.Members {
		if r.admits(member.Member) {
			return true
		}
	}
	return false
}

func (r route) needs() string {
	needs := slices.Clone(r.capabilities)
	if r.command != "" {
		needs = append(needs, r.command)
	}
	return strings.Join(needs, ", ")
}

func (r route) lack() string {
	switch needs := r.needs(); {
	case needs == "":
		return r.member + " can no longer work in this project"
	case r.member != "":
		return r.member + " does not offer " + needs
	default:
		return "No member offers " + needs
	}
}

// CanWork reports whether a member may hold runs in a project.
func CanWork(m api.Member, project string) bool {
	return !m.Disabled && m.Kind != api.KindBridge && m.Level.AtLeast(api.LevelWorker) && call.Sees(m, project)
}

// commandsOf believes only a member that an owner marked as a runner.
func commandsOf(m api.Member) []string {
	if !m.Runner {
		return []string{}
	}
	return m.Commands
}
