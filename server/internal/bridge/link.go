package bridge

import (
	"context"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/bridge/bridgedb"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/member"
	"uix.su/teamboard/server/internal/store"
)

// linkCode replaces the caller's earlier code.
func linkCode(ctx context.Context, tx *call.Tx, _ api.LinkCodeInput) (api.LinkCode, error) {
	code := api.LinkCode{Code: newCode(), ExpiresAt: tx.Now().Add(codeLife)}
	return code, bridgedb.New(tx).LinkCodePut(ctx, tx.Actor.Name, call.HashToken(code.Code), code.ExpiresAt)
}

func link(ctx context.Context, tx *call.Tx, in api.BridgeLinkInput) (api.Member, error) {
	bridge, err := fenced(ctx, tx, in.BridgeWrite)
	if err != nil {
		return api.Member{}, err
	}
	if in.Cancel == (in.Account != "") {
		return api.Member{}, words.Invalid("account", "bridge.account_or_cancel")
	}
	name, err := bridgedb.New(tx).LinkCodeUse(ctx, call.HashToken(strings.ToUpper(in.Code)), tx.Now())
	if store.Missing(err) {
		return api.Member{}, words.Invalid("code", "bridge.wrong_link_code")
	} else if err != nil {
		return api.Member{}, err
	}
	if in.Cancel {
		return tx.Roster.Members[name].Member, nil
	}
	return member.Link(ctx, tx, name, bridge.Service+":"+in.Account)
}
