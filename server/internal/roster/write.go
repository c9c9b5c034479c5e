package roster

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/store"
)

// These queue their statements. A transaction sees its own changes once it has read the roster again.

// PutMember stores a member's settings. Resuming a member also ends its rest after an outage.
func PutMember(tx *store.Tx, m api.Member, pausedBy string) {
	tx.Queue(`insert into members (name, kind, level, projects, capabilities, runner, commands, paused, disabled,
			budget_runs, budget_cost_usd, identities, budget_tasks, paused_by, profiles, runner_problems)
		values ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, coalesce($12::text[], '{}'), $13, $14, $15, $16)
		on conflict (name) do update set level = excluded.level, projects = excluded.projects, capabilities = excluded.capabilities,
			runner = excluded.runner, commands = excluded.commands, paused = excluded.paused, disabled = excluded.disabled,
			budget_runs = excluded.budget_runs, budget_cost_usd = excluded.budget_cost_usd, identities = excluded.identities,
			budget_tasks = excluded.budget_tasks, paused_by = excluded.paused_by,
			profiles = excluded.profiles, runner_problems = excluded.runner_problems,
			resting_until = case when members.paused and not excluded.paused then null else members.resting_until end,
			outages = case when members.paused and not excluded.paused then 0 else members.outages end`,
		m.Name, m.Kind, m.Level, m.Projects, m.Capabilities, m.Runner, m.Commands, m.Paused, m.Disabled,
		m.DailyBudget.Runs, m.DailyBudget.CostUSD, m.Identities, m.DailyBudget.Tasks, pausedBy, m.Profiles, m.RunnerProblems)
}

// DeleteMember leaves of a member what gone has, and marks it as deleted.
func DeleteMember(tx *store.Tx, gone api.Member) {
	PutMember(tx, gone, "")
	tx.Queue("update members set deleted = true, online = false, takes = '{}' where name = $1", gone.Name)
}

// FreeName removes the row of a deleted member, unless something is recorded under its name. A bridge says nothing of its own.
func FreeName(ctx context.Context, tx *store.Tx, name string) (freed bool, err error) {
	tag, err := tx.Exec(ctx, `delete from members where name = $1 and deleted and not exists (select from tasks where assignee = $1)
		and (kind = 'bridge' or not exists (
			select from events where (actor = $1 and type not in ('agent_connected', 'agent_offline', 'member_updated')) or data -> 'mentions' @> to_jsonb($1)
			union all select from runs where member = $1
			union all select from schedules where author = $1))`, name)
	return tag.RowsAffected() > 0, err
}

// NoteTokens records whether an agent has any token left.
func NoteTokens(tx *store.Tx, name string) {
	tx.Queue("update members set no_token = not exists (select from tokens where member = $1) where name = $1 and kind = 'agent'", name)
}

// AddTakes records kinds of run, and a choice of work, that an agent has asked for.
func AddTakes(tx *store.Tx, name string, kinds []api.RunKind, breadth Breadth) {
	tx.Queue(`update members set takes = array(select distinct unnest(takes || $2::text[]) order by 1), breadth = greatest(breadth, $3)
		where name = $1`, name, kinds, int(breadth))
}

// DoubtTakes follows a runner's start or reload, which may have changed the agent's role. What the agent took
// stands until its next take, so that no Ask comes and goes at each start.
func DoubtTakes(tx *store.Tx, name string) {
	tx.Queue("update members set takes_stale = true where name = $1 and takes <> '{}'", name)
}

// ForgetTakes forgets the tasks that an agent has asked for. Every role answers messages.
func ForgetTakes(tx *store.Tx, name string) {
	tx.Queue("update members set takes = array(select unnest(takes) intersect select 'reply'), breadth = 0, takes_stale = false where name = $1", name)
}

// SetRest records an agent's outages in a row, and until when it waits them out.
func SetRest(tx *store.Tx, name string, outages int, until *time.Time) {
	tx.Queue("update members set outages = $2, resting_until = $3 where name = $1", name, outages, until)
}

// SetOnline records presence, which alone does not change the roster's version.
func SetOnline(tx *store.Tx, name string, online bool) {
	tx.Queue("update members set online = $2 where name = $1", name, online)
}

// TaskNumbers names the sequence of a project's task numbers. A counter in its row would make its creates run one at a time.
func TaskNumbers(project string) string {
	return pgx.Identifier{"task_number_" + strings.ToLower(project)}.Sanitize()
}

// PutProject stores a project.
func PutProject(tx *store.Tx, p api.Project, pausedBy string) {
	repo, budget, issues := cmp.Or(p.Repo, &api.Repo{}), cmp.Or(p.DailyBudget, &api.Budget{}), cmp.Or(p.Issues, &api.IssueRule{})
	tx.Queue(`insert into projects (key, name, instructions, repo_url, base_branch, forge, human_approvals, agent_approvals, checks,
			ci, merge_method, responder, paused, budget_runs, budget_cost_usd, max_attempts, max_wakes, budget_tasks, paused_by, archived, ci_optional,
			issue_label, issue_status)
		values ($1, $2, $3, nullif($4, ''), nullif($5, ''), nullif($6, ''), $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20, coalesce($21::text[], '{}'), $22, $23)
		on conflict (key) do update set name = excluded.name, instructions = excluded.instructions, repo_url = excluded.repo_url,
			base_branch = excluded.base_branch, forge = excluded.forge, human_approvals = excluded.human_approvals,
			agent_approvals = excluded.agent_approvals, checks = excluded.checks, ci = excluded.ci, merge_method = excluded.merge_method,
			responder = excluded.responder, paused = excluded.paused, budget_runs = excluded.budget_runs,
			budget_cost_usd = excluded.budget_cost_usd, max_attempts = excluded.max_attempts, max_wakes = excluded.max_wakes,
			budget_tasks = excluded.budget_tasks, paused_by = excluded.paused_by, archived = excluded.archived, ci_optional = excluded.ci_optional,
			issue_label = excluded.issue_label, issue_status = excluded.issue_status`,
		p.Key, p.Name, p.Instructions, repo.URL, repo.BaseBranch, repo.Forge, p.Policy.HumanApprovals, p.Policy.AgentApprovals,
		p.Policy.Checks, p.Policy.CI, p.Policy.Merge, p.Responder, p.Paused, budget.Runs, budget.CostUSD, p.MaxAttempts, p.MaxWakes,
		budget.Tasks, pausedBy, p.Archived, p.Policy.CIOptional, issues.Label, issues.Status)
	tx.Queue("delete from project_siblings where project = $1", p.Key)
	tx.Queue("insert into project_siblings (project, sibling) select $1, unnest($2::text[])", p.Key, p.Siblings)
}

// PutBoard stores the board's own settings.
func PutBoard(tx *store.Tx, board api.Board, pausedBy string) {
	tx.Queue("update board set paused = $1, paused_by = $2, responder = $3", board.Paused, pausedBy, board.Responder)
}
