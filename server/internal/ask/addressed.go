package ask

import (
	"context"
	"slices"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/ask/askdb"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/store"
)

// agentPatience is how long a question waits for its addressee's reply run to start.
const agentPatience = 10 * time.Minute

// Addressed is a question that waits for its addressee's reply run.
type Addressed = askdb.AskNextAddressedRow

// KeepEvent notes which event an addressee is to be handed. It stores the write's events, so it comes last.
func KeepEvent(ctx context.Context, tx *call.Tx, a api.Ask) error {
	if a.To == "" {
		return nil
	}
	events, err := tx.Events(ctx)
	if err != nil {
		return err
	}
	created := slices.IndexFunc(events, func(e api.Event) bool { return e.Type == api.EventAskCreated && e.Data.Ask.ID == a.ID })
	return askdb.New(tx.Later()).AskSetEvent(ctx, events[created].Seq, a.ID)
}

// NextAddressed returns the oldest question in these projects that waits for the actor, or nil.
func NextAddressed(ctx context.Context, tx *call.Tx, projects []string) (*Addressed, error) {
	next, err := askdb.New(tx).AskNextAddressed(ctx, tx.Actor.Name, tx.Now(), projects)
	if store.Missing(err) {
		return nil, nil
	}
	return &next, err
}

// HandTo gives a question to the reply run that is to answer it.
func HandTo(ctx context.Context, tx *call.Tx, id, run string) error {
	return askdb.New(tx.Later()).AskSetReplyRun(ctx, run, id)
}

// OfferAgain lets the questions of ended reply runs wait for another, for what is left of their time.
func OfferAgain(ctx context.Context, tx *call.Tx, runs []string) error {
	return askdb.New(tx.Later()).AskOfferAgain(ctx, runs)
}

// PassOn calls people to the questions that these ended reply runs have left open, and
// to those for which none has started in time. It returns the tasks that wait for them.
func PassOn(ctx context.Context, tx *call.Tx, runs []string) (tasks []string, err error) {
	ids, err := askdb.New(tx).AskPassOn(ctx, runs, tx.Now())
	if err != nil {
		return nil, err
	}
	asks, err := Load(ctx, tx, ids)
	for _, a := range asks {
		emit(tx, call.Tracker, api.EventAskUpdated, a)
		tasks = append(tasks, a.Task)
	}
	return tasks, err
}
