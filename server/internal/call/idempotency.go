package call

import (
	"bytes"
	"context"
	"encoding/json"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/feed"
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
		result = nil
	}
	tx.Queue(`insert into idempotency (member, key, input_hash, result, at) values ($1, $2, $3, $4, $5)
		on conflict (member, key) do update set input_hash = excluded.input_hash, result = excluded.result, at = excluded.at`,
		c.principal, c.Envelope.IdempotencyKey, c.input.hash(c.spec.Name), result, tx.now)
}

func (c *Call) replay(ctx context.Context, earlier *replay) (json.RawMessage, error) {
	switch {
	case !bytes.Equal(earlier.inputHash, c.input.hash(c.spec.Name)):
		return nil, api.Errorf(api.CodeConflict, "this idempotency key was used with other input; use a new key")
	case earlier.result == nil:
		return nil, api.Errorf(api.CodeConflict, "%s was already done with this key, and its secret is shown only once", c.spec.Name)
	case c.spec == api.ChatUnread.Spec:
		return c.withCurrentWords(ctx, earlier.result)
	case c.spec == api.ChatSend.Spec || c.spec == api.ChatEdit.Spec:
		return c.asItReadsNow(ctx, earlier.result)
	case c.spec != api.TaskTake.Spec && c.spec != api.ChatTake.Spec:
		return earlier.result, nil
	}
	// Answering a repeated take with a run that has ended would start work that cannot be handed in.
	var taken api.Taken
	if err := json.Unmarshal(earlier.result, &taken); err != nil || taken.Run == nil {
		return earlier.result, err
	}
	var ended, reason string
	if err := c.Pipeline.DB.QueryRow(ctx, "select end_reason, reason from runs where id = $1", taken.Run.ID).Scan(&ended, &reason); err != nil {
		return nil, err
	}
	if ended != "" {
		return nil, LeaseLost(taken.Run.ID, ended, reason)
	}
	if c.spec == api.ChatTake.Spec {
		return c.withCurrentWords(ctx, earlier.result)
	}
	return earlier.result, nil
}

// withCurrentWords reads a result's messages again, since an agent that lost the first reply must not be given what was edited since.
func (c *Call) withCurrentWords(ctx context.Context, result []byte) (json.RawMessage, error) {
	var given api.Messages
	if err := json.Unmarshal(result, &given); err != nil {
		return nil, err
	}
	var seqs []int64
	places := map[int64]int{}
	for i, event := range given.Messages {
		if event.Type == api.EventMessage {
			seqs, places[event.Seq] = append(seqs, event.Seq), i
		}
	}
	current, err := feed.BySeq(ctx, c.Pipeline.DB, seqs...)
	if err != nil {
		return nil, err
	}
	for _, message := range current {
		given.Messages[places[message.Seq]] = message
	}
	return json.Marshal(given)
}

// asItReadsNow reads a result that is one event again.
func (c *Call) asItReadsNow(ctx context.Context, result []byte) (json.RawMessage, error) {
	var event api.Event
	if err := json.Unmarshal(result, &event); err != nil {
		return nil, err
	}
	current, err := feed.BySeq(ctx, c.Pipeline.DB, event.Seq)
	if err != nil || len(current) == 0 {
		return result, err
	}
	return json.Marshal(current[0])
}

func (p *Pipeline) forgetKeys(ctx context.Context) error {
	_, err := p.DB.Exec(ctx, "delete from idempotency where at < $1", p.Now().Add(-keyLifetime))
	return err
}
