package call

import (
	"context"
	"encoding/json"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/feed"
)

// upToDate is the answer to a repeated call: its stored result, but for runs that have ended and messages that were edited since.
func (c *Call) upToDate(ctx context.Context, result []byte) (json.RawMessage, error) {
	switch c.spec {
	case api.ChatUnread.Spec:
		return c.withCurrentWords(ctx, result)
	case api.ChatSend.Spec, api.ChatEdit.Spec:
		return c.asItReadsNow(ctx, result)
	case api.TaskTake.Spec, api.ChatTake.Spec:
		return c.ifStillLive(ctx, result)
	}
	return result, nil
}

// ifStillLive refuses a take whose run has ended, since that would start work that cannot be handed in.
func (c *Call) ifStillLive(ctx context.Context, result []byte) (json.RawMessage, error) {
	var taken api.Taken
	if err := json.Unmarshal(result, &taken); err != nil || taken.Run == nil {
		return result, err
	}
	var ended, reason string
	if err := c.Pipeline.DB.QueryRow(ctx, "select end_reason, reason from runs where id = $1", taken.Run.ID).Scan(&ended, &reason); err != nil {
		return nil, err
	}
	if ended != "" {
		return nil, LeaseLost(taken.Run.ID, api.EndReason(ended), words.Plain(reason))
	}
	if c.spec == api.ChatTake.Spec {
		return c.withCurrentWords(ctx, result)
	}
	return result, nil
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
