package bridge

import (
	"context"
	"slices"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/bridge/bridgedb"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/store"
)

const (
	watchInterval = 5 * time.Second
	// restartTime is how long a bridge may be without its lease before it counts as stopped.
	restartTime = 10 * time.Second
)

// noticeStopped speaks for the bridges that cannot: nothing else happens when a lease runs out.
func noticeStopped(ctx context.Context, p *call.Pipeline) error {
	lapsed, err := bridgedb.New(p.DB).BridgeListLapsed(ctx, p.Now().Add(-restartTime))
	if err != nil {
		return err
	}
	for _, row := range lapsed {
		if explainsStop(row.Warnings) {
			continue
		}
		if err := p.SystemAs(ctx, call.Unlocked, func(tx *call.Tx) error { return markStopped(ctx, tx, row.Member) }); err != nil {
			return err
		}
	}
	return nil
}

// markStopped replaces the bridge's own warnings, which nobody keeps true any more.
func markStopped(ctx context.Context, tx *call.Tx, member string) error {
	before, err := bridgedb.New(tx).BridgeLock(ctx, member)
	if store.Missing(err) {
		return nil
	}
	if err != nil || before.LeaseUntil.After(tx.Now().Add(-restartTime)) || explainsStop(before.Warnings) {
		return err
	}
	row, stopped := before, api.BridgeWarning{Code: api.BridgeStopped}
	stopped.Text = words.OfBridgeWarning(row.Service, row.Member, stopped).In(row.Language)
	row.Warnings = []api.BridgeWarning{stopped}
	_, err = write(ctx, tx, before, row)
	return err
}

func explainsStop(warnings []api.BridgeWarning) bool {
	return slices.ContainsFunc(warnings, func(w api.BridgeWarning) bool { return w.Code == api.BridgeStopped || w.Code == api.BridgeTokenRefused })
}

// warningsAfter hands a lost connection on to an instance that has only just begun, and has yet to try its own.
// Otherwise a bridge that is restarted over and over would look healthy after each start.
func warningsAfter(before bridgedb.Bridge, in api.BridgeHoldInput) []api.BridgeWarning {
	warnings := append([]api.BridgeWarning{}, in.Warnings...)
	if in.Renew || len(warnings) > 0 {
		return warnings
	}
	for _, warning := range before.Warnings {
		if warning.Code == api.BridgeTokenRefused || warning.Code == api.BridgeUnreachable {
			warnings = append(warnings, warning)
		}
	}
	return warnings
}

// shownWarnings are none for a disabled member, which is how an owner retires a bridge.
func shownWarnings(tx *call.Tx, row bridgedb.Bridge) []api.BridgeWarning {
	shown := []api.BridgeWarning{}
	if member := tx.Roster.Members[row.Member]; member == nil || member.Disabled {
		return shown
	}
	for _, warning := range row.Warnings {
		if tx.Actor.Level != api.LevelOwner && tx.Actor.Name != row.Member {
			warning.Detail = ""
		}
		shown = append(shown, warning)
	}
	return shown
}
