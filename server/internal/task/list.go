package task

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/store"
)

var statuses = []api.Status{
	api.StatusBacklog, api.StatusTodo, api.StatusInProgress, api.StatusInReview, api.StatusRejected, api.StatusDone, api.StatusCancelled,
}

type sortKey struct {
	Priority int
	Updated  time.Time
	ID       int64
}

func list(ctx context.Context, tx *call.Tx, in api.TaskListInput) (page api.List[api.Task], err error) {
	where, err := filter(ctx, tx, in.TaskFilter)
	if err != nil {
		return page, err
	}
	after, err := call.After[sortKey](ctx, tx, in.Page)
	if err != nil {
		return page, err
	}
	order := " order by priority, id"
	if in.Order == "updated" {
		if order = " order by updated_at desc, id desc"; after != nil {
			where.And("(updated_at, id) < (?, ?)", after.Updated, after.ID)
		}
	} else if after != nil {
		where.And("(priority, id) > (?::bigint, ?)", after.Priority, after.ID)
	}
	order += " limit " + strconv.Itoa(in.Size()+1)
	// Each status is one range of an index, already in order.
	var parts []string
	for _, status := range wanted(in.Status) {
		parts = append(parts, "(select "+cardColumns+" from tasks where status = '"+string(status)+"' and "+where.String()+order+")")
	}
	sql := parts[0]
	if len(parts) > 1 {
		sql = strings.Join(parts, " union all ") + order
	}
	items, ids, err := queryCards(ctx, tx, sql, where.Args...)
	if err != nil {
		return page, err
	}
	return call.List(ctx, tx, in.Page, items, func(i int) sortKey { return sortKey{items[i].Priority, items[i].UpdatedAt, ids[i]} })
}

func count(ctx context.Context, tx *call.Tx, in api.TaskCountInput) (out api.TaskCounts, err error) {
	where, err := filter(ctx, tx, in.TaskFilter)
	if err != nil {
		return out, err
	}
	counted := wanted(in.Status)
	parts, counts, targets := make([]string, len(counted)), make([]int, len(counted)), make([]any, len(counted))
	for i, status := range counted {
		parts[i] = "(select count(*) from (select from tasks where status = '" + string(status) + "' and " + where.String() +
			" order by priority, id limit " + strconv.Itoa(api.MaxCount) + ") t)"
		targets[i] = &counts[i]
	}
	if err := tx.QueryRow(ctx, "select "+strings.Join(parts, ", "), where.Args...).Scan(targets...); err != nil {
		return out, err
	}
	out.Counts = map[api.Status]int{}
	for i, status := range counted {
		out.Counts[status] = counts[i]
	}
	out.Position, err = tx.Position(ctx)
	return out, err
}

// wanted picks from our own constants, so its result is safe to write into SQL.
func wanted(asked []api.Status) []api.Status {
	known := slices.DeleteFunc(slices.Clone(statuses), func(s api.Status) bool { return !slices.Contains(asked, s) })
	if len(known) == 0 {
		return statuses
	}
	return known
}

var likeEscaper = strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`, "ё", "е", "Ё", "е")

func filter(ctx context.Context, tx *call.Tx, in api.TaskFilter) (*store.Where, error) {
	where := &store.Where{}
	project, err := tx.ProjectFilter(in.Project)
	if err != nil {
		return nil, err
	}
	if project != "" {
		where.And("project = ?", project)
	} else {
		where.Within(tx.Actor.Projects)
	}
	where.Equal("assignee", strings.ToLower(in.Assignee))
	if in.Parent != "" {
		parent, err := Find(ctx, tx, in.Parent)
		if err != nil {
			return nil, err
		}
		where.Equal("parent", parent.Key)
	}
	if in.Label != "" {
		where.And("? = any(labels)", in.Label)
	}
	if q := strings.TrimSpace(in.Q); q != "" {
		where.And("(translate(title, 'ёЁ', 'еЕ') ilike ? or key = ?)", "%"+likeEscaper.Replace(q)+"%", strings.ToUpper(q))
	}
	if in.Ready != nil {
		projects, members := []string{}, []string{}
		for key := range tx.Roster.Projects {
			if ProjectHold(tx, key) != nil {
				projects = append(projects, key)
			}
		}
		for name := range tx.Roster.Members {
			if MemberHold(tx, name) != nil {
				members = append(members, name)
			}
		}
		where.And("(queue is not null and project <> all(?) and assignee <> all(?)) = ?", projects, members, *in.Ready)
	}
	return where, nil
}

// Children lists a task's children, oldest first, without their long texts.
func Children(ctx context.Context, tx *call.Tx, t *Task) ([]api.Task, error) {
	items, _, err := queryCards(ctx, tx, "select "+cardColumns+" from tasks where parent = $1 and parent <> '' order by id", t.Key)
	return items, err
}

// An empty list is sent as null, which costs nothing to decode.
const cardColumns = `id, key, project, title, status, priority, nullif(labels, '{}'), nullif(capabilities, '{}'), assignee, holder,
	parent, nullif(depends_on, '{}'), not_before, gated, draft, command, policy, attempts, nullif(waiting_for, '[]'), outcome,
	revision, mr, version, last_holder, created_by, created_at, updated_at`

func queryCards(ctx context.Context, tx *call.Tx, sql string, args ...any) (items []api.Task, ids []int64, err error) {
	rows, err := tx.Query(ctx, sql, args...)
	if err != nil {
		return nil, nil, err
	}
	defer rows.Close()
	items = make([]api.Task, 0, api.DefaultLimit+1)
	var t api.Task
	var id int64
	targets := []any{
		&id, &t.Key, &t.Project, &t.Title, (*string)(&t.Status), &t.Priority, &t.Labels, &t.Capabilities, &t.Assignee, &t.Holder,
		&t.Parent, &t.DependsOn, &t.NotBefore, &t.Gated, &t.Draft, &t.Command, &t.Policy, &t.Attempts, &t.WaitingFor, &t.Outcome,
		&t.Revision, &t.MR, &t.Version, &t.LastHolder, &t.CreatedBy, &t.CreatedAt, &t.UpdatedAt,
	}
	for rows.Next() {
		t = api.Task{}
		if err := rows.Scan(targets...); err != nil {
			return nil, nil, err
		}
		t.Labels, t.Capabilities, t.DependsOn, t.WaitingFor = orEmpty(t.Labels), orEmpty(t.Capabilities), orEmpty(t.DependsOn), orEmpty(t.WaitingFor)
		addHolds(tx, &t)
		items, ids = append(items, t), append(ids, id)
	}
	return items, ids, rows.Err()
}

func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
