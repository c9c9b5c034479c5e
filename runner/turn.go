package runner

import (
	"context"
	"fmt"
	"sync"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/runner/internal/agent"
	"uix.su/teamboard/runner/internal/prompt"
)

// tick is the step of a turn's clocks. They count ticks, not time, so that a host that slept does not time out.
const tick = 100 * time.Millisecond

// turns prompts until the run is over: with new messages, or else once with a reminder.
func (c *conversation) turns(ctx context.Context, text string, pictures []agent.Picture) error {
	for reminded := false; ; pictures = nil {
		turn, err := c.turn(ctx, text, pictures)
		if c.over.Load() {
			return nil
		} else if err != nil {
			return err
		}
		answered := false
		if c.Kind == api.RunReply && !turn.Cancelled {
			if answered, err = c.answer(ctx, c.endpoint, turn.Text); err != nil {
				return err
			}
		}
		text = prompt.Unread(c.takeUnread(ctx, true))
		switch {
		case c.over.Load():
			return nil
		case text != "":
		case answered:
			return nil
		case !reminded:
			text, reminded = prompt.Nudge(c.Kind), true
		default:
			return unfinished(c.Kind, turn)
		}
	}
}

func unfinished(kind api.RunKind, turn agent.Turn) error {
	missing := map[api.RunKind]string{api.RunWork: "submitting", api.RunReview: "a verdict", api.RunReply: "an answer"}[kind]
	err := fmt.Errorf("the agent ended its turn without %s, also after a reminder (stop reason: %s)", missing, turn.StopReason)
	if turn.Text != "" {
		return fmt.Errorf("%w; it said: %s", err, turn.Text)
	}
	return err
}

func (c *conversation) turn(ctx context.Context, text string, pictures []agent.Picture) (agent.Turn, error) {
	ctx, stop := context.WithCancelCause(ctx)
	var watcher sync.WaitGroup
	defer watcher.Wait()
	defer stop(nil)
	watcher.Go(func() { stop(c.watch(ctx)) })
	// The model reads the prompt masked too, as a person may have pasted a secret into a task.
	text = c.mask.Text(text)
	c.transcript.Add(api.Entry{Kind: api.EntryPrompt, Text: text})
	return c.session.Prompt(ctx, text, pictures...)
}

// watch interrupts the turn for a steer, and returns why it must be given up, if it must.
func (c *conversation) watch(ctx context.Context) error {
	timeout, stall := c.w.agent.Timeout.or(DefaultTimeout), c.w.agent.StallTimeout.or(DefaultStallTimeout)
	var active time.Time
	var silent time.Duration
	for pause(ctx, tick) {
		if c.inbox.steered() {
			c.session.Cancel()
		}
		if c.waiting.Load() > 0 {
			silent = 0
			continue
		}
		c.spent, silent = c.spent+tick, silent+tick
		if latest := c.session.LastActive(); !latest.Equal(active) || c.endpoint.Busy() {
			active, silent = latest, 0
		}
		switch {
		case c.spent > timeout:
			return fmt.Errorf("the agent timed out after %s", timeout)
		case silent > stall:
			return fmt.Errorf("the agent stalled: it was silent for %s", stall)
		}
	}
	return nil
}
