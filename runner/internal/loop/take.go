package loop

import (
	"context"
	"slices"

	"uix.su/teamboard/api"
	"uix.su/teamboard/runner/internal/member"
	"uix.su/teamboard/runner/internal/run"
	"uix.su/teamboard/runner/internal/wait"
)

const takeWaitSeconds = 25

// Wants is what a role takes, apart from the checks and commands that every runner does.
type Wants struct {
	Kinds      []api.RunKind
	RoutedOnly bool
}

// Tasks is the queue of work, reviews, checks and commands. It slows down while
// starts fail: an agent that cannot start would race through the attempts of every task.
func Tasks(tracker api.Caller, self *member.Self, wants Wants, slots int, starts *wait.Backoff) Queue {
	return Queue{Slots: slots, Take: func(ctx context.Context) (run.Taken, error) {
		starts.Wait(ctx)
		in := wants.input(self.Get())
		if len(in.Kinds) == 0 {
			return run.Taken{}, nil // the role only talks
		}
		taken, err := api.TaskTake.Call(ctx, tracker, in)
		return run.Taken{Run: taken.Run, Task: taken.Task}, err
	}}
}

func (w Wants) input(me api.Member) api.TaskTakeInput {
	in := api.TaskTakeInput{Kinds: slices.Clone(w.Kinds), RoutedOnly: w.RoutedOnly, WaitSeconds: takeWaitSeconds}
	// The tracker counts on every runner for the commands that it offers, whatever its role.
	if me.Runner && len(me.Commands) > 0 {
		in.Kinds = append(in.Kinds, api.RunCheck)
		if !slices.Contains(in.Kinds, api.RunWork) {
			in.Kinds, in.CommandsOnly = append(in.Kinds, api.RunWork), true
		}
	}
	return in
}

// Replies is the queue of messages. It has a slot of its own, so that a busy agent still answers.
func Replies(tracker api.Caller) Queue {
	return Queue{Slots: 1, Take: func(ctx context.Context) (run.Taken, error) {
		taken, err := api.ChatTake.Call(ctx, tracker, api.ChatTakeInput{WaitSeconds: takeWaitSeconds})
		return run.Taken{Run: taken.Run, Messages: taken.Messages}, err
	}}
}
