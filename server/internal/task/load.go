package task

import (
	"context"

	"github.com/jackc/pgx/v5"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/merge/mr"
)

// part says how much of a task a query reads. Each includes the one before.
type part int

const (
	// card is what a list shows.
	card part = iota
	// brief is all that the rules need.
	brief
	whole
)

// An empty list is sent as null, which costs nothing to decode.
const (
	cardColumns = `t.id, t.key, t.project, t.title, t.status, t.priority, nullif(t.labels, '{}'), nullif(t.capabilities, '{}'),
	coalesce(t.assignee, ''), coalesce(t.holder, ''), coalesce(t.last_holder, ''), coalesce(t.parent, ''), nullif(t.ancestors, '{}'),
	t.not_before, t.gated, t.draft, coalesce(t.command_name, ''), t.command_args, t.attempts, nullif(t.waiting_for, '[]'), t.held,
	t.outcome, coalesce(t.revision, ''), t.version, t.created_by, t.created_at, t.updated_at,
	(select json_agg(json_build_object('Key', d.depends_on, 'Locked', d.locked,
		'Status', (select status from tasks where key = d.depends_on)) order by d.position) from dependencies d where d.task = t.key),
	(select json_strip_nulls(json_build_object('human_approvals', p.human_approvals, 'agent_approvals', p.agent_approvals,
		'checks', p.checks, 'ci', p.ci, 'merge', p.merge_method)) from task_policies p where p.task = t.key),
	(select to_jsonb(m) - 'journal' from merge_requests m where m.task = t.key)`
	briefColumns = cardColumns + `, t.plan_approved, t.advice, t.origin, t.external_id, t.lapsed, t.backoff_until, t.reserved_until,
	nullif(t.earlier_branches, '{}'), coalesce(t.condition_task, ''), coalesce(t.condition_outcome, ''), coalesce(t.queue, ''), t.wake_at,
	t.acceptance <> '',
	(select true from tasks where parent = t.key limit 1) is not null,
	(select true from dependencies where depends_on = t.key limit 1) is not null,
	(select true from runs where task = t.key and ended_at is null limit 1) is not null,
	(select true from asks where task = t.key and state = 'open' union all select true from ask_tasks where task = t.key and stuck limit 1) is not null`
	wholeColumns = briefColumns + ", t.description, t.acceptance, t.result"
)

var columns = map[part]string{card: cardColumns, brief: briefColumns, whole: wholeColumns}

// scanner returns a function that reads one row of a part's columns.
func scanner(part part) func(pgx.Row) (*Task, error) {
	var t Task
	var command api.Command
	var condition Condition
	var request *mr.Request
	targets := []any{
		&t.ID, &t.Key, &t.Project, &t.Title, (*string)(&t.status), &t.Priority, &t.Labels, &t.Capabilities,
		&t.Assignee, &t.Holder, &t.LastHolder, &t.Parent, &t.Ancestors,
		&t.NotBefore, &t.Gated, &t.Draft, &command.Name, &command.Args, &t.Attempts, &t.waits, &t.held,
		&t.Outcome, &t.Revision, &t.Version, &t.CreatedBy, &t.CreatedAt, &t.UpdatedAt, &t.Dependencies, &t.Policy, &request,
	}
	if part >= brief {
		targets = append(targets, &t.PlanApproved, &t.Advice, &t.Origin, &t.ExternalID, &t.Lapsed, &t.BackoffUntil, &t.ReservedUntil,
			&t.EarlierBranches, &condition.Task, &condition.Outcome, &t.queue, &t.wakeAt,
			&t.has.criteria, &t.has.children, &t.has.dependents, &t.has.runs, &t.has.asks)
	}
	if part == whole {
		targets = append(targets, &t.Description, &t.Acceptance, &t.Result)
	}
	return func(row pgx.Row) (*Task, error) {
		t, request = Task{whole: part == whole}, nil
		if err := row.Scan(targets...); err != nil {
			return nil, err
		}
		if command.Name != "" {
			t.Command = new(command)
		}
		if condition.Task != "" {
			t.Condition = new(condition)
		}
		if request != nil {
			t.MR = *request
		}
		t.stored, t.spread, t.storedTexts = t.State, t.State, t.Texts
		return new(t), nil
	}
}

// load adds the tasks that meet a condition on t to the set, with their ancestors, and returns them.
func (s *Set) load(ctx context.Context, part part, condition string, args ...any) ([]*Task, error) {
	rows, err := s.Tx.Query(ctx, "select "+columns[part]+" from tasks t where "+condition, args...)
	if err != nil {
		return nil, err
	}
	scan := scanner(part)
	tasks, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (*Task, error) {
		t, err := scan(row)
		if err != nil {
			return nil, err
		}
		return s.adopt(t), nil
	})
	if err != nil {
		return nil, err
	}
	return tasks, s.loadAncestors(ctx, tasks)
}

// adopt adds a task that was just read, unless the set has its own copy, which may have changed.
func (s *Set) adopt(read *Task) *Task {
	t := s.byKey[read.Key]
	if t == nil {
		s.byKey[read.Key] = read
		s.index(read, &State{})
		return read
	}
	if read.whole && !t.whole {
		t.Texts, t.storedTexts, t.whole = read.Texts, read.Texts, true
	}
	return t
}

func (s *Set) loadAncestors(ctx context.Context, tasks []*Task) error {
	var keys []string
	seen := map[string]bool{}
	for _, t := range tasks {
		for _, key := range t.Ancestors {
			if s.byKey[key] == nil && !seen[key] {
				seen[key], keys = true, append(keys, key)
			}
		}
	}
	_, err := s.Load(ctx, keys)
	return err
}
