package bridge

import (
	"context"
	"fmt"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/member"
)

// Token returns a new token for a bridge inside a server, and makes its member on
// first use. It revokes the token that was last made under this label.
func Token(ctx context.Context, p *call.Pipeline, name, label string) (secret string, err error) {
	err = p.System(ctx, func(tx *call.Tx) error {
		if existing := tx.Roster.Members[name]; existing == nil || existing.Deleted {
			_, err := member.Create(ctx, tx, api.MemberCreateInput{Name: name, Kind: api.KindBridge,
				MemberFields: api.MemberFields{Level: api.LevelManager}})
			if err != nil {
				return err
			}
		} else if existing.Kind != api.KindBridge {
			return fmt.Errorf("the member %s is no bridge; run the bridge as a command of its own, under another name", name)
		}
		if err := member.RevokeLabelled(ctx, tx, name, label); err != nil {
			return err
		}
		token, err := member.IssueToken(ctx, tx, name, label, false)
		secret = token.Token
		return err
	})
	return secret, err
}
