package answer

import (
	"cmp"
	"context"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/ask"
	"uix.su/teamboard/server/internal/authority"
	"uix.su/teamboard/server/internal/call"
)

// ByMessage is the chat.Answerer, for words that are spoken or typed in a message. They may be misheard, so they answer only a member's question, and count
// as a delegate token's even if they are typed or corrected. The tracker's own questions are left out, since each answer to one is a decision.
func ByMessage(ctx context.Context, tx *call.Tx, id, text string) (seq int64, err error) {
	speaker := tx.Actor
	speaker.Level, speaker.Delegate = api.LevelWorker, true
	err = tx.As(speaker, func() error {
		a, err := ask.Find(ctx, tx, id)
		if err == nil && a.Kind == api.AskQuestion && a.From != "" {
			if err = cmp.Or(authority.MayWriteTo(tx.Roster, a.Project), ask.Answerable(tx, a, text), mayAnswer(ctx, tx, a, text)); err == nil {
				a, err = answer(ctx, tx, api.AskAnswerInput{Ask: id, Answer: text}, nil)
				seq = a.Seq
				return err
			}
		}
		if api.CodeOf(err) != "" {
			return nil // The words stay a message.
		}
		return err
	})
	return seq, err
}
