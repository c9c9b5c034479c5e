package runner

import (
	"context"
	"slices"
	"sync"
	"time"

	"uix.su/teamboard/api"
)

const (
	takeWaitSeconds = 25
	// shutdownGrace is how long a stopping runner may take to save and give back its work.
	shutdownGrace = 25 * time.Second
)

// offer is a run that the tracker has opened.
type offer struct {
	run      *api.Run
	task     *api.Task
	messages []api.Event
}

// serve takes runs until ctx ends or the token stops working, and returns when all have ended.
func (w *worker) serve(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	// last outlives ctx, for what must still be done on the way out.
	last, giveUp := context.WithCancel(context.WithoutCancel(ctx))
	defer giveUp()
	events, err := w.socket.Subscribe(ctx, api.EventSubscribeInput{Types: followed})
	if err != nil {
		return w.socket.Err()
	}
	w.log.Info("ready", "member", w.store.Member, "tracker", w.client.URL(), "work_dir", w.store.Root)

	var group sync.WaitGroup
	group.Go(func() { w.follow(ctx, events) })
	group.Go(func() { w.keepTidy(ctx) })
	group.Go(func() { w.fill(ctx, last, max(w.agent.Slots, 1), w.takeTask) })
	if w.agent.hasModel() {
		// Replies have a slot of their own, so that a busy agent still answers.
		group.Go(func() { w.fill(ctx, last, 1, w.takeMessages) })
	}
	select {
	case <-ctx.Done():
	case <-w.socket.Done():
	}
	stop()
	defer time.AfterFunc(shutdownGrace, giveUp).Stop()
	group.Wait()
	return w.socket.Err()
}

// fill keeps some slots busy.
func (w *worker) fill(ctx, last context.Context, slots int, take func(context.Context) (offer, error)) {
	var runs sync.WaitGroup
	defer runs.Wait()
	busy := make(chan struct{}, slots)
	for ctx.Err() == nil {
		select {
		case busy <- struct{}{}:
		case <-ctx.Done():
			return
		}
		asked := time.Now()
		offered, err := take(ctx)
		if err == nil && offered.run != nil {
			runs.Go(func() {
				defer func() { <-busy }()
				w.perform(ctx, last, offered)
			})
			continue
		}
		<-busy
		if err != nil && ctx.Err() == nil {
			w.log.Warn("cannot take work", "error", err)
		}
		// An answer that comes at once must not make this a busy loop.
		pause(ctx, time.Second-time.Since(asked))
	}
}

func (w *worker) takeTask(ctx context.Context) (offer, error) {
	// An agent that cannot start would otherwise race through the attempts of every task.
	if misfires := w.misfires.Load(); misfires > 2 {
		pause(ctx, time.Second<<min(misfires-3, 9))
	}
	in := api.TaskTakeInput{Kinds: slices.Clone(w.role.Takes), RoutedOnly: w.role.RoutedOnly, WaitSeconds: takeWaitSeconds}
	if !w.agent.hasModel() {
		in.Kinds, in.RoutedOnly = []api.RunKind{api.RunWork}, true
	}
	if me := w.me.Load(); me.Runner && len(me.Commands) > 0 {
		in.Kinds = append(in.Kinds, api.RunCheck)
		if !slices.Contains(in.Kinds, api.RunWork) {
			if offered, err := w.takeCommand(ctx, me); err != nil || offered.run != nil {
				return offered, err
			}
		}
	}
	if len(in.Kinds) == 0 {
		return offer{}, nil // the role only talks
	}
	taken, err := api.TaskTake.Call(ctx, w.socket, in)
	return offer{run: taken.Run, task: taken.Task}, err
}

// takeCommand serves a role that takes no work. The tracker counts on every
// runner for the commands that it offers, and has no take for those alone.
func (w *worker) takeCommand(ctx context.Context, me *api.Member) (offer, error) {
	in := api.TaskListInput{Page: api.Page{Limit: 200},
		TaskFilter: api.TaskFilter{Status: []api.Status{api.StatusTodo, api.StatusRejected}, Ready: new(true)}}
	for {
		page, err := api.TaskList.Call(ctx, w.socket, in)
		if err != nil {
			return offer{}, err
		}
		for _, task := range page.Items {
			if task.Command == nil || !slices.Contains(me.Commands, task.Command.Name) {
				continue
			}
			taken, err := api.TaskTake.Call(ctx, w.socket, api.TaskTakeInput{Task: task.Key})
			if api.CodeOf(err) != api.CodeConflict {
				return offer{run: taken.Run, task: taken.Task}, err
			}
		}
		if in.Cursor = page.NextCursor; in.Cursor == "" {
			return offer{}, nil
		}
	}
}

func (w *worker) takeMessages(ctx context.Context) (offer, error) {
	taken, err := api.ChatTake.Call(ctx, w.socket, api.ChatTakeInput{WaitSeconds: takeWaitSeconds})
	return offer{run: taken.Run, messages: taken.Messages}, err
}

// pause reports whether the time passed before ctx ended.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
