package bridge

import (
	"context"
	"encoding/json"
	"maps"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/bridge/bridgedb"
	"uix.su/teamboard/server/internal/call"
)

func save(ctx context.Context, tx *call.Tx, in api.BridgeSaveInput) (none api.Empty, err error) {
	row, err := fenced(ctx, tx, in.BridgeWrite)
	if err != nil {
		return none, err
	}
	maps.Copy(row.State, in.State)
	maps.DeleteFunc(row.State, func(_, value string) bool { return value == "" })
	size := 0
	for key, value := range row.State {
		size += len(key) + len(value)
	}
	if size > api.MaxTextBytes {
		return none, words.Refuse(api.CodeTooLarge, "bridge.state_full", "limit", api.MaxTextBytes)
	}
	if _, err := write(ctx, tx, row, row); err != nil || len(in.Messages) == 0 {
		return none, err
	}
	messages, err := json.Marshal(in.Messages)
	if err != nil {
		return none, err
	}
	return none, bridgedb.New(tx).MessageInsert(ctx, row.Member, messages)
}

func find(ctx context.Context, tx *call.Tx, in api.BridgeFindInput) (found api.Items[api.BridgeMessage], err error) {
	if tx.Actor.Kind != api.KindBridge {
		return found, errNoBridge
	}
	rows, err := bridgedb.New(tx).MessageFind(ctx, bridgedb.MessageFindParams{Member: tx.Actor.Name, ID: in.ID, Seq: in.Seq, Subject: in.Subject, Task: in.Task})
	found.Items = make([]api.BridgeMessage, len(rows))
	for i, row := range rows {
		found.Items[i] = api.BridgeMessage(row)
	}
	return found, err
}
