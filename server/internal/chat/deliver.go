package chat

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/ask"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/chat/chatdb"
	"uix.su/teamboard/server/internal/feed"
	"uix.su/teamboard/server/internal/store"
	"uix.su/teamboard/server/internal/task"
)

const (
	// maxFailures is how many reply runs may fail on one message before a person is asked.
	maxFailures    = 3
	askReplyFailed = "reply_failed"
	answerSkip     = "skip"
)

func (r rules) take(ctx context.Context, c *call.Call, in api.ChatTakeInput) (api.Messages, error) {
	if err := r.tasks.NoteTakes(ctx, c, api.RunReply); err != nil {
		return api.Messages{}, err
	}
	taken := api.Messages{Messages: []api.Event{}}
	want := task.Want{Member: c.Actor.Member, Kinds: []api.RunKind{api.RunReply}}
	err := r.tasks.Await(ctx, c, want, in.WaitSeconds, func() (string, error) {
		// An idle agent looks without the lock.
		if err := c.Read(ctx, func(tx *call.Tx) error { _, err := nextThread(ctx, tx); return err }); err != nil {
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

func nextThread(ctx context.Context, tx *call.Tx) (thread chatdb.DeliveryNextThreadRow, err error) {
	projects, err := task.OpenProjects(ctx, tx)
	if err != nil {
		return thread, err
	}
	if thread, err = chatdb.New(tx).DeliveryNextThread(ctx, tx.Actor.Name, projects); store.Missing(err) {
		err = task.ErrNothing
	}
	return thread, err
}

func openReply(ctx context.Context, tx *call.Tx, leaseSeconds int) (out api.Messages, err error) {
	db := chatdb.New(tx)
	thread, err := nextThread(ctx, tx)
	if err != nil {
		return out, err
	}
	pending, err := db.DeliveryListThread(ctx, tx.Actor.Name, thread.Project, thread.Task)
	if err != nil {
		return out, err
	}
	run := task.Run{Kind: api.RunReply, Project: thread.Project, Task: thread.Task, Git: task.ReadOnlyGit(tx, thread.Project)}
	var seqs []int64
	for _, delivery := range pending {
		seqs = append(seqs, delivery.Seq)
		// The latest origin counts, but an agent's words do not displace a person's request.
		if fromPerson(delivery) || !slices.ContainsFunc(pending, fromPerson) {
			run.Origin = delivery.Origin
		}
	}
	if run, err = task.StartRun(ctx, tx, run, leaseSeconds); err != nil {
		return out, err
	}
	if err := db.DeliveryCollect(ctx, run.ID, tx.Actor.Name, seqs); err != nil {
		return out, err
	}
	out.Run = new(task.ShowRun(run))
	out.Messages, err = feed.BySeq(ctx, tx, seqs...)
	return out, err
}

func fromPerson(d chatdb.DeliveryListThreadRow) bool {
	return d.Origin == fmt.Sprint(personOrigin, d.Seq)
}

func unread(ctx context.Context, c *call.Call, _ api.ChatUnreadInput) (api.Messages, error) {
	// The fence holds the run, and a reply run is never opened in its thread meanwhile.
	return call.Commit(ctx, c, call.Shared, func(tx *call.Tx) (out api.Messages, err error) {
		seqs, err := chatdb.New(tx).DeliveryCollectUnread(ctx, chatdb.DeliveryCollectUnreadParams{
			Run: tx.Run.ID, Member: tx.Actor.Name, Project: tx.Run.Project, Task: tx.Run.Task,
			// An agent that opens no reply runs would otherwise never hear what was said elsewhere.
			Anywhere: !slices.Contains(tx.Actor.Takes, api.RunReply),
		})
		if out.Messages = []api.Event{}; err != nil || len(seqs) == 0 {
			return out, err
		}
		out.Messages, err = feed.BySeq(ctx, tx, seqs...)
		out.Messages = slices.DeleteFunc(out.Messages, func(e api.Event) bool { return !tx.Actor.Sees(e.Project) })
		return out, err
	})
}

// onRunEnded counts a run's messages as delivered if it completed, and queues them again if not.
func onRunEnded(ctx context.Context, tx *call.Tx, event api.Event) error {
	db, run := chatdb.New(tx), event.Data.Run
	// Somebody who stops a reply does not want it started again; a pause or a budget only puts it off.
	dismissed := run.Kind == api.RunReply && run.EndReason == api.EndStopped && event.Actor != ""
	if err := db.DeliveryFinish(ctx, run.Member, run.ID, run.EndReason == api.EndCompleted || run.EndReason == api.EndAsked || dismissed); err != nil {
		return err
	}
	cause, err := db.RunCause(ctx, run.ID)
	if err != nil {
		return err
	}
	failed := 0
	if run.Kind == api.RunReply && run.EndReason != api.EndStopped && cause == "" {
		failed = 1
	}
	returned, err := db.DeliveryReturn(ctx, failed, run.Member, run.ID)
	if err != nil || failed == 0 || len(returned) == 0 {
		return err
	}
	return holdBack(ctx, tx, run, returned)
}

func holdBack(ctx context.Context, tx *call.Tx, run *api.Run, returned []chatdb.DeliveryReturnRow) error {
	hold, failures := chatdb.DeliveryHoldParams{Member: run.Member, NotBefore: tx.Now()}, 0
	for _, delivery := range returned {
		hold.Seqs, failures = append(hold.Seqs, delivery.Seq), max(failures, delivery.Failures)
	}
	if run.EndReason == api.EndFailed {
		hold.NotBefore = *task.Backoff(tx, failures)
	}
	if failures >= maxFailures {
		opened, err := ask.Open(ctx, tx, ask.Question{
			Project: run.Project, Task: run.Task, Aside: true, Options: []string{ask.Retry, answerSkip},
			Code: askReplyFailed, Args: map[string]string{"member": run.Member, "reason": run.Reason},
			Text: fmt.Sprintf("%s failed %d times to answer a message. Try again, or skip it? %s", run.Member, failures, run.Reason),
		})
		if err != nil {
			return err
		}
		hold.Ask = opened.ID
	}
	return chatdb.New(tx).DeliveryHold(ctx, hold)
}

func onAskClosed(ctx context.Context, tx *call.Tx, event api.Event) error {
	db, a := chatdb.New(tx), event.Data.Ask
	switch {
	case a.Code == askReplyFailed && (a.State == api.AskExpired || strings.EqualFold(a.Answer, answerSkip)):
		return db.DeliveryDrop(ctx, a.ID)
	case a.Code == askReplyFailed:
		return db.DeliveryRetry(ctx, a.ID)
	case a.State != api.AskAnswered || a.Kind != api.AskQuestion || a.Run == "":
		return nil
	}
	run, err := db.RunOfAsk(ctx, a.Run)
	if err != nil || run.Kind != string(api.RunReply) {
		return err
	}
	// No task comes back with this answer, so it reaches the asker as a message.
	quote := "> " + strings.ReplaceAll(call.Clip(a.Text, 2000), "\n", "\n> ")
	if tx.Actor.Person() {
		run.Origin = ""
	}
	_, err = post(ctx, tx, api.Event{
		Type: api.EventMessage, Project: a.Project, Task: a.Task,
		Data: api.EventData{Text: quote + "\n\n" + a.Answer, Mentions: []string{a.From}, Wakes: []string{a.From}},
	}, run.Origin)
	return err
}
