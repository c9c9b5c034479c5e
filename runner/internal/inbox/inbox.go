// Package inbox holds the messages that the tracker has handed to a run and its model has not read.
package inbox

import (
	"context"
	"slices"
	"sync"

	"uix.su/teamboard/api"
	"uix.su/teamboard/runner/internal/prompt"
	"uix.su/teamboard/runner/internal/run"
)

// Inbox is one run's. It is safe for concurrent use.
type Inbox struct {
	tracker api.Caller
	run     *run.Run

	// collecting keeps messages in order, and is taken before mu.
	collecting sync.Mutex
	mu         sync.Mutex
	messages   []api.Event
	// held is guarded by collecting.
	held  bool
	taken []api.Event
}

// New returns an empty Inbox.
func New(tracker api.Caller, r *run.Run) *Inbox { return &Inbox{tracker: tracker, run: r} }

// Listen collects messages as they are announced, so that a steer does not wait for a tool call.
func (i *Inbox) Listen(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-i.run.MessageArrived:
			i.collect(ctx, false)
		}
	}
}

// Hold keeps Listen from collecting while the run is about to end. The tracker counts
// a collected message as read, and keeps any other for the agent's next run.
func (i *Inbox) Hold() (release func()) {
	set := func(held bool) {
		i.collecting.Lock()
		defer i.collecting.Unlock()
		i.held = held
	}
	set(true)
	return func() {
		set(false)
		i.run.MessageArrived.Raise()
	}
}

// TakeAll empties the inbox, for the prompt that opens a turn.
func (i *Inbox) TakeAll(ctx context.Context) []api.Event { return i.take(ctx, true) }

// History empties the inbox, and returns all that it ever held, for a model that has lost its memory.
func (i *Inbox) History(ctx context.Context) []api.Event {
	i.take(ctx, true)
	i.mu.Lock()
	defer i.mu.Unlock()
	return slices.Clone(i.taken)
}

// Unread words new messages for a tool's result, and reports whether a steer is waiting.
// With a steer it leaves all of them, since that is about to cancel the turn and open the next.
func (i *Inbox) Unread(ctx context.Context) (text string, steered bool) {
	if text = i.run.Mask.Text(prompt.Unread(i.take(ctx, false))); text != "" {
		i.run.Transcript.Add(api.Entry{Kind: api.EntryPrompt, Text: text})
	}
	return text, i.Steered()
}

// Steered reports whether a steer is waiting.
func (i *Inbox) Steered() bool {
	i.mu.Lock()
	defer i.mu.Unlock()
	return slices.ContainsFunc(i.messages, isSteer)
}

func (i *Inbox) take(ctx context.Context, evenWithSteer bool) []api.Event {
	i.collect(ctx, true)
	i.mu.Lock()
	defer i.mu.Unlock()
	messages := i.messages
	if !evenWithSteer && slices.ContainsFunc(messages, isSteer) {
		return nil
	}
	i.messages, i.taken = nil, append(i.taken, messages...)
	return messages
}

func (i *Inbox) collect(ctx context.Context, forModel bool) {
	i.collecting.Lock()
	defer i.collecting.Unlock()
	if i.held && !forModel {
		return
	}
	unread, err := api.ChatUnread.Call(ctx, i.tracker, api.ChatUnreadInput{RunWrite: i.run.Fence()})
	if api.CodeOf(err) == api.CodeLeaseLost {
		i.run.Lease.CheckNow()
	}
	i.mu.Lock()
	defer i.mu.Unlock()
	i.messages = append(i.messages, unread.Messages...)
}

func isSteer(message api.Event) bool { return message.Data.Steer != "" }
