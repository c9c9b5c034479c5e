package ask

import (
	"context"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/ask/askdb"
	"uix.su/teamboard/server/internal/call"
)

func answer(ctx context.Context, tx *call.Tx, in api.AskAnswerInput) (api.Ask, error) {
	ask, err := get(ctx, tx, api.AskInput{Ask: in.Ask})
	if err != nil {
		return ask, err
	}
	if err := mayAnswer(tx.Actor, ask); err != nil {
		return ask, err
	}
	text := strings.TrimSpace(in.Answer)
	if ask.Kind == api.AskPermission {
		if text = strings.ToLower(text); text != api.Allow && text != api.Deny {
			return ask, api.Invalid("answer", "a permission request takes allow or deny")
		}
	}
	switch {
	case text == "":
		return ask, api.Invalid("answer", "must not be blank")
	case ask.State == api.AskAnswered:
		return ask, api.Errorf(api.CodeConflict, "%s has already answered this", ask.AnsweredBy)
	case ask.State == api.AskExpired || (ask.ExpiresAt != nil && ask.ExpiresAt.Before(tx.Now())):
		return ask, api.Errorf(api.CodeConflict, "this Ask has expired, and needs no answer any more")
	}
	row, err := askdb.New(tx).AskAnswer(ctx, ask.ID, text, tx.Actor.Name)
	if err != nil {
		return ask, err
	}
	return emit(tx, api.EventAskAnswered, row), nil
}

// mayAnswer lets an architect answer another agent's question. All else is a person's to say.
func mayAnswer(actor call.Actor, ask api.Ask) error {
	switch {
	case ask.Kind == api.AskPermission && !actor.Human():
		return api.Errorf(api.CodeForbidden, "only a person grants a permission, and not through a delegate token")
	case actor.Person():
		return nil
	case actor.Kind != api.KindAgent || ask.From == "" || ask.From == actor.Name:
		return api.Errorf(api.CodeForbidden, "this Ask waits for a person")
	}
	return actor.Need(api.LevelManager, "answer another agent's question")
}
