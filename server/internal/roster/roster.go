// Package roster stores the board's settings, members and projects, and keeps a copy of them in each server.
package roster

import (
	"slices"
	"strings"
	"sync"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
)

// Roster is an unchanging copy of the board's settings, members and projects.
// Triggers change its version in the database, and each call compares that as
// it is admitted, so the copy is exact on every server.
type Roster struct {
	Version string
	Paused  bool
	// PausedBy, here and in members and projects, says who set the pause, unless a person did.
	PausedBy  string
	Responder string
	Members   map[string]*Member
	Projects  map[string]*Project

	identities  map[string]*Member
	credentials sync.Map
}

// Member is a member of the roster. Its Online is not kept current.
type Member struct {
	api.Member
	PausedBy     string
	BudgetHit    *Spent
	RestingUntil *time.Time
	Outages      int
	Breadth      Breadth
	// TakesStale says that its next take replaces Takes and Breadth, where any other adds to them.
	TakesStale bool
}

// Breadth is the widest choice of work that an agent has asked for. Each includes those before it, and the numbers are stored.
type Breadth int

// The breadths.
const (
	Unasked Breadth = iota
	CommandsOnly
	RoutedOnly
	AnyWork
)

// Project is a project of the roster.
type Project struct {
	api.Project
	PausedBy  string
	BudgetHit *Spent
}

// Spent is what agents used in one day. The database adds the costs, exactly.
type Spent struct {
	Day     string
	Runs    int
	CostUSD float64
}

// Exhausts reports whether this spending leaves nothing of budget for today.
func (s *Spent) Exhausts(budget *api.Budget, today string) bool {
	return s != nil && budget != nil && s.Day == today &&
		((budget.Runs != nil && s.Runs >= *budget.Runs) || (budget.CostUSD != nil && s.CostUSD >= *budget.CostUSD))
}

// Linked returns the enabled member that has identity, or nil.
func (r *Roster) Linked(identity string) *Member { return r.identities[strings.ToLower(identity)] }

// Project finds a project that member sees, by its key in any letter case.
func (r *Roster) Project(member api.Member, key string) (*Project, error) {
	if project := r.Projects[strings.ToUpper(key)]; project != nil && Sees(member, project.Key) {
		return project, nil
	}
	return nil, words.Refuse(api.CodeNotFound, "project.not_found", "project", key)
}

// Sees reports whether member has access to project. The team room has no project.
func Sees(member api.Member, project string) bool {
	return member.Projects == nil || project == "" || slices.Contains(member.Projects, project)
}

// CanWork reports whether a member may hold runs in a project.
func CanWork(m api.Member, project string) bool {
	return !m.Disabled && m.Kind != api.KindBridge && m.Level.AtLeast(api.LevelWorker) && Sees(m, project)
}

// Commands lists what a member offers to run. Only one that an owner marked as a runner is believed.
func Commands(m api.Member) []string {
	if !m.Runner {
		return []string{}
	}
	return m.Commands
}
