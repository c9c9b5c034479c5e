// Package authority says who may change what: what a person set, only a person loosens.
//
// table.go lists all that a model may do, and whatever it leaves out is refused, so a new
// operation, field or protection starts closed. The pipeline holds each request against it before
// the handler runs. Where the answer depends on the thing that is changed, the handler hands over
// the facts before anything is stored: this package reads and writes nothing.
// The levels that an operation's declaration states are checked in package call.
package authority

import (
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/call"
)

// Binds reports an actor that the table holds: an agent, a delegate token, a bridge or
// its guest. That leaves out a person's own say, and what the tracker does by rule.
func Binds(actor call.Actor) bool { return !actor.Human() && actor.Name != "" }

// Phrase words the act.
func (a Act) Phrase() words.Phrase { return words.New(string(a)) }
