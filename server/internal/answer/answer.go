// Package answer serves asking and answering, with all that follows from them for runs, tasks and conversations.
package answer

import (
	"context"
	"slices"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/ask"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/chat"
	"uix.su/teamboard/server/internal/chat/delivery"
	"uix.su/teamboard/server/internal/dispatch"
	"uix.su/teamboard/server/internal/merge"
	"uix.su/teamboard/server/internal/review"
	"uix.su/teamboard/server/internal/run"
	"uix.su/teamboard/server/internal/task"
)

// Register adds the operations to p.
func Register(p *call.Pipeline, queue *merge.Queue) {
	call.Handle(p, api.AskCreate, create)
	call.HandleSteps(p, api.AskAnswer, answerer{queue}.answer)
	p.Every("renew outdated Asks", time.Minute, renewOutdated(p))
}

// create frees the slot of a run that asks a question, and shows the wait on its task.
func create(ctx context.Context, tx *call.Tx, in api.AskCreateInput) (api.Ask, error) {
	in, err := address(ctx, tx, in)
	if err != nil {
		return api.Ask{}, err
	}
	a, err := ask.OpenForRun(ctx, tx, in)
	if err != nil {
		return a, err
	}
	set := task.Open(tx)
	if a.Kind == api.AskQuestion {
		_, err = dispatch.End(ctx, set, run.Ending{How: api.EndAsked}, a.Run)
	} else if a.Task != "" {
		err = set.TouchKeys(ctx, []string{a.Task})
	}
	if err != nil {
		return a, err
	}
	if err := review.Save(ctx, set); err != nil {
		return a, err
	}
	return a, ask.KeepEvent(ctx, tx, a)
}

// answer is the write of ask.answer. revert makes the task for an answer that undoes a merge, and is nil for any other.
func answer(ctx context.Context, tx *call.Tx, in api.AskAnswerInput, revert func(*call.Tx) (api.Task, error)) (api.Ask, error) {
	a, err := ask.Find(ctx, tx, in.Ask)
	if err != nil {
		return a, err
	}
	if err := mayAnswer(ctx, tx, a, in.Answer); err != nil {
		return a, err
	}
	if err := ask.Answerable(tx, a, in.Answer); err != nil {
		return a, err
	}
	if !ask.Settles(a, in.Answer) {
		kept, err := chat.Remark(ctx, tx, a, in.Answer)
		a.Seq = kept.Seq
		return a, err
	}
	if a, err = ask.Answer(ctx, tx, a, in.Answer); err != nil {
		return a, err
	}
	apply := applyToTasks
	if a.Code == ask.SkippedCI && a.Answer == api.Allow {
		apply = allowSkips
	}
	if err := apply(ctx, tx, a); err != nil {
		return a, err
	}
	switch {
	case revert != nil:
		_, err = revert(tx)
	case a.Code == ask.Login:
		var member string
		if member, err = ask.Subject(ctx, tx, a); err == nil {
			err = dispatch.Resume(ctx, tx, member)
		}
	case a.Code == ask.ReplyFailed:
		err = delivery.Resume(ctx, tx, a)
	case a.Kind == api.AskQuestion && a.Run != "":
		err = chat.PassOnAnswer(ctx, tx, a)
	}
	if err != nil || a.Kind != api.AskQuestion {
		return a, err
	}
	events, err := tx.Events(ctx)
	a.Seq = events[slices.IndexFunc(events, func(e api.Event) bool { return e.Type == api.EventAskAnswered })].Seq
	return a, err
}

func applyToTasks(ctx context.Context, tx *call.Tx, a api.Ask) error {
	keys, err := ask.Tasks(ctx, tx, a)
	if err != nil {
		return err
	}
	set := task.Open(tx)
	tasks, err := set.Load(ctx, keys)
	if err != nil {
		return err
	}
	set.Touch(tasks...)
	if open := slices.DeleteFunc(tasks, func(t *task.Task) bool { return t.Status().Closed() }); a.Kind == api.AskQuestion && len(open) > 0 {
		if err := resume(ctx, set, open, a); err != nil {
			return err
		}
	}
	return review.Save(ctx, set)
}

// resume lets the work go on after a question, or does what the chosen option says.
func resume(ctx context.Context, set *task.Set, tasks []*task.Task, a api.Ask) error {
	if set.Tx.Actor.Person() {
		for _, t := range tasks {
			t.Attempts, t.Lapsed, t.BackoffUntil = 0, false, nil
		}
		if err := review.ForgetFruitless(ctx, set, tasks...); err != nil {
			return err
		}
	}
	switch t := tasks[0]; {
	case ask.Chooses(a, a.Answer, ask.Cancel):
		return set.Cancel(ctx, tasks...)
	case ask.Chooses(a, a.Answer, ask.Continue):
		cancelled, err := ask.Subject(ctx, set.Tx, a)
		if err != nil {
			return err
		}
		if a.Code == ask.DependencyArchived {
			return set.DropArchived(ctx, tasks, cancelled)
		}
		return set.DropCancelled(ctx, tasks, cancelled)
	case a.Code == ask.UnnamedCheck && (ask.Chooses(a, a.Answer, api.Allow) || ask.Chooses(a, a.Answer, ask.Skip)):
		set.SettleCheck(tasks, a.Args["check"], ask.Chooses(a, a.Answer, api.Allow))
	case ask.Chooses(a, a.Answer, ask.Wait):
		review.WaitOnForCI(set, tasks)
	case ask.Chooses(a, a.Answer, ask.Waive):
		return review.WaiveCI(ctx, set, tasks)
	case a.From != "" && a.From == t.LastHolder && (t.Status() == api.StatusTodo || t.Status() == api.StatusRejected):
		set.Reserve(t)
	}
	return nil
}
