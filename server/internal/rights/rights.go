// Package rights tells a person what they may do, so that an interface offers nothing else.
//
// It holds no rule. Each action names the operation that performs it and the functions with
// which that operation's handler refuses, and is allowed if none of them does.
package rights

import (
	"cmp"
	"errors"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/authority"
	"uix.su/teamboard/server/internal/call"
)

// Register adds the operations to p.
func Register(p *call.Pipeline) {
	call.Handle(p, api.RightsGet, get)
	call.Handle(p, api.RightsCheck, check)
}

// action is one thing that a control does to a subject.
type action[Subject any] struct {
	name      string
	operation *api.Spec
	// rule is nil where the operation's declaration says it all.
	rule func(*call.Tx, Subject) error
}

// refusal is what the action would meet on a subject, which may lie in a project.
func (a action[Subject]) refusal(tx *call.Tx, project string, subject Subject) error {
	err := cmp.Or(tx.Actor.MayCall(a.operation), authority.MayCallIn(tx.Actor, tx.Roster, a.operation, project))
	if err != nil || a.rule == nil {
		return err
	}
	return a.rule(tx, subject)
}

func allowed[Subject any](tx *call.Tx, project string, actions []action[Subject], subject Subject) []string {
	names := []string{}
	for _, a := range actions {
		if a.refusal(tx, project, subject) == nil {
			names = append(names, a.name)
		}
	}
	return names
}

// whyNot words the refusal of the named action for a person, or returns "".
func whyNot[Subject any](tx *call.Tx, project string, actions []action[Subject], subject Subject, name string) string {
	for _, a := range actions {
		if a.name != name {
			continue
		}
		if refusal, ok := errors.AsType[*api.Error](a.refusal(tx, project, subject)); ok {
			return words.Reader{Language: tx.Language, Person: true}.Word(refusal).Detail
		}
	}
	return ""
}
