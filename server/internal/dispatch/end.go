package dispatch

import (
	"context"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/ask"
	"uix.su/teamboard/server/internal/authority"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/feed"
	"uix.su/teamboard/server/internal/review"
	"uix.su/teamboard/server/internal/roster"
	"uix.su/teamboard/server/internal/run"
	"uix.su/teamboard/server/internal/task"
)

func endOwn(ctx context.Context, tx *call.Tx, in api.RunEndInput) (api.Run, error) {
	if in.EndReason == api.EndCompleted && tx.Run.Kind != api.RunReply {
		return api.Run{}, words.Refuse(api.CodeConflict, "run.cannot_complete", "kind", words.RunKind(tx.Run.Kind))
	}
	if !in.ResetAt.IsZero() && in.Cause != api.CauseOutage {
		return api.Run{}, words.Refuse(api.CodeInvalid, "run.reset_needs_outage")
	}
	reason := givenReason(in)
	ended, err := endAndSave(ctx, tx, run.Ending{How: in.EndReason, Reason: reason, Cause: in.Cause, ResetAt: in.ResetAt}, in.Run)
	if err != nil || in.Cause != api.CauseLogin || tx.Actor.Paused {
		return ended, err
	}
	_, err = ask.Open(ctx, tx, "", ask.Question{
		Code: ask.Login, Subject: ended.Member, Options: []string{ask.Retry},
		Says: words.New("notice.login", "member", ended.Member, "reason", words.From(ended.Wording, ended.Reason)),
	})
	if err != nil {
		return ended, err
	}
	return ended, setPause(ctx, tx, ended.Member, authority.Pause{On: true, By: authority.ByLogin})
}

// A wording that a runner sends is kept within these bounds.
const (
	maxReasonArgs  = 60
	maxReasonBytes = 32 << 10
)

// givenReason prefers a runner's wording to its text, which is all that an older runner sends.
func givenReason(in api.RunEndInput) words.Phrase {
	args, size := in.ReasonArgs.Map(), 0
	for name, value := range args {
		size += len(name) + len(value)
	}
	if len(args) > maxReasonArgs || size > maxReasonBytes {
		return words.Plain(in.Reason)
	}
	reason := words.Stored(in.ReasonKey, args, in.Reason)
	if len(reason.In(api.LangRussian)) > maxReasonBytes {
		return words.Plain(in.Reason)
	}
	return reason
}

func stop(ctx context.Context, tx *call.Tx, in api.RunStopInput) (api.Run, error) {
	if tx.Actor.Kind == api.KindBridge {
		return api.Run{}, words.Refuse(api.CodeForbidden, "run.bridge_stops")
	}
	live, err := run.FindLive(ctx, tx, in.Run)
	if err == nil && live.Kind == api.RunWork {
		err = task.Open(tx).May(ctx, authority.Stopping(tx.Roster.Members[live.Member].Member), live.Task)
	}
	if err != nil {
		return api.Run{}, err
	}
	reason := words.Join(": ", words.New("reason.stopped", "member", tx.Actor.Name), words.Plain(in.Reason))
	end := run.Ending{How: api.EndStopped, Reason: reason}
	if in.Park {
		return stopAndPark(ctx, tx, end, live)
	}
	return endAndSave(ctx, tx, end, in.Run)
}

func stopAndPark(ctx context.Context, tx *call.Tx, end run.Ending, live run.Run) (api.Run, error) {
	if live.Kind != api.RunWork {
		return api.Run{}, words.Invalid("park", "run.cannot_park", "kind", words.RunKind(live.Kind))
	}
	set := task.Open(tx)
	t, err := set.Find(ctx, live.Task)
	if err != nil {
		return api.Run{}, err
	}
	ended, err := End(ctx, set, end, live.ID)
	if err != nil {
		return api.Run{}, err
	}
	if err := set.ParkStopped(ctx, t); err != nil {
		return api.Run{}, err
	}
	return ended[0].Run, review.Save(ctx, set)
}

// endAndSave ends a run that is known to be live.
func endAndSave(ctx context.Context, tx *call.Tx, end run.Ending, id string) (api.Run, error) {
	set := task.Open(tx)
	ended, err := End(ctx, set, end, id)
	if err != nil {
		return api.Run{}, err
	}
	return ended[0].Run, review.Save(ctx, set)
}

// End ends runs with no result, and gives their tasks back to the set.
func End(ctx context.Context, set *task.Set, end run.Ending, ids ...string) ([]run.Run, error) {
	ended, err := run.End(ctx, set.Tx, end, ids...)
	if err != nil {
		return nil, err
	}
	return ended, takeBack(ctx, set, ended)
}

func takeBack(ctx context.Context, set *task.Set, ended []run.Run) error {
	if err := review.TakeBack(ctx, set, ended); err != nil {
		return err
	}
	return passOnQuestions(ctx, set, ended)
}

// Resume lifts the pause of an agent whose login was broken, if the actor may. A person may have paused it as well.
func Resume(ctx context.Context, tx *call.Tx, name string) error {
	member := tx.Roster.Members[name]
	pause, err := authority.SetPause(tx.Actor, authority.Pause{On: member.Paused, By: member.PausedBy}, api.Set(false))
	if err != nil {
		return err
	}
	return setPause(ctx, tx, name, pause)
}

func setPause(ctx context.Context, tx *call.Tx, name string, pause authority.Pause) error {
	member := tx.Roster.Members[name].Member
	member.Paused = pause.On
	roster.PutMember(tx.Tx, member, pause.By)
	tx.Emit(api.Event{Type: api.EventMemberUpdated, Data: api.EventData{Member: &member, Changed: feed.Changed(tx.Roster.Members[name].Member, member)}})
	return Reconcile(ctx, tx)
}
