package roster

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/store"
)

// Cache is one server's copy of the roster.
type Cache struct {
	db      *store.DB
	current atomic.Pointer[Roster]
	loading sync.Mutex
}

// NewCache reads the roster.
func NewCache(ctx context.Context, db *store.DB) (*Cache, error) {
	c := &Cache{db: db}
	return c, c.Replace(ctx, nil)
}

// Get returns the copy, which outside a transaction may be a moment old.
func (c *Cache) Get() *Roster { return c.current.Load() }

// Replace reads the roster again, unless another caller has already replaced stale.
func (c *Cache) Replace(ctx context.Context, stale *Roster) error {
	c.loading.Lock()
	defer c.loading.Unlock()
	if c.Get() != stale {
		return nil
	}
	tx, err := c.db.Begin(ctx, store.Snapshot)
	if err != nil {
		return err
	}
	defer tx.Close(ctx)
	fresh, err := Read(ctx, tx)
	if err == nil {
		c.current.Store(fresh)
	}
	return err
}

// Read returns the roster as a transaction sees it.
func Read(ctx context.Context, tx *store.Tx) (*Roster, error) {
	r := &Roster{Members: map[string]*Member{}, Projects: map[string]*Project{}, identities: map[string]*Member{}}
	each := func(sql string, scan func(pgx.Row) error) {
		tx.Queue(sql).Query(func(rows pgx.Rows) (err error) {
			for err == nil && rows.Next() {
				err = scan(rows)
			}
			return err
		})
	}
	each("select version, paused, paused_by, responder from roster, board", func(row pgx.Row) error {
		return row.Scan(&r.Version, &r.Paused, &r.PausedBy, &r.Responder)
	})
	each(`select name, kind, level, projects, capabilities, runner, commands, takes, online, paused, paused_by, disabled,
		budget_runs, budget_cost_usd, budget_tasks, identities, resting_until, outages, breadth,
		profiles, runner_problems, no_token, takes_stale, deleted from members`, r.scanMember)
	each(`select key, name, instructions, coalesce(repo_url, ''), coalesce(base_branch, ''), coalesce(forge, ''), human_approvals,
		agent_approvals, checks, ci, ci_optional, merge_method, responder, paused, paused_by, budget_runs, budget_cost_usd, budget_tasks, max_attempts, max_wakes, archived,
		issue_label, issue_status, (select array_agg(sibling order by sibling collate "C") from project_siblings where project = key)
		from projects`, r.scanProject)
	each("select coalesce(member, ''), coalesce(project, ''), day, runs, cost_usd from budget_hits", r.scanBudgetHit)
	return r, tx.Flush(ctx)
}

func (r *Roster) scanMember(row pgx.Row) error {
	m := &Member{}
	err := row.Scan(&m.Name, &m.Kind, &m.Level, &m.Projects, &m.Capabilities, &m.Runner, &m.Commands, &m.Takes, &m.Online,
		&m.Paused, &m.PausedBy, &m.Disabled, &m.DailyBudget.Runs, &m.DailyBudget.CostUSD, &m.DailyBudget.Tasks, &m.Identities, &m.RestingUntil, &m.Outages, &m.Breadth,
		&m.Profiles, &m.RunnerProblems, &m.NoToken, &m.TakesStale, &m.Deleted)
	r.Members[m.Name] = m
	for _, identity := range m.Identities {
		if !m.Disabled {
			r.identities[strings.ToLower(identity)] = m
		}
	}
	return err
}

func (r *Roster) scanProject(row pgx.Row) error {
	p, repo, budget, issues := &Project{}, api.Repo{}, api.Budget{}, api.IssueRule{}
	err := row.Scan(&p.Key, &p.Name, &p.Instructions, &repo.URL, &repo.BaseBranch, &repo.Forge, &p.Policy.HumanApprovals,
		&p.Policy.AgentApprovals, &p.Policy.Checks, &p.Policy.CI, &p.Policy.CIOptional, &p.Policy.Merge, &p.Responder, &p.Paused, &p.PausedBy,
		&budget.Runs, &budget.CostUSD, &budget.Tasks, &p.MaxAttempts, &p.MaxWakes, &p.Archived, &issues.Label, &issues.Status, &p.Siblings)
	if repo.URL != "" {
		p.Repo = &repo
	}
	if budget != (api.Budget{}) {
		p.DailyBudget = &budget
	}
	if issues.Label != "" {
		p.Issues = &issues
	}
	r.Projects[p.Key] = p
	return err
}

func (r *Roster) scanBudgetHit(row pgx.Row) error {
	var member, project string
	hit := &Spent{}
	if err := row.Scan(&member, &project, &hit.Day, &hit.Runs, &hit.CostUSD); err != nil {
		return err
	}
	if member != "" {
		r.Members[member].BudgetHit = hit
	} else {
		r.Projects[project].BudgetHit = hit
	}
	return nil
}

// Credential is a stored token.
type Credential struct {
	ID, Member, Label string
	Delegate, Session bool
	ExpiresAt         *time.Time
}

// Credential finds a token by its hash, or returns nil. A change to any token
// changes the roster's version, so one that was found is kept with the roster.
func (r *Roster) Credential(ctx context.Context, db store.Querier, hash []byte) (*Credential, error) {
	if cached, ok := r.credentials.Load(string(hash)); ok {
		return cached.(*Credential), nil
	}
	var found Credential
	err := db.QueryRow(ctx, "select id, member, label, delegate, session, expires_at from tokens where hash = $1", hash).
		Scan(&found.ID, &found.Member, &found.Label, &found.Delegate, &found.Session, &found.ExpiresAt)
	if store.Missing(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	r.credentials.Store(string(hash), &found)
	return &found, nil
}
