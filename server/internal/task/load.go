package task

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/merge/mr"
)

// An empty list is sent as null, which costs nothing to decode.
const (
	// cardColumns are what a list shows.
	cardColumns = `t.id, t.key, t.project, t.title, t.status, t.priority, nullif(t.labels, '{}'), nullif(t.capabilities, '{}'),
	t.assignee, t.holder, t.last_holder, t.parent, nullif(t.ancestors, '{}'), t.not_before, t.gated, t.draft, t.command_name,
	t.command_args, t.attempts, nullif(t.waiting_for, '[]'), t.held, t.has_parts, t.outcome, t.revision, t.version, t.created_by,
	t.created_at, t.updated_at, t.profile, t.feature, t.reverts, t.reverted_by`
	// ruleColumns are the rest of what the rules need.
	ruleColumns = `t.plan_approved, t.placed, t.reshaped, t.trimmed, t.advice, t.origin, t.external_id, t.lapsed, t.backoff_until, t.reserved_until,
	nullif(t.earlier_branches, '{}'), t.condition_task, t.condition_outcome, t.queue, t.wake_at, t.work_left, t.landed, t.resolves`
	surroundingColumns = `t.acceptance <> '',
	(select true from tasks where parent = t.key limit 1) is not null,
	(select true from dependencies where depends_on = t.key limit 1) is not null,
	(select true from runs where task = t.key and ended_at is null and kind <> 'reply' limit 1) is not null,
	(select true from asks where task = t.key and state = 'open' union all select true from ask_tasks where task = t.key and stuck limit 1) is not null`
	textColumns = "t.description, t.acceptance, t.result"

	selectParts = `select
	(select json_agg(json_build_object('Key', d.depends_on, 'Locked', d.locked, 'Implied', d.implied,
		'Status', (select status from tasks where key = d.depends_on)) order by d.position) from dependencies d where d.task = t.key),
	(select json_object_agg(p.kind, jsonb_strip_nulls(to_jsonb(p) || jsonb_build_object('merge', p.merge_method)))
		from task_policies p where p.task = t.key),
	(select to_jsonb(m) - 'journal' from merge_requests m where m.task = t.key)
	from unnest((select $1::text[])) with ordinality t(key, n) order by n`
)

// extent says what a load reads beside a task's state.
type extent struct{ texts, surroundings bool }

var (
	brief = extent{surroundings: true}
	whole = extent{texts: true, surroundings: true}
	// toTake is for a ready task that is about to be taken, which concerns nothing around it.
	toTake = extent{texts: true}
)

// orNothing scans null as the empty text.
func orNothing(text *string) *zeronull.Text { return (*zeronull.Text)(text) }

// stateScanner returns a function that reads cardColumns, and then any others into more, which may point into its state.
func stateScanner(more func(*State) []any) func(pgx.Row) (*State, error) {
	var t State
	var command api.Command
	targets := append([]any{
		&t.ID, &t.Key, &t.Project, &t.Title, (*string)(&t.status), &t.Priority, &t.Labels, &t.Capabilities,
		orNothing(&t.Assignee), orNothing(&t.Holder), orNothing(&t.LastHolder), orNothing(&t.Parent), &t.Ancestors,
		&t.NotBefore, &t.Gated, &t.Draft, orNothing(&command.Name), &command.Args, &t.Attempts, &t.waits, &t.held, &t.hasParts,
		&t.Outcome, orNothing(&t.Revision), &t.Version, &t.CreatedBy, &t.CreatedAt, &t.UpdatedAt, orNothing(&t.Profile),
		&t.Feature, orNothing(&t.Reverts), orNothing(&t.RevertedBy),
	}, more(&t)...)
	return func(row pgx.Row) (*State, error) {
		t = State{}
		err := row.Scan(targets...)
		if command.Name != "" {
			t.Command = new(command)
		}
		return new(t), err
	}
}

// read returns the tasks that meet a condition on t, without their parts.
func (s *Set) read(ctx context.Context, extent extent, condition string, args ...any) ([]*Task, error) {
	columns := cardColumns + ", " + ruleColumns
	var has surroundings
	var when Condition
	var texts Texts
	scan := stateScanner(func(t *State) []any {
		targets := []any{
			&t.PlanApproved, &t.Placed, &t.reshaped, &t.trimmed, &t.Advice, &t.Origin, &t.ExternalID, &t.Lapsed, &t.BackoffUntil, &t.ReservedUntil, &t.EarlierBranches,
			orNothing(&when.Task), orNothing(&when.Outcome), orNothing(&t.queue), &t.wakeAt, &t.workLeft, &t.landed, orNothing(&t.Resolves),
		}
		if extent.surroundings {
			columns, targets = columns+", "+surroundingColumns, append(targets, &has.criteria, &has.children, &has.dependents, &has.runs, &has.asks)
		}
		if extent.texts {
			columns, targets = columns+", "+textColumns, append(targets, &texts.Description, &texts.Acceptance, &texts.Result)
		}
		return targets
	})
	rows, err := s.Tx.Query(ctx, "select "+columns+" from tasks t where "+condition, args...)
	if err != nil {
		return nil, err
	}
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (*Task, error) {
		state, err := scan(row)
		if when.Task != "" {
			state.Condition = new(when)
		}
		return &Task{State: *state, Texts: texts, storedTexts: texts, whole: extent.texts, has: has}, err
	})
}

// readParts adds the dependencies, policies and merge requests of the tasks that have any.
func (s *Set) readParts(ctx context.Context, tasks []*State) error {
	tasks = slices.DeleteFunc(slices.Clone(tasks), func(t *State) bool { return !t.hasParts })
	if len(tasks) == 0 {
		return nil
	}
	keys := make([]string, len(tasks))
	for i, t := range tasks {
		keys[i] = t.Key
	}
	rows, err := s.Tx.Query(ctx, selectParts, keys)
	if err != nil {
		return err
	}
	defer rows.Close()
	for i := 0; rows.Next(); i++ {
		var request *mr.Request
		if err := rows.Scan(&tasks[i].Dependencies, &tasks[i].Override, &request); err != nil {
			return err
		}
		if request != nil {
			tasks[i].MR = *request
		}
	}
	return rows.Err()
}

// load adds the tasks that meet a condition on t to the set, with their ancestors, and returns them.
func (s *Set) load(ctx context.Context, extent extent, condition string, args ...any) ([]*Task, error) {
	tasks, err := s.read(ctx, extent, condition, args...)
	if err != nil {
		return nil, err
	}
	var fresh []*State
	for _, t := range tasks {
		if s.byKey[t.Key] == nil {
			fresh = append(fresh, &t.State)
		}
	}
	if err := s.readParts(ctx, fresh); err != nil {
		return nil, err
	}
	for i, t := range tasks {
		tasks[i] = s.adopt(t)
	}
	return tasks, s.loadAncestors(ctx, fresh)
}

// adopt adds a task that was just read, unless the set has its own copy, which may have changed.
func (s *Set) adopt(read *Task) *Task {
	t := s.byKey[read.Key]
	if t == nil {
		s.byKey[read.Key], read.stored, read.spread = read, read.State, read.State
		s.index(read, &State{})
		return read
	}
	if read.whole && !t.whole {
		t.Texts, t.storedTexts, t.whole = read.Texts, read.Texts, true
	}
	return t
}

func (s *Set) loadAncestors(ctx context.Context, tasks []*State) error {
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
