package rights

import (
	"errors"
	"slices"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/call"
)

// whyNot words the refusal that an action on a task would meet, or returns "".
func whyNot(tx *call.Tx, c card, name string) string {
	at := slices.IndexFunc(taskActions, func(a action[card]) bool { return a.name == name })
	if at < 0 {
		return ""
	}
	err := tx.Actor.MayCall(taskActions[at].operation)
	if err == nil {
		err = taskActions[at].rule(tx, c)
	}
	if refusal, ok := errors.AsType[*api.Error](err); ok {
		return words.Reader{Language: tx.Language, Person: true}.Word(refusal).Detail
	}
	return ""
}
