package bridge

import (
	"cmp"
	"context"
	"crypto/subtle"
	"strings"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/bridge/bridgedb"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/store"
)

var (
	errNoBridge = words.Refuse(api.CodeForbidden, "bridge.only")
	errNoLease  = words.Refuse(api.CodeLeaseLost, "bridge.no_lease")
)

func hold(ctx context.Context, tx *call.Tx, in api.BridgeHoldInput) (held api.BridgeHold, err error) {
	if tx.Actor.Kind != api.KindBridge {
		return held, errNoBridge
	}
	if err := bridgedb.New(tx).BridgeInsert(ctx, tx.Actor.Name, in.Service, newCode()); err != nil {
		return held, err
	}
	before, err := bridgedb.New(tx).BridgeLock(ctx, tx.Actor.Name)
	if err != nil {
		return held, err
	}
	if before.Instance != in.Instance && (in.Renew || before.Instance != "" && before.LeaseUntil.After(tx.Now())) {
		return held, errNoLease
	}
	row := before
	row.Service, row.Account, row.Warnings = in.Service, cmp.Or(in.Account, row.Account), warningsAfter(before, in)
	row.Instance, row.LeaseUntil = in.Instance, tx.Now().Add(time.Duration(in.LeaseSeconds)*time.Second)
	held.State = row.State
	if held.ReportDue, err = reportDue(tx, row); err != nil {
		return held, err
	}
	held.Bridge, err = write(ctx, tx, before, row)
	return held, err
}

func pair(ctx context.Context, tx *call.Tx, in api.BridgePairInput) (api.Bridge, error) {
	before, err := fenced(ctx, tx, in.BridgeWrite)
	if err != nil {
		return api.Bridge{}, err
	}
	right := subtle.ConstantTimeCompare([]byte(strings.ToUpper(in.Code)), []byte(before.SetupCode)) == 1
	if in.Code != "" && (!right || before.Room != nil) {
		return api.Bridge{}, words.Invalid("code", "bridge.wrong_setup_code")
	}
	row := before
	if row.Room = &in.Room; before.Room == nil {
		row.ReportFrom = tx.Now()
	}
	return write(ctx, tx, before, row)
}

// fenced locks the caller's bridge, unless another instance has held its lease since this one.
func fenced(ctx context.Context, tx *call.Tx, in api.BridgeWrite) (bridgedb.Bridge, error) {
	if tx.Actor.Kind != api.KindBridge {
		return bridgedb.Bridge{}, errNoBridge
	}
	row, err := bridgedb.New(tx).BridgeLock(ctx, tx.Actor.Name)
	if store.Missing(err) || (err == nil && row.Instance != in.Instance) {
		err = errNoLease
	}
	return row, err
}
