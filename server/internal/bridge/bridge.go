// Package bridge keeps what a chat bridge needs to outlast its process: its
// settings, its place, its map of messages, and the lease that lets one instance run.
package bridge

import (
	"cmp"
	"context"
	"crypto/rand"
	"reflect"
	"strings"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/bridge/bridgedb"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/store"
)

// Register adds the operations to p.
func Register(p *call.Pipeline) {
	call.Handle(p, api.BridgeList, list)
	call.Handle(p, api.BridgeFind, find)
	call.Handle(p, api.BridgeLink, link)
	handleUnlocked(p, api.BridgeUpdate, update)
	handleUnlocked(p, api.BridgeHoldLease, hold)
	handleUnlocked(p, api.BridgePair, pair)
	handleUnlocked(p, api.BridgeSave, save)
	handleUnlocked(p, api.MemberLinkCode, linkCode)
	p.Every("notice stopped bridges", watchInterval, func(ctx context.Context) error { return noticeStopped(ctx, p) })
	p.Daily("bridge_messages", bridgedb.New(p.DB).MessageDeleteOld)
}

func list(ctx context.Context, tx *call.Tx, in api.BridgeListInput) (none api.List[api.Bridge], err error) {
	after, err := call.After[string](tx, in.Page)
	if err != nil {
		return none, err
	}
	rows, err := bridgedb.New(tx).BridgeList(ctx, *cmp.Or(after, new("")), in.Size()+1)
	if err != nil {
		return none, err
	}
	bridges := make([]api.Bridge, len(rows))
	for i, row := range rows {
		bridges[i] = show(tx, row)
	}
	return call.List(tx, in.Page, bridges, func(i int) string { return rows[i].Member })
}

func update(ctx context.Context, tx *call.Tx, in api.BridgeUpdateInput) (api.Bridge, error) {
	before, err := bridgedb.New(tx).BridgeLock(ctx, strings.ToLower(in.Member))
	if store.Missing(err) {
		return api.Bridge{}, words.Refuse(api.CodeNotFound, "bridge.not_found", "member", in.Member)
	} else if err != nil {
		return api.Bridge{}, err
	}
	if err := call.Unchanged(in.Expect, in, show(tx, before)); err != nil {
		return api.Bridge{}, err
	}
	row := before
	row.Language = cmp.Or(in.Language, row.Language)
	in.Types.Apply(&row.Types)
	if in.Quiet.Has() {
		row.Quiet = &in.Quiet.Value
	} else if in.Quiet.Given {
		row.Quiet = nil
	}
	if err := setReport(tx, &row, in.Report); err != nil {
		return api.Bridge{}, err
	}
	if in.Disconnect {
		// Taking the lease away stops the running instance from saving anything more about the old room.
		row.Room, row.SetupCode, row.State, row.Instance, row.LeaseUntil = nil, newCode(), map[string]string{}, "", tx.Now()
		if err := bridgedb.New(tx).MessageDeleteAll(ctx, row.Member); err != nil {
			return api.Bridge{}, err
		}
	}
	return write(ctx, tx, before, row)
}

// write stores row, and announces it if people can see a difference.
func write(ctx context.Context, tx *call.Tx, before, row bridgedb.Bridge) (api.Bridge, error) {
	shown := show(tx, row)
	if !reflect.DeepEqual(show(tx, before), shown) {
		tx.Emit(api.Event{Type: api.EventBridgeUpdated})
	}
	return shown, bridgedb.New(tx).BridgeUpdate(ctx, bridgedb.BridgeUpdateParams{
		Member: row.Member, Service: row.Service, Account: row.Account, Room: row.Room, SetupCode: row.SetupCode,
		Language: row.Language, Types: row.Types, Quiet: row.Quiet, Warnings: row.Warnings, State: row.State,
		Instance: row.Instance, LeaseUntil: row.LeaseUntil, Report: row.Report, ReportFrom: row.ReportFrom,
	})
}

func show(tx *call.Tx, row bridgedb.Bridge) api.Bridge {
	bridge := api.Bridge{
		Member: row.Member, Service: row.Service, Account: row.Account, Online: row.LeaseUntil.After(tx.Now()),
		Room: row.Room, Language: row.Language, Types: row.Types, Quiet: row.Quiet, Report: row.Report, Warnings: shownWarnings(tx, row),
	}
	if row.Types == nil {
		bridge.Types = api.DefaultBridgeTypes()
	}
	if row.Room == nil && tx.Actor.Level == api.LevelOwner {
		bridge.SetupCode = row.SetupCode
	}
	return bridge
}

// codeLife is how long a link code works.
const codeLife = 15 * time.Minute

// newCode has 60 bits: short enough to type, and far too many to guess by sending messages.
func newCode() string { return rand.Text()[:12] }

// handleUnlocked serves a write that no rule depends on, so it need not wait for the board.
func handleUnlocked[In, Out any](p *call.Pipeline, op api.Op[In, Out], fn func(context.Context, *call.Tx, In) (Out, error)) {
	call.HandleSteps(p, op, func(ctx context.Context, c *call.Call, in In) (Out, error) {
		return call.Commit(ctx, c, call.Unlocked, func(tx *call.Tx) (Out, error) { return fn(ctx, tx, in) })
	})
}
