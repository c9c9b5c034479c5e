package call

import (
	"bytes"
	"context"
	"encoding/json"
	"time"

	"github.com/tidwall/gjson"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/store"
)

const (
	maxKeyLength = 200
	keyLifetime  = 24 * time.Hour
)

// replay interrupts a call whose key already has a committed result.
type replay struct{ inputHash, result []byte }

func (*replay) Error() string { return "the idempotency key was used before" }

const earlierSQL = "select input_hash, result from idempotency where member = $1 and key = $2 and at > $3"

// keyLock makes a concurrent repeat wait for the first.
func (c *Call) keyLock() []store.Lock {
	if c.Envelope.IdempotencyKey == "" {
		return nil
	}
	return []store.Lock{{Kind: store.LockIdempotency, Name: c.principal + " " + c.Envelope.IdempotencyKey}}
}

func (c *Call) record(tx *Tx, result []byte) {
	if c.Envelope.IdempotencyKey == "" {
		return
	}
	if c.spec.Secret {
		result = withoutSecret(result)
	}
	tx.Queue(`insert into idempotency (member, key, input_hash, result, at) values ($1, $2, $3, $4, $5)
		on conflict (member, key) do update set input_hash = excluded.input_hash, result = excluded.result, at = excluded.at`,
		c.principal, c.Envelope.IdempotencyKey, c.input.hash(c.spec.Name), result, tx.now)
}

// withoutSecret keeps only the id of what was made, by which a caller who lost the reply can remove it.
func withoutSecret(result []byte) []byte {
	if id := gjson.GetBytes(result, "id"); id.Exists() {
		return []byte(`{"id":` + id.Raw + `}`)
	}
	return nil
}

func (c *Call) replay(ctx context.Context, earlier *replay) (json.RawMessage, error) {
	switch {
	case !bytes.Equal(earlier.inputHash, c.input.hash(c.spec.Name)):
		return nil, words.Refuse(api.CodeConflict, "request.key_reused")
	case c.spec.Secret && gjson.GetBytes(earlier.result, "id").Exists():
		return nil, words.Refuse(api.CodeConflict, "request.secret_shown", "id", gjson.GetBytes(earlier.result, "id").String())
	case c.spec.Secret:
		return nil, words.Refuse(api.CodeConflict, "request.secret_shown")
	case len(earlier.result) == 0:
		return nil, words.Refuse(api.CodeConflict, "erase.repeated")
	}
	return c.upToDate(ctx, earlier.result)
}

func (p *Pipeline) forgetKeys(ctx context.Context) error {
	_, err := p.DB.Exec(ctx, "delete from idempotency where at < $1", p.Now().Add(-keyLifetime))
	return err
}
