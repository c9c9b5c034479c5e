package call

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/feed"
)

// errStale undoes a transaction that began under an outdated roster.
var errStale = errors.New("members or projects have changed")

// Roster is an unchanging copy of the board's settings, members and projects.
// Triggers change its version in the database, and each transaction compares
// that in its first round trip, so the copy is exact on every server.
type Roster struct {
	Paused    bool
	Responder string
	Members   map[string]*Member
	Projects  map[string]*Project

	version     string
	identities  map[string]*Member
	credentials sync.Map
}

// Member is a member of the roster. Its Online is not kept current.
type Member struct {
	api.Member
	BudgetHit    *Spent
	RestingUntil *time.Time
	Outages      int
}

// Project is a project of the roster.
type Project struct {
	api.Project
	BudgetHit *Spent
}

// Spent is what agents used in one day.
type Spent struct {
	Day     string  `json:"day"`
	Runs    int     `json:"runs"`
	CostUSD float64 `json:"cost_usd"`
}

// Exhausts reports whether this spending leaves nothing of budget for today.
func (s *Spent) Exhausts(budget *api.Budget, today string) bool {
	return s != nil && budget != nil && s.Day == today &&
		((budget.Runs != nil && s.Runs >= *budget.Runs) || (budget.CostUSD != nil && s.CostUSD >= *budget.CostUSD))
}

// Roster returns the cached roster, which outside a transaction may be a moment old.
func (p *Pipeline) Roster() *Roster { return p.roster.Load() }

// Linked returns the enabled member that has identity, or nil.
func (r *Roster) Linked(identity string) *Member { return r.identities[strings.ToLower(identity)] }

// Project finds a project that the actor sees, by its key in any letter case.
func (tx *Tx) Project(key string) (*Project, error) { return tx.Roster.Project(tx.Actor, key) }

// Project finds a project that actor sees, by its key in any letter case.
func (r *Roster) Project(actor Actor, key string) (*Project, error) {
	if project := r.Projects[strings.ToUpper(key)]; project != nil && actor.Sees(project.Key) {
		return project, nil
	}
	return nil, api.Errorf(api.CodeNotFound, "there is no project %.40q; project.list shows yours", key)
}

// ProjectFilter resolves an optional project key, and leaves an empty one empty.
func (tx *Tx) ProjectFilter(key string) (string, error) {
	if key == "" {
		return "", nil
	}
	project, err := tx.Project(key)
	if err != nil {
		return "", err
	}
	return project.Key, nil
}

// Member finds a member by its name in any letter case.
func (tx *Tx) Member(name string) (*Member, error) {
	if member := tx.Roster.Members[strings.ToLower(name)]; member != nil {
		return member, nil
	}
	return nil, api.Errorf(api.CodeNotFound, "there is no member %.40q; member.list shows the team", name)
}

// ReloadRoster makes tx.Roster show the transaction's own changes.
func (tx *Tx) ReloadRoster(ctx context.Context) (err error) {
	tx.Roster, err = readRoster(ctx, tx)
	return err
}

// reloadRoster replaces stale, unless another caller already has.
func (p *Pipeline) reloadRoster(ctx context.Context, stale *Roster) error {
	p.loading.Lock()
	defer p.loading.Unlock()
	if p.roster.Load() != stale {
		return nil
	}
	tx, err := p.DB.Begin(ctx, true)
	if err != nil {
		return err
	}
	defer tx.Close(ctx)
	roster, err := readRoster(ctx, tx)
	if err == nil {
		p.roster.Store(roster)
	}
	return err
}

func readRoster(ctx context.Context, db feed.Querier) (*Roster, error) {
	r := &Roster{Members: map[string]*Member{}, Projects: map[string]*Project{}, identities: map[string]*Member{}}
	err := eachRow(ctx, db, "select version, paused, responder from roster, board", func(row pgx.Row) error {
		return row.Scan(&r.version, &r.Paused, &r.Responder)
	})
	if err != nil {
		return nil, err
	}
	err = eachRow(ctx, db, `select name, kind, level, projects, capabilities, runner, commands, takes, online, paused,
		disabled, daily_budget, identities, budget_hit, resting_until, outages from members`, func(row pgx.Row) error {
		m := &Member{}
		err := row.Scan(&m.Name, &m.Kind, &m.Level, &m.Projects, &m.Capabilities, &m.Runner, &m.Commands, &m.Takes, &m.Online,
			&m.Paused, &m.Disabled, &m.DailyBudget, &m.Identities, &m.BudgetHit, &m.RestingUntil, &m.Outages)
		r.Members[m.Name] = m
		for _, identity := range m.Identities {
			if !m.Disabled {
				r.identities[strings.ToLower(identity)] = m
			}
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return r, eachRow(ctx, db, `select key, name, instructions, repo, policy, responder, paused, daily_budget, max_attempts,
		max_wakes, budget_hit from projects`, func(row pgx.Row) error {
		p := &Project{}
		err := row.Scan(&p.Key, &p.Name, &p.Instructions, &p.Repo, &p.Policy, &p.Responder, &p.Paused, &p.DailyBudget,
			&p.MaxAttempts, &p.MaxWakes, &p.BudgetHit)
		r.Projects[p.Key] = p
		return err
	})
}

func eachRow(ctx context.Context, db feed.Querier, sql string, scan func(pgx.Row) error) error {
	rows, err := db.Query(ctx, sql)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}
