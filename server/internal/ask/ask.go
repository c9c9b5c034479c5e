// Package ask stores the questions and permission requests that wait for a
// person, or first for an agent. What an answer does is up to package answer.
package ask

import (
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/ask/askdb"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/store"
)

// Register adds the operations that read Asks.
func Register(p *call.Pipeline) {
	call.Handle(p, api.AskGet, func(ctx context.Context, tx *call.Tx, in api.AskInput) (api.Ask, error) { return Find(ctx, tx, in.Ask) })
	call.Handle(p, api.AskList, list)
}

// Find loads an Ask that the actor sees.
func Find(ctx context.Context, tx *call.Tx, id string) (api.Ask, error) {
	found, err := load(ctx, tx, "id = $1", id)
	if err != nil {
		return api.Ask{}, err
	}
	if len(found) == 0 || !tx.Actor.Sees(found[0].Project) {
		return api.Ask{}, words.Refuse(api.CodeNotFound, "ask.not_found", "id", id)
	}
	return found[0], nil
}

// Load returns the Asks with these ids, oldest first.
func Load(ctx context.Context, tx *call.Tx, ids []string) ([]api.Ask, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	return load(ctx, tx, "id = any($1)", ids)
}

// Subject returns the Subject of the Question that an Ask was opened for.
func Subject(ctx context.Context, tx *call.Tx, a api.Ask) (string, error) {
	cause, err := askdb.New(tx).AskCause(ctx, a.ID)
	return strings.TrimPrefix(cause, a.Code+" "), err
}

// Tasks lists all the tasks that an open Ask is about.
func Tasks(ctx context.Context, tx *call.Tx, a api.Ask) ([]string, error) {
	switch {
	case a.TaskCount > 0:
		return askdb.New(tx).AskTaskList(ctx, a.ID)
	case a.Task != "":
		return []string{a.Task}, nil
	}
	return nil, nil
}

type sortKey struct {
	At time.Time
	ID string
}

func list(ctx context.Context, tx *call.Tx, in api.AskListInput) (page api.List[api.Ask], err error) {
	var where store.Where
	where.Within(tx.Listed(in.Task))
	if in.State != "" {
		where.And("state = ?", in.State)
	}
	if in.Task != "" {
		task, err := tx.TaskKey(ctx, in.Task)
		if err != nil {
			return page, err
		}
		where.And("id in (select id from asks where task = ? union all select ask from ask_tasks where task = ?)", task, task)
	}
	if after, err := call.After[sortKey](tx, in.Page); err != nil {
		return page, err
	} else if after != nil {
		where.And("(created_at, id) < (?, ?)", after.At, after.ID)
	}
	asks, cut, err := query(ctx, tx, store.PageBytes, where.String()+" order by created_at desc, id desc limit "+strconv.Itoa(in.Size()+1), where.Args...)
	if err != nil {
		return page, err
	}
	return call.ListCut(tx, in.Page, asks, cut, func(i int) sortKey { return sortKey{asks[i].CreatedAt, asks[i].ID} })
}

func load(ctx context.Context, tx *call.Tx, condition string, args ...any) ([]api.Ask, error) {
	asks, _, err := query(ctx, tx, math.MaxInt, condition+" order by created_at, id", args...)
	return asks, err
}

// An Ask's tasks are of one project, so their keys sort by length as their numbers do.
const selectAsks = `select id, kind, project, coalesce(task, ''), asker, coalesce(run, ''), code, args, text, options, state, answer, answered_by,
	addressee, for_person, created_at, expires_at, nullif(array(select task from ask_tasks where ask = asks.id order by length(task), task limit 200), '{}'),
	(select count(*) from ask_tasks where ask = asks.id)
	from asks where `

func query(ctx context.Context, tx *call.Tx, bytes int, condition string, args ...any) ([]api.Ask, bool, error) {
	rows, err := tx.Query(ctx, selectAsks+condition, args...)
	if err != nil {
		return nil, false, err
	}
	return store.CollectPage(rows, bytes, func(row pgx.Row) (a api.Ask, err error) {
		err = row.Scan(&a.ID, &a.Kind, &a.Project, &a.Task, &a.From, &a.Run, &a.Code, &a.Args, &a.Text, &a.Options, &a.State,
			&a.Answer, &a.AnsweredBy, &a.To, &a.ForPerson, &a.CreatedAt, &a.ExpiresAt, &a.Tasks, &a.TaskCount)
		nameTasks(&a)
		return a, err
	})
}

// namedTasks is how many keys an Ask's text spells out.
const namedTasks = 5

// nameTasks adds an Ask's tasks to its text, for a reader who is shown nothing else. They change, so the stored text has none.
func nameTasks(a *api.Ask) {
	if a.Code != "" {
		a.Wording = words.OfAsk(*a).Wording()
	}
	if a.TaskCount == 1 {
		a.Task = a.Tasks[0]
	}
	if a.TaskCount == 0 || (a.TaskCount == 1 && strings.Contains(a.Text, a.Task+" ")) {
		return
	}
	names := strings.Join(a.Tasks[:min(a.TaskCount, namedTasks)], ", ")
	if a.TaskCount > namedTasks {
		names += fmt.Sprintf(" and %d more", a.TaskCount-namedTasks)
	}
	if a.TaskCount > 1 {
		names = fmt.Sprintf("%d tasks: %s", a.TaskCount, names)
	}
	a.Text += " This concerns " + names + ", and any other task that comes to wait for the same reason."
}

func emit(tx *call.Tx, actor call.Actor, event api.EventType, a api.Ask) {
	data := api.EventData{Ask: &a}
	if event == api.EventAskCreated && a.To != "" {
		data.Wakes = []string{a.To}
	}
	tx.EmitAs(actor, api.Event{Type: event, Project: a.Project, Task: a.Task, Data: data})
}
