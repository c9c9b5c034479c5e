package member

import (
	"context"
	"crypto/rand"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/member/memberdb"
	"uix.su/teamboard/server/internal/roster"
	"uix.su/teamboard/server/internal/store"
)

const firstTokenLabel = "first"

// newSecret's prefix lets a person or a scanner recognise a token that has leaked.
func newSecret() string { return "tb_" + rand.Text() + rand.Text()[:14] }

func createToken(ctx context.Context, tx *call.Tx, in api.TokenCreateInput) (api.NewToken, error) {
	m, err := tx.Member(in.Member)
	if err != nil {
		return api.NewToken{}, err
	}
	if in.Delegate && m.Kind != api.KindHuman {
		return api.NewToken{}, words.Invalid("delegate", "member.no_delegate", "member", m.Name)
	}
	noteIssue(tx, "token", m.Name)
	token, err := IssueToken(ctx, tx, m.Name, in.Label, in.Delegate)
	if err == nil && m.NoToken {
		roster.NoteTokens(tx.Tx, m.Name)
		_, err = Announce(ctx, tx, m.Name)
	}
	return token, err
}

// noteIssue tells the owners that there is a new way to act as a member.
func noteIssue(tx *call.Tx, credential, member string) {
	tx.Emit(api.Event{Type: api.EventCredentialIssued, Data: api.EventData{Code: credential, Args: map[string]string{"member": member}}})
}

// IssueToken makes a token, of which only the hash is stored.
func IssueToken(ctx context.Context, tx *call.Tx, name, label string, delegate bool) (api.NewToken, error) {
	return storeToken(ctx, tx, name, label, delegate, newSecret())
}

func storeToken(ctx context.Context, tx *call.Tx, name, label string, delegate bool, secret string) (api.NewToken, error) {
	token := api.NewToken{ID: call.NewID("tok"), Token: secret}
	return token, memberdb.New(tx).TokenInsert(ctx, memberdb.TokenInsertParams{
		ID: token.ID, Hash: call.HashToken(secret), Member: name, Label: label, Delegate: delegate,
	})
}

// RevokeLabelled revokes a member's tokens that have a label.
func RevokeLabelled(ctx context.Context, tx *call.Tx, name, label string) error {
	return memberdb.New(tx).TokenDeleteLabelled(ctx, name, label)
}

type tokenKey struct {
	At time.Time
	ID string
}

func listTokens(ctx context.Context, tx *call.Tx, in api.TokenListInput) (none api.List[api.Token], err error) {
	m, err := tx.Member(in.Member)
	if err != nil {
		return none, err
	}
	after, err := call.After[tokenKey](tx, in.Page)
	if err != nil {
		return none, err
	}
	query := memberdb.TokenListParams{Member: m.Name, MaxRows: int32(in.Size() + 1)}
	if after != nil {
		query.AfterTime, query.AfterID = after.At, after.ID
	}
	rows, err := memberdb.New(tx).TokenList(ctx, query)
	if err != nil {
		return none, err
	}
	tokens := make([]api.Token, len(rows))
	for i, row := range rows {
		tokens[i] = api.Token(row)
	}
	return call.List(tx, in.Page, tokens, func(i int) tokenKey { return tokenKey{tokens[i].CreatedAt, tokens[i].ID} })
}

func revokeToken(ctx context.Context, tx *call.Tx, in api.TokenRevokeInput) (api.Token, error) {
	row, err := memberdb.New(tx).TokenDelete(ctx, in.ID)
	if store.Missing(err) {
		return api.Token{}, words.Refuse(api.CodeNotFound, "member.no_such_token")
	} else if err != nil {
		return api.Token{}, err
	}
	roster.NoteTokens(tx.Tx, row.Member)
	_, err = Announce(ctx, tx, row.Member)
	return api.Token(row), err
}
