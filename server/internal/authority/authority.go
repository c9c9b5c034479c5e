// Package authority says who may change what: what a person set, only a person loosens.
//
// table.go lists all that a model may do, and whatever it leaves out is refused, so a new
// operation, field or protection starts closed. The pipeline holds each request against it before
// the handler runs. Where the answer depends on the thing that is changed, the handler hands over
// the facts before anything is stored: this package reads and writes nothing.
// The levels that an operation's declaration states are checked in package call.
package authority

import (
	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
)

// Binds reports an actor that the table holds: an agent, a delegate token, a bridge or
// its guest. That leaves out a person's own say, and what the tracker does by rule.
func Binds(actor call.Actor) bool { return !actor.Human() && actor.Name != "" }

// refuse says what is left to a person, and what to do about that.
func refuse(format string, args ...any) *api.Error {
	return api.Errorf(api.CodeForbidden, format+"; ask a person", args...)
}
