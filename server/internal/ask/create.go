package ask

import (
	"cmp"
	"context"
	"strings"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/ask/askdb"
	"uix.su/teamboard/server/internal/call"
)

const defaultTimeoutSeconds = 600

func create(ctx context.Context, tx *call.Tx, in api.AskCreateInput) (api.Ask, error) {
	if strings.TrimSpace(in.Text) == "" {
		return api.Ask{}, api.Invalid("text", "must not be blank")
	}
	row := askdb.AskInsertParams{
		Kind: cmp.Or(in.Kind, api.AskQuestion), Project: tx.Run.Project, Task: tx.Run.Task,
		Asker: tx.Actor.Name, Run: tx.Run.ID, Text: in.Text, Options: in.Options,
	}
	if row.Kind == api.AskPermission {
		row.Options = []string{api.Allow, api.Deny}
		row.ExpiresAt = new(tx.Now().Add(time.Duration(cmp.Or(in.TimeoutSeconds, defaultTimeoutSeconds)) * time.Second))
	}
	// A conversation in a task's thread does not hold up the task.
	row.Blocks = tx.Run.Kind != api.RunReply
	return insert(ctx, tx, row)
}

// Question is what the tracker itself asks a person.
type Question struct {
	Project, Task string
	// Code names the wording for translation, and Args are the values in Text.
	Code    string
	Args    map[string]string
	Text    string
	Options []string
	// Aside leaves the task ready meanwhile.
	Aside bool
}

// The options of the tracker's questions. Any answer lets the work go on, but
// for Cancel, which cancels the task.
const (
	Retry  = "retry"
	Cancel = "cancel"
)

// Open asks a person, as the tracker.
func Open(ctx context.Context, tx *call.Tx, q Question) (ask api.Ask, err error) {
	err = tx.As(call.Tracker, func() error {
		ask, err = insert(ctx, tx, askdb.AskInsertParams{
			Kind: api.AskQuestion, Project: q.Project, Task: q.Task,
			Code: q.Code, Args: q.Args, Text: q.Text, Options: q.Options, Blocks: !q.Aside,
		})
		return err
	})
	return ask, err
}

func insert(ctx context.Context, tx *call.Tx, params askdb.AskInsertParams) (api.Ask, error) {
	params.ID = call.NewID("ask")
	params.Options = append([]string{}, params.Options...)
	if params.Args == nil {
		params.Args = map[string]string{}
	}
	row, err := askdb.New(tx).AskInsert(ctx, params)
	if err != nil {
		return api.Ask{}, err
	}
	return emit(tx, api.EventAskCreated, row), nil
}
