package feed

import (
	"context"
	"encoding/json"
	"fmt"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/store"
)

// The log keeps its numbers, but not its words. They are stored once, in the event that brought
// them, and are replaced there. A later event tells the readers that hold a copy.

// currentData gives an edit the present words of the message or the answer that it points to.
const currentData = `case when type = 'message_edited' then data || coalesce((
		select jsonb_build_object('text', coalesce(said.data -> 'text', said.data #> '{ask,answer}'), 'voice', said.data -> 'voice')
		from events said where said.seq = (shown.data ->> 'edits')::bigint
	), '{}') else data end`

// Rewrite queues the statement that replaces a stored event's data. The same transaction must add an event that rewrites reports.
func Rewrite(tx *store.Tx, event api.Event) error {
	data, err := json.Marshal(event.Data)
	if err != nil {
		return fmt.Errorf("encode %s: %w", event.Type, err)
	}
	tx.Queue("update events set data = $2 where seq = $1", event.Seq, data)
	return nil
}

// Erase queues the statement that leaves a marker in place of each of these events. It keeps who wrote when and where.
// As after Rewrite, the transaction must add an event that rewrites reports.
func Erase(tx *store.Tx, seqs []int64) {
	tx.Queue("update events set type = $2, data = '{}' where seq = any($1)", seqs, api.EventErased)
}

// EraseProject is Erase for all of a project's events. Their markers keep only the time, and so belong to no later project of that key.
func EraseProject(tx *store.Tx, project string) {
	tx.Queue("update events set type = $2, data = '{}', actor = '', via = '', project = '', task = '' where project = $1", project, api.EventErased)
}

// rewrites reports an event after which the copies of earlier ones may be out of date.
func rewrites(e *Entry) bool {
	return e.Type == api.EventMessageEdited || e.Type.Erases() || (e.Type == api.EventMemberUpdated && e.Data.Deleted)
}

// Reach waits until this server has read as far as a position that is stored. From then on, Next returns nothing that was rewritten before it.
func (f *Feed) Reach(ctx context.Context, stored api.Position) {
	for ctx.Err() == nil {
		f.mu.RLock()
		now, grown := f.position, f.grown
		f.mu.RUnlock()
		if now.Head >= stored.Head || now.Epoch != stored.Epoch {
			return
		}
		signal(f.behind)
		select {
		case <-grown:
		case <-ctx.Done():
		}
	}
}
