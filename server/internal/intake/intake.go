// Package intake makes tasks of what alerts and scripts post, one open task for each key.
package intake

import (
	"cmp"
	"context"
	"crypto/rand"
	"strings"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/intake/intakedb"
	"uix.su/teamboard/server/internal/store"
)

// Receiver takes what senders post.
type Receiver struct{ pipeline *call.Pipeline }

// Register adds the operations and the background work to p.
func Register(p *call.Pipeline) Receiver {
	call.Handle(p, api.IntakeCreate, create)
	call.Handle(p, api.IntakeList, list)
	call.Handle(p, api.IntakeDelete, remove)
	r := Receiver{p}
	p.Every("deferred reports", time.Minute, r.showDeferred)
	return r
}

func create(ctx context.Context, tx *call.Tx, in api.IntakeCreateInput) (none api.NewIntake, err error) {
	project, err := tx.Project(in.Project)
	if err != nil {
		return none, err
	}
	label, err := call.Names("label", []string{in.Label})
	if err != nil {
		return none, err
	}
	secret := "tbi_" + strings.ToLower(rand.Text()+rand.Text())
	row, err := intakedb.New(tx).IntakeInsert(ctx, intakedb.IntakeInsertParams{
		ID: call.NewID("intake"), Project: project.Key, Label: label[0], Format: in.Format, Status: cmp.Or(in.Status, api.StatusBacklog),
		SecretHash: call.HashToken(secret), Now: tx.Now(),
	})
	announce(tx, api.EventIntakeCreated, row)
	return api.NewIntake{ID: row.ID, URL: show(tx, row).URL, Secret: secret}, err
}

func list(ctx context.Context, tx *call.Tx, in api.IntakeListInput) (none api.List[api.Intake], err error) {
	project, err := tx.Project(in.Project)
	if err != nil {
		return none, err
	}
	after, err := call.After[string](tx, in.Page)
	if err != nil {
		return none, err
	}
	rows, err := intakedb.New(tx).IntakeList(ctx, project.Key, *cmp.Or(after, new("")), in.Size()+1)
	if err != nil {
		return none, err
	}
	intakes := make([]api.Intake, len(rows))
	for i, row := range rows {
		intakes[i] = show(tx, row)
	}
	return call.List(tx, in.Page, intakes, func(i int) string { return rows[i].ID })
}

func remove(ctx context.Context, tx *call.Tx, in api.IntakeDeleteInput) (api.Intake, error) {
	row, err := find(ctx, tx, in.ID)
	if err != nil {
		return api.Intake{}, err
	}
	announce(tx, api.EventIntakeDeleted, row)
	return show(tx, row), intakedb.New(tx).IntakeDelete(ctx, row.ID)
}

// find returns an intake of a project that the actor sees.
func find(ctx context.Context, tx *call.Tx, id string) (intakedb.Intake, error) {
	row, err := intakedb.New(tx).IntakeGet(ctx, id)
	if store.Missing(err) || (err == nil && !tx.Actor.Sees(row.Project)) {
		return row, errNotFound
	}
	return row, err
}

var errNotFound = words.Refuse(api.CodeNotFound, "intake.not_found")

func announce(tx *call.Tx, how api.EventType, row intakedb.Intake) {
	tx.Emit(api.Event{Type: how, Project: row.Project, Data: api.EventData{Args: map[string]string{"id": row.ID, "label": row.Label}}})
}

func show(tx *call.Tx, row intakedb.Intake) api.Intake {
	return api.Intake{
		ID: row.ID, Project: row.Project, Label: row.Label, Format: row.Format, Status: row.Status,
		URL:      tx.Pipeline.Settings.PublicURL + api.RouteIntake + row.ID,
		DailyCap: dailyCap, TasksToday: ofToday(tx, row).Made, ReceivedAt: row.ReceivedAt, CreatedAt: row.CreatedAt,
	}
}
