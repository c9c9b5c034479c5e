package conversation

import (
	"context"
	"sync"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/runner/internal/agent"
	"uix.su/teamboard/runner/internal/inbox"
	"uix.su/teamboard/runner/internal/permission"
	"uix.su/teamboard/runner/internal/prompt"
	"uix.su/teamboard/runner/internal/run"
	"uix.su/teamboard/runner/internal/tools"
	"uix.su/teamboard/runner/internal/wait"
)

// turns prompts a started agent.
type turns struct {
	run      *run.Run
	terms    Terms
	agent    *agent.Session
	endpoint *tools.Endpoint
	inbox    *inbox.Inbox
	gate     *permission.Gate
	watchdog watchdog
}

// play prompts until the run is over: with new messages, or else once with a reminder.
func (t *turns) play(ctx context.Context, text string, pictures []agent.Picture) error {
	for reminded := false; ; pictures = nil {
		turn, err := t.playOne(ctx, text, pictures)
		if t.run.Lease.Over() {
			return nil
		} else if err != nil {
			return err
		}
		done := false
		if t.terms.AfterTurn != nil && !turn.Cancelled {
			if done, err = t.terms.AfterTurn(ctx, t.endpoint, turn.Text); err != nil {
				return err
			}
		}
		release := t.inbox.Hold()
		text = prompt.Unread(t.inbox.TakeAll(ctx))
		switch {
		case t.run.Lease.Over():
			return nil
		case text != "":
		case done:
			return nil
		case !reminded:
			text, reminded = prompt.Reminder(t.run.Kind), true
		default:
			return unfinished(t.terms.Goal, turn)
		}
		release()
	}
}

func unfinished(goal words.Phrase, turn agent.Turn) error {
	err := words.Error("runner.unfinished", "goal", goal, "stop", turn.StopReason)
	if turn.Text != "" {
		return words.Error("runner.said", "cause", err, "text", turn.Text)
	}
	return err
}

func (t *turns) playOne(ctx context.Context, text string, pictures []agent.Picture) (agent.Turn, error) {
	ctx, stop := context.WithCancelCause(ctx)
	var watcher sync.WaitGroup
	defer watcher.Wait()
	defer stop(nil)
	watcher.Go(func() { stop(t.watch(ctx)) })
	// The model reads the prompt masked too, as a person may have pasted a secret into a task.
	text = t.run.Mask.Text(text)
	t.run.Transcript.Add(api.Entry{Kind: api.EntryPrompt, Text: text})
	return t.agent.Prompt(ctx, text, pictures...)
}

// watch interrupts the turn for a steer, and returns why it must be given up, if it must.
func (t *turns) watch(ctx context.Context) error {
	t.watchdog.beginTurn()
	for wait.Sleep(ctx, tick) {
		if t.inbox.Steered() {
			t.agent.Cancel()
		}
		now := activity{lastActive: t.agent.LastActive(), awaitsTool: t.endpoint.Busy(), awaitsPerson: t.gate.Waiting()}
		if err := t.watchdog.tick(now); err != nil {
			return err
		}
	}
	return nil
}
