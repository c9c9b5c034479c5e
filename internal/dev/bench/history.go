package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
)

// openTasks is how many tasks wait on a board with a history, whatever its age.
const openTasks = 200

// aged is a board whose team has worked at a steady pace.
type aged struct {
	*board
	finished int
}

// aged serves a board with about so many events in so many days. One task lives its life through the API,
// and its rows are then copied with SQL, since the API would take hours over them all.
func (l *lab) aged(ctx context.Context, events int, days float64) (a aged, err error) {
	if a.board, err = l.emptyBoard(ctx); err != nil {
		return a, err
	}
	if err := a.liveOneLife(ctx); err != nil {
		return a, err
	}
	var length int
	if err := a.sql.QueryRow(ctx, "select count(*) from events where task <> ''").Scan(&length); err != nil {
		return a, err
	}
	a.finished = events / length
	progress("copying a life of %d events to %d tasks", length, a.finished)
	statements, err := a.copyLife(ctx, length, days)
	if err != nil {
		return a, err
	}
	a.stop() // or it would add events of its own meanwhile
	if err := execute(ctx, l.url(a.database), statements...); err != nil {
		return a, err
	}
	if a.board, err = l.join(ctx, a.database); err != nil {
		return a, err
	}
	if err := a.plan(ctx, openTasks, func(int) api.TaskFields { return api.TaskFields{} }); err != nil {
		return a, err
	}
	progress("indexing them")
	return a, l.settle(ctx, a.board)
}

// liveOneLife has a task talked over, sent back by a reviewer, done again and approved.
func (b *board) liveOneLife(ctx context.Context) error {
	team, err := b.agents(ctx, "agent", 2, "review")
	if err != nil {
		return err
	}
	coder, reviewer, key := team[0], team[1], project+"-1"
	do := func(c *client.Client, operation string, in, out any) {
		if err == nil {
			err = c.Call(ctx, operation, in, out)
		}
	}
	work := func(agent *client.Client, kind api.RunKind) api.RunWrite {
		taken := api.Taken{Run: new(api.Run)}
		do(agent, api.TaskTake.Name, api.TaskTakeInput{Task: key, Kinds: []api.RunKind{kind}}, &taken)
		run := api.RunWrite{Run: taken.Run.ID}
		do(agent, api.RunAppend.Name, api.RunAppendInput{RunWrite: run, Entries: []api.Entry{{Kind: api.EntryText, Text: "Working"}},
			Usage: &api.Usage{InputTokens: 40_000, OutputTokens: 2000, CostUSD: new(0.2)}}, nil)
		return run
	}
	do(b.owner, api.ProjectUpdate.Name, api.ProjectUpdateInput{Project: project, ProjectFields: api.ProjectFields{
		Policy: api.Set(api.PolicyPatch{AgentApprovals: api.Set(1)})}}, nil)
	do(b.owner, api.TaskCreate.Name, api.TaskCreateInput{Project: project, Title: title(0), Status: api.StatusTodo}, nil)
	var submitted api.Task
	for _, verdict := range []api.Verdict{api.Reject, api.Approve} {
		run := work(coder, api.RunWork)
		do(coder, api.ChatSend.Name, api.ChatSendInput{Write: api.Write{Run: run.Run}, Task: key, Text: "A word on " + title(0)}, nil)
		do(coder, api.TaskSubmit.Name, api.TaskSubmitInput{RunWrite: run, Result: "Done as asked"}, &submitted)
		run = work(reviewer, api.RunReview)
		do(reviewer, api.TaskReview.Name, api.TaskReviewInput{
			Write: api.Write{Run: run.Run}, Task: key, Revision: submitted.Revision, Verdict: verdict, Comment: "Read it"}, nil)
	}
	do(b.owner, api.TaskReview.Name, api.TaskReviewInput{Task: key, Revision: submitted.Revision, Verdict: api.Approve}, nil)
	return err
}

// copyLife returns the SQL that spreads copies of the first task evenly over the past days, the oldest first.
func (a aged) copyLife(ctx context.Context, length int, days float64) ([]string, error) {
	const (
		key     = "'" + project + "-' || n"
		unique  = "id || '_' || n"
		revised = "revision || '_' || n"
	)
	// This is title(n - 1) in SQL.
	named := fmt.Sprintf("%[1]s[1 + (n - 1) %% %[2]d] || ' ' || %[1]s[1 + (n - 1) / %[2]d %% %[2]d] || ' item' || n - 1",
		"('{"+strings.Join(words, ",")+"}'::text[])", len(words))
	copies := map[string]map[string]string{
		"tasks":     {"key": key, "id": "n", "title": named, "revision": revised},
		"revisions": {"id": unique, "task": key},
		"reviews":   {"id": "n * 10 + id", "task": key, "revision": revised},
		"runs":      {"id": unique, "task": key, "origin": key, "revision": revised},
		"events": {"seq": fmt.Sprintf("(select seq from log_head) + (n - 2) * %d + place", length), "task": key,
			"data": fmt.Sprintf("replace(replace(data::text, '%s-1', %s), '%s', %s)::jsonb", project, key, title(0), named)},
	}
	// Tasks and revisions refer to each other, so foreign keys are not checked meanwhile.
	statements := []string{"begin", "set local session_replication_role = replica"}
	for table, changed := range copies {
		names, values, err := a.columns(ctx, table, changed, fmt.Sprintf("(%d - n) * interval '%f seconds'", a.finished, days*86400/float64(a.finished)))
		if err != nil {
			return nil, err
		}
		life := "select * from " + table
		if table == "events" {
			life = "select *, row_number() over (order by seq) as place from events where task <> ''"
		}
		// The lateral join keeps each task's rows together, as they would have been written.
		statements = append(statements, fmt.Sprintf(`with life as materialized (%s)
			insert into %s (%s) overriding system value select %s from generate_series(2, %d) n, lateral (select * from life where n > 0 offset 0) original`,
			life, table, names, values, a.finished))
	}
	return append(statements,
		fmt.Sprintf("update events set at = at - interval '%f days' where seq <= (select seq from log_head)", days),
		"update log_head set seq = (select max(seq) from events)",
		fmt.Sprintf("select setval(oid::regclass, %d * 10) from pg_class where relkind = 'S' and relname !~ '^(goose|river)_'", a.finished+1),
		"commit", "vacuum analyze"), nil
}

// columns lists a table's columns, and the values that a copy of a row has in them. Every time is moved back by age.
func (b *board) columns(ctx context.Context, table string, changed map[string]string, age string) (names, values string, err error) {
	rows, err := b.sql.Query(ctx, `select column_name, data_type like 'timestamp%' from information_schema.columns
		where table_name = $1 and table_schema = current_schema() and is_generated = 'NEVER'`, table)
	if err != nil {
		return "", "", err
	}
	var all, copied []string
	var name string
	var isTime bool
	_, err = pgx.ForEachRow(rows, []any{&name, &isTime}, func() error {
		quoted := pgx.Identifier{name}.Sanitize()
		value := cmp.Or(changed[name], quoted)
		if isTime {
			value += " - " + age
		}
		all, copied = append(all, quoted), append(copied, value)
		return nil
	})
	return strings.Join(all, ", "), strings.Join(copied, ", "), err
}
