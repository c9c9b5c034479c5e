package runner

import (
	"context"
	"slices"
	"sync"

	"uix.su/teamboard/api"
	"uix.su/teamboard/runner/internal/prompt"
)

// inbox holds the messages that the tracker has handed over and the model has not read.
type inbox struct {
	// collecting keeps messages in order, and is taken before mu.
	collecting sync.Mutex
	mu         sync.Mutex
	messages   []api.Event
}

func isSteer(message api.Event) bool { return message.Data.Steer != "" }

func (i *inbox) steered() bool {
	i.mu.Lock()
	defer i.mu.Unlock()
	return slices.ContainsFunc(i.messages, isSteer)
}

// listen collects messages as they are announced, so that a steer does not wait for a tool call.
func (r *run) listen(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-r.mail:
			r.collect(ctx)
		}
	}
}

func (r *run) collect(ctx context.Context) {
	r.inbox.collecting.Lock()
	defer r.inbox.collecting.Unlock()
	unread, err := api.ChatUnread.Call(ctx, r.w.socket, api.ChatUnreadInput{RunWrite: r.fence()})
	if api.CodeOf(err) == api.CodeLeaseLost {
		r.doubt.raise()
	}
	r.inbox.mu.Lock()
	defer r.inbox.mu.Unlock()
	r.inbox.messages = append(r.inbox.messages, unread.Messages...)
}

// takeUnread empties the inbox. Inside a turn it leaves it alone while there is
// a steer, which is about to cancel the turn and open the next.
func (r *run) takeUnread(ctx context.Context, betweenTurns bool) []api.Event {
	r.collect(ctx)
	r.inbox.mu.Lock()
	defer r.inbox.mu.Unlock()
	messages := r.inbox.messages
	if !betweenTurns && slices.ContainsFunc(messages, isSteer) {
		return nil
	}
	r.inbox.messages = nil
	return messages
}

// Unread words new messages for a tool's result, and reports whether a steer is waiting.
func (r *run) Unread(ctx context.Context) (text string, steered bool) {
	if text = r.mask.Text(prompt.Unread(r.takeUnread(ctx, false))); text != "" {
		r.transcript.Add(api.Entry{Kind: api.EntryPrompt, Text: text})
	}
	return text, r.inbox.steered()
}
