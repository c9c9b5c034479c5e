package task

import (
	"context"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/ask"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/declension"
	"uix.su/teamboard/server/internal/store"
)

var allStatuses = statuses{backlog, todo, inProgress, inReview, rejected, done, cancelled}

type sortKey struct {
	Priority int
	Updated  time.Time
	ID       int64
}

type lister struct{ attendance *Attendance }

func (l lister) list(ctx context.Context, tx *call.Tx, in api.TaskListInput) (page api.List[api.Task], err error) {
	where, err := l.filter(ctx, tx, in.TaskFilter)
	if err != nil {
		return page, err
	}
	after, err := call.After[sortKey](tx, in.Page)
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
		parts = append(parts, "(select "+cardColumns+" from tasks t where status = '"+string(status)+"' and "+where.String()+order+")")
	}
	sql := parts[0]
	if len(parts) > 1 {
		sql = strings.Join(parts, " union all ") + order
	}
	s := Open(tx)
	tasks, cut, err := s.cards(ctx, store.PageBytes/mostEscaped, sql, where.Args...)
	if err != nil {
		return page, err
	}
	items := make([]api.Task, 0, len(tasks))
	for room := store.PageBytes; len(items) < len(tasks) && room > 0; {
		t := s.show(tasks[len(items)], math.MaxInt)
		items, room = append(items, t), room-(len(t.WaitingFor)+len(t.DependsOn))*linkBytes
	}
	shown := make([]*api.Task, len(items))
	for i := range items {
		shown[i] = &items[i]
	}
	if err := l.attendance.Explain(ctx, tx, shown); err != nil {
		return page, err
	}
	return call.ListSized(tx, in.Page, items, cut || len(items) < len(tasks), func(i int) sortKey {
		return sortKey{tasks[i].Priority, tasks[i].UpdatedAt, tasks[i].ID}
	})
}

// This is the most frequent list, so its size is estimated rather than measured.
const (
	// mostEscaped is how many bytes JSON may make of one.
	mostEscaped = 6
	// linkBytes is about what a wait or a dependency takes in a page. They are not all in the task's row.
	linkBytes = 100
)

func (l lister) count(ctx context.Context, tx *call.Tx, in api.TaskCountInput) (out api.TaskCounts, err error) {
	where, err := l.filter(ctx, tx, in.TaskFilter)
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
	out.Position = tx.Position
	return out, nil
}

// wanted picks from our own constants, so its result is safe to write into SQL.
func wanted(asked []api.Status) []api.Status {
	known := slices.DeleteFunc(slices.Clone(allStatuses), func(s api.Status) bool { return !slices.Contains(asked, s) })
	if len(known) == 0 {
		return allStatuses
	}
	return known
}

var likeEscaper = strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`, "ё", "е", "Ё", "е")

func (l lister) filter(ctx context.Context, tx *call.Tx, in api.TaskFilter) (*store.Where, error) {
	where := &store.Where{}
	project, err := tx.ProjectFilter(in.Project)
	if err != nil {
		return nil, err
	}
	if project != "" {
		where.And("project = ?", project)
	} else {
		where.Within(tx.Listed(in.Parent, in.Ask))
	}
	if in.Assignee != "" {
		where.And("assignee = ?", strings.ToLower(in.Assignee))
	}
	if in.Ask != "" {
		if _, err := ask.Find(ctx, tx, in.Ask); err != nil {
			return nil, err
		}
		where.And("key = any(array(select task from ask_tasks where ask = ? union all select task from asks where id = ?))", in.Ask, in.Ask)
	}
	if in.Parent != "" {
		parent, err := tx.TaskKey(ctx, in.Parent)
		if err != nil {
			return nil, err
		}
		where.And("parent = ?", parent)
	}
	if in.Label != "" {
		where.And("labels <> '{}' and labels @> array[?::text]", in.Label)
	}
	if q := strings.TrimSpace(in.Q); q != "" {
		if pattern, russian := declension.Pattern(q); russian {
			where.And("translate(title, 'ёЁ', 'еЕ') ~* ?", pattern)
		} else {
			where.And("(translate(title, 'ёЁ', 'еЕ') ilike ? or key = ?)", "%"+likeEscaper.Replace(q)+"%", strings.ToUpper(q))
		}
	}
	if in.Ready != nil {
		projects, members := []string{}, []string{}
		for key := range tx.Roster.Projects {
			if tx.Roster.ProjectHold(key, tx.Today()) != nil {
				projects = append(projects, key)
			}
		}
		for name := range tx.Roster.Members {
			if tx.Roster.MemberHold(name, tx.Today(), tx.Now()) != nil {
				members = append(members, name)
			}
		}
		where.And("(queue is not null and project <> all(?) and coalesce(assignee, '') <> all(?)) = ?", projects, members, *in.Ready)
	}
	if in.Unattended {
		queues, err := l.attendance.Queues(ctx, tx)
		if err != nil {
			return nil, err
		}
		where.And("queue = any(?)", slices.Collect(maps.Keys(queues)))
	}
	return where, nil
}

// Children lists a task's children after an id, oldest first and as Brief shows them, while they fit in so many bytes.
func (s *Set) Children(ctx context.Context, t *Task, after int64, bytes int) (part call.Part[api.Task], err error) {
	// A child's links are not in its row, so rows are read a few at a time.
	const few = 1000
	part = call.Part[api.Task]{Items: []api.Task{}, Last: after, More: t.has.children}
	for part.More && part.Bytes < bytes {
		children, cut, err := s.cards(ctx, bytes-part.Bytes,
			"select "+cardColumns+" from tasks t where parent = $1 and id > $2 order by id limit "+strconv.Itoa(few), t.Key, part.Last)
		if err != nil {
			return part, err
		}
		shown := make([]api.Task, len(children))
		for i, child := range children {
			shown[i] = s.show(child, briefInherited)
		}
		if !part.Add(shown, cut || len(children) == few, bytes, func(i int) int64 { return children[i].ID }) {
			break
		}
	}
	return part, nil
}

// cards reads tasks to be shown. They stay outside the set, which gets only the ancestors that they inherit waits from.
func (s *Set) cards(ctx context.Context, bytes int, sql string, args ...any) ([]*State, bool, error) {
	rows, err := s.Tx.Query(ctx, sql, args...)
	if err != nil {
		return nil, false, err
	}
	tasks, cut, err := store.CollectPage(rows, bytes, stateScanner(func(*State) []any { return nil }))
	if err == nil {
		err = s.readParts(ctx, tasks)
	}
	if err == nil {
		err = s.loadAncestors(ctx, slices.DeleteFunc(slices.Clone(tasks), func(t *State) bool { return !t.held }))
	}
	if err != nil {
		return nil, false, err
	}
	return tasks, cut, nil
}
