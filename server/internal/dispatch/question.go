package dispatch

import (
	"context"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/ask"
	"uix.su/teamboard/server/internal/run"
	"uix.su/teamboard/server/internal/task"
)

// passOnQuestions calls people to the questions that ended reply runs did not answer. A runner
// that was told to stop, or died, has declined nothing, and gets the question again if it is back in time.
func passOnQuestions(ctx context.Context, set *task.Set, ended []run.Run) error {
	var declined, interrupted []string
	for _, r := range ended {
		switch {
		case r.Kind != api.RunReply || r.Task == "":
		case r.Cause == api.CauseShutdown || r.EndReason == api.EndExpired:
			interrupted = append(interrupted, r.ID)
		default:
			declined = append(declined, r.ID)
		}
	}
	if len(interrupted) > 0 {
		if err := ask.OfferAgain(ctx, set.Tx, interrupted); err != nil {
			return err
		}
	}
	if len(declined) == 0 {
		return nil
	}
	return passOn(ctx, set, declined)
}

// passOn also covers the questions for which no reply run has started in time.
func passOn(ctx context.Context, set *task.Set, runs []string) error {
	waiting, err := ask.PassOn(ctx, set.Tx, runs)
	if err != nil {
		return err
	}
	return set.TouchKeys(ctx, waiting)
}
