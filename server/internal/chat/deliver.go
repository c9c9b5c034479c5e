package chat

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/ask"
	"uix.su/teamboard/server/internal/budget"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/chat/delivery"
	"uix.su/teamboard/server/internal/dispatch"
	"uix.su/teamboard/server/internal/feed"
	"uix.su/teamboard/server/internal/run"
	"uix.su/teamboard/server/internal/store"
)

type taker struct{ dispatcher *dispatch.Dispatcher }

func (t taker) take(ctx context.Context, c *call.Call, in api.ChatTakeInput) (api.Messages, error) {
	if err := dispatch.NoteTakes(ctx, c, api.RunReply); err != nil {
		return api.Messages{}, err
	}
	taken := api.Messages{Messages: []api.Event{}}
	want := dispatch.Want{Member: c.Actor.Member, Kinds: []api.RunKind{api.RunReply}}
	err := t.dispatcher.Await(ctx, c, want, in.WaitSeconds, func() (string, error) {
		// An idle agent looks without the lock.
		if err := c.Read(ctx, func(tx *call.Tx) error { _, _, err := next(ctx, tx); return err }); err != nil {
			return "", err
		}
		opened, err := call.Commit(ctx, c, call.Exclusive, func(tx *call.Tx) (api.Messages, error) { return openReply(ctx, tx, in.LeaseSeconds) })
		if err == nil {
			taken = opened
		}
		return "", err
	})
	return taken, err
}

// next finds a question for the actor, which holds up a task, or else a thread.
func next(ctx context.Context, tx *call.Tx) (question *ask.Addressed, thread *delivery.Thread, err error) {
	projects, allowed := budget.OpenProjects(tx)
	if !allowed {
		return nil, nil, dispatch.ErrNothing
	}
	if question, err = ask.NextAddressed(ctx, tx, projects); question != nil || err != nil {
		return question, nil, err
	}
	if thread, err = delivery.NextThread(ctx, tx, projects); thread == nil && err == nil {
		err = dispatch.ErrNothing
	}
	return nil, thread, err
}

func openReply(ctx context.Context, tx *call.Tx, leaseSeconds int) (out api.Messages, err error) {
	question, thread, err := next(ctx, tx)
	if err != nil {
		return out, err
	}
	if question != nil {
		return openQuestion(ctx, tx, *question, leaseSeconds)
	}
	pending, err := delivery.InThread(ctx, tx, *thread)
	if err != nil || len(pending) == 0 {
		return out, cmp.Or(err, dispatch.ErrNothing) // a live run has just collected them
	}
	reply := run.Run{Run: api.Run{ID: run.NewID(), Kind: api.RunReply, Project: thread.Project, Task: thread.Task}}
	if reply.Git, err = codeFor(ctx, tx, thread.Project, thread.Task); err != nil {
		return out, err
	}
	var seqs []int64
	for _, message := range pending {
		seqs = append(seqs, message.Seq)
	}
	if out.Messages, err = oneReply(ctx, tx, seqs); err != nil {
		return out, err
	}
	pending, seqs = pending[:len(out.Messages)], seqs[:len(out.Messages)]
	for _, message := range pending {
		// The latest origin counts, but an agent's words do not displace a person's request.
		if fromPerson(message) || !slices.ContainsFunc(pending, fromPerson) {
			reply.Origin = message.Origin
		}
	}
	if reply, err = run.Start(ctx, tx, reply, leaseSeconds); err != nil {
		return out, err
	}
	out.Run = &reply.Run
	return out, delivery.Collect(ctx, tx, reply.ID, seqs)
}

// oneReply loads the oldest of these messages, as many as fit in a reply. The others wait for the next call.
func oneReply(ctx context.Context, tx *call.Tx, seqs []int64) ([]api.Event, error) {
	messages, err := feed.PageBySeq(ctx, tx, seqs)
	messages, _ = call.Fit(messages, store.PageBytes)
	return messages, err
}

func fromPerson(message delivery.Pending) bool {
	return message.Origin == fmt.Sprint(personOrigin, message.Seq)
}

func unread(ctx context.Context, tx *call.Tx, _ api.ChatUnreadInput) (out api.Messages, err error) {
	out.Messages = []api.Event{}
	collected, err := delivery.CollectUnread(ctx, tx)
	if err != nil {
		return out, err
	}
	waiting, err := delivery.Corrections(ctx, tx)
	if err != nil || len(collected)+len(waiting) == 0 {
		return out, err
	}
	corrections := map[int64]delivery.Correction{}
	for _, correction := range waiting {
		corrections[correction.Edit] = correction
	}
	events, err := oneReply(ctx, tx, slices.AppendSeq(slices.Clone(collected), maps.Keys(corrections)))
	if err != nil {
		return out, err
	}
	var given []int64
	for _, event := range events {
		if correction, ok := corrections[event.Seq]; ok {
			event = asCorrection(event, correction, tx.Run.ID)
		}
		if given = append(given, event.Seq); tx.Actor.Sees(event.Project) {
			out.Messages = append(out.Messages, event)
		}
	}
	left := slices.DeleteFunc(collected, func(seq int64) bool { return slices.Contains(given, seq) })
	return out, cmp.Or(delivery.PutBack(ctx, tx, left), delivery.CollectCorrections(ctx, tx, given))
}
