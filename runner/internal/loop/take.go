package loop

import (
	"context"
	"slices"

	"uix.su/teamboard/api"
	"uix.su/teamboard/runner/internal/run"
)

const takeWaitSeconds = 25

// Wants is what a role takes, apart from the checks and commands that every runner does.
type Wants struct {
	Kinds      []api.RunKind
	RoutedOnly bool
}

// takeTask waits for work, a review, a check or a command.
func (l Loop) takeTask(ctx context.Context, duty *Duty) (run.Taken, error) {
	duty.Starts.Wait(ctx)
	in := duty.Wants.input(l.Self.Get())
	if len(in.Kinds) == 0 {
		return run.Taken{}, nil // the role only talks
	}
	taken, err := api.TaskTake.Call(ctx, l.Socket, in)
	return run.Taken{Run: taken.Run, Task: taken.Task}, err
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

func (l Loop) takeReply(ctx context.Context, _ *Duty) (run.Taken, error) {
	taken, err := api.ChatTake.Call(ctx, l.Socket, api.ChatTakeInput{WaitSeconds: takeWaitSeconds})
	return run.Taken{Run: taken.Run, Messages: taken.Messages}, err
}
