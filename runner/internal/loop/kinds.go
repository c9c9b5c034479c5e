package loop

import (
	"context"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/runner/internal/run"
)

// Kinds hands a run to the kind that performs it.
type Kinds struct {
	Check, Command run.Kind
	// The rest are nil for an agent with no model.
	Review, Reply run.Kind
	// Work has one for each profile, and one with no name for a task that has none.
	Work map[string]run.Kind
}

// Perform implements run.Kind.
func (k Kinds) Perform(ctx context.Context, r *run.Run) error {
	switch {
	case r.Kind == api.RunCheck:
		return k.Check.Perform(ctx, r)
	case r.Kind == api.RunWork && r.Subject.Command != nil:
		return k.Command.Perform(ctx, r)
	case k.Work == nil:
		return words.Error("runner.no_model")
	case r.Kind == api.RunWork && k.Work[r.Subject.Profile] == nil:
		return words.Error("runner.no_profile", "profile", r.Subject.Profile)
	case r.Kind == api.RunWork:
		return k.Work[r.Subject.Profile].Perform(ctx, r)
	case r.Kind == api.RunReview:
		return k.Review.Perform(ctx, r)
	case r.Kind == api.RunReply:
		return k.Reply.Perform(ctx, r)
	}
	return words.Error("runner.unknown_kind", "kind", r.Kind)
}
