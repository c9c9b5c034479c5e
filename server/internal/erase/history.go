package erase

import (
	"context"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/task"
)

// purgeHistory is for words that have been edited out of a task, which its history would otherwise keep.
func purgeHistory(ctx context.Context, tx *call.Tx, in api.TaskPurgeHistoryInput) (none api.Event, err error) {
	t, err := task.Open(tx).Find(ctx, in.Task)
	if err != nil {
		return none, err
	}
	given, err := column[string](ctx, tx, `select id from runs where task = $1 and kind <> 'check'
		and started_at <= (select max(replaced_at) from earlier_texts where task = $1)`, t.Key)
	if err != nil {
		return none, err
	}
	texts, err := column[string](ctx, tx, `with gone as (delete from earlier_texts where task = $1 returning title, description, acceptance)
		select text from gone, unnest(array[title, description, acceptance]) text where text is not null`, t.Key)
	if err != nil {
		return none, err
	}
	e := &erasure{tx: tx, project: t.Project, since: t.CreatedAt, text: newErasedText(strings.Join([]string{t.Title, t.Description, t.Acceptance}, "\n"), texts...)}
	tx.Queue(`update events set data = jsonb_set(data, '{task,title}', to_jsonb($2::text))
		where task = $1 and task <> '' and data #>> '{task,title}' <> $2`, t.Key, t.Title)
	// An edit's event says which earlier texts there are to show.
	tx.Queue("update events set data = data - 'changed' where task = $1 and task <> '' and type = 'task_updated' and data -> 'changed' is not null", t.Key)
	// The criteria that a submission answered are kept with its answers.
	tx.Queue("delete from verifications where task = $1 and exists (select from unnest(criteria) c where strpos($2, c) = 0)", t.Key, t.Acceptance)
	forgetResults(tx, "position(convert_to($1, 'UTF8') in result) > 0", `"key":"`+t.Key+`"`)
	unindex(tx, "kind = 'task' and ref = $1", t.Key)
	if err := e.spread(ctx, given...); err != nil {
		return none, err
	}
	return tx.Append(ctx, api.Event{Type: api.EventHistoryPurged, Project: t.Project, Task: t.Key, Data: api.EventData{Elides: e.elided}})
}
