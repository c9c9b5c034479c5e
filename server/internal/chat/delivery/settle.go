package delivery

import (
	"context"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/ask"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/chat/delivery/deliverydb"
)

// maxFailures is how many reply runs may fail on one message before a person is asked.
const maxFailures = 3

// Settle counts the messages of ended runs as delivered, or queues them again. cause is what was to blame for their end, if not they.
func Settle(ctx context.Context, tx *call.Tx, ended []api.Run, cause api.Cause) error {
	var members, runs, answered, returned []string
	var failed []api.Run
	for _, run := range ended {
		members, runs = append(members, run.Member), append(runs, run.ID)
		reply, stopped := run.Kind == api.RunReply, run.EndReason == api.EndStopped
		switch {
		// Somebody who stops a reply does not want it started again; a pause or a budget only puts it off.
		case run.EndReason == api.EndCompleted || run.EndReason == api.EndAsked || (reply && stopped && tx.Actor.Name != ""):
			answered = append(answered, run.ID)
		case reply && !stopped && cause == "":
			failed = append(failed, run)
		default:
			returned = append(returned, run.ID)
		}
	}
	db := deliverydb.New(tx.Later())
	err := db.DeliveryFinish(ctx, members, runs, answered)
	if err == nil && len(returned) > 0 {
		err = db.DeliveryReturn(ctx, returned)
	}
	for i := 0; i < len(failed) && err == nil; i++ {
		err = holdBack(ctx, tx, failed[i])
	}
	return err
}

func holdBack(ctx context.Context, tx *call.Tx, run api.Run) error {
	returned, err := deliverydb.New(tx).DeliveryFail(ctx, run.Member, run.ID)
	if err != nil || len(returned) == 0 {
		return err
	}
	hold, failures := deliverydb.DeliveryHoldParams{Member: run.Member, NotBefore: tx.Now()}, 0
	for _, delivery := range returned {
		hold.Seqs, failures = append(hold.Seqs, delivery.Seq), max(failures, delivery.Failures)
	}
	if run.EndReason == api.EndFailed {
		hold.NotBefore = *tx.Backoff(failures)
	}
	if failures >= maxFailures {
		// An agent that is broken fails in every thread, and one answer sees to them all.
		hold.Ask, err = ask.Open(ctx, tx, run.Project, ask.Question{
			Code: ask.ReplyFailed, Subject: run.Member, Says: words.New("notice.reply_failed", "member", run.Member, "reason", words.From(run.Wording, run.Reason)),
			Aside: true, Options: []string{ask.Retry, ask.Skip},
		})
		if err != nil {
			return err
		}
	}
	return deliverydb.New(tx.Later()).DeliveryHold(ctx, hold)
}

// Resume follows the answer to an Ask about a failed reply.
func Resume(ctx context.Context, tx *call.Tx, answered api.Ask) error {
	if ask.Chooses(answered, answered.Answer, ask.Skip) {
		return deliverydb.New(tx.Later()).DeliveryDrop(ctx, answered.ID)
	}
	return deliverydb.New(tx.Later()).DeliveryRetry(ctx, tx.Now(), answered.ID)
}
