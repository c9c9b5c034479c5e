package ask

import (
	"cmp"
	"context"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/ask/askdb"
	"uix.su/teamboard/server/internal/call"
)

// Answerable refuses words that an Ask cannot take, and an Ask that takes none any more.
func Answerable(tx *call.Tx, a api.Ask, answer string) error {
	switch text := strings.ToLower(strings.TrimSpace(answer)); {
	case a.Kind == api.AskPermission && text != api.Allow && text != api.Deny:
		return words.Invalid("answer", "ask.allow_or_deny")
	case text == "":
		return words.Invalid("answer", "input.blank")
	case a.State == api.AskAnswered:
		return words.Refuse(api.CodeConflict, "ask.answered", "member", a.AnsweredBy)
	case a.State == api.AskExpired || (a.ExpiresAt != nil && a.ExpiresAt.Before(tx.Now())):
		return words.Refuse(api.CodeConflict, "ask.expired")
	}
	return nil
}

// Answer records the actor's answer to an Answerable Ask, and returns the Ask with it.
func Answer(ctx context.Context, tx *call.Tx, a api.Ask, answer string) (api.Ask, error) {
	text := cmp.Or(chosen(a, answer), strings.TrimSpace(answer))
	if a.Kind == api.AskPermission {
		text = strings.ToLower(text)
	}
	a.State, a.Answer, a.AnsweredBy = api.AskAnswered, text, tx.Actor.Name
	emit(tx, tx.Actor, api.EventAskAnswered, a)
	return a, askdb.New(tx.Later()).AskAnswer(ctx, a.ID, a.Answer, a.AnsweredBy)
}

// Reword replaces the words of an answer. A decision has had its effect, and stays.
func Reword(ctx context.Context, tx *call.Tx, a api.Ask, answer string) (api.Ask, error) {
	text := strings.TrimSpace(answer)
	switch {
	case text == "":
		return a, words.Invalid("text", "input.blank")
	case a.Kind == api.AskPermission || chosen(a, a.Answer) != chosen(a, text):
		return a, words.Refuse(api.CodeConflict, "ask.took_effect")
	}
	a.Answer = text
	return a, askdb.New(tx.Later()).AskAnswer(ctx, a.ID, a.Answer, a.AnsweredBy)
}

// Elide removes the words of an answer. A decision has had its effect, and stays.
func Elide(ctx context.Context, tx *call.Tx, a api.Ask) (api.Ask, error) {
	if a.Kind == api.AskPermission || chosen(a, a.Answer) != "" {
		return a, words.Refuse(api.CodeConflict, "erase.decision")
	}
	return Reword(ctx, tx, a, api.Elision)
}

// Deny denies those of these Asks that are open permission requests.
func Deny(ctx context.Context, tx *call.Tx, ids []string) error {
	_, err := expireWhere(ctx, tx, "kind = 'permission' and id = any($1)", ids)
	return err
}

// DenyFor denies what ended runs asked permission for, since nobody waits for the answer.
func DenyFor(ctx context.Context, tx *call.Tx, runs []string) error {
	_, err := expireWhere(ctx, tx, "expires_at is not null and run = any($1)", runs)
	return err
}

// DenyOverdue denies the permission requests whose time is up, and returns them.
func DenyOverdue(ctx context.Context, tx *call.Tx) ([]api.Ask, error) {
	return expireWhere(ctx, tx, "expires_at <= $1", tx.Now())
}

// ExpireLogins closes the Asks about agents that are no longer paused, or are disabled.
func ExpireLogins(ctx context.Context, tx *call.Tx) error {
	_, err := expireWhere(ctx, tx, "project = '' and cause in (select $1 || ' ' || name from members where not paused or disabled)", Login)
	return err
}

func expireWhere(ctx context.Context, tx *call.Tx, condition string, args ...any) ([]api.Ask, error) {
	asks, err := load(ctx, tx, "state = 'open' and "+condition, args...)
	if err != nil || len(asks) == 0 {
		return nil, err
	}
	ids := make([]string, len(asks))
	for i, a := range asks {
		if ids[i], a.State = a.ID, api.AskExpired; a.Kind == api.AskPermission {
			a.Answer = api.Deny
		}
		emit(tx, call.Tracker, api.EventAskExpired, a)
	}
	return asks, askdb.New(tx.Later()).AskExpire(ctx, ids)
}
