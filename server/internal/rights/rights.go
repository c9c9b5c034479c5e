// Package rights tells a person what they may do, so that an interface offers nothing else.
//
// It holds no rule. Each action names the operation that performs it and the functions with
// which that operation's handler refuses, and is allowed if none of them does.
package rights

import (
	"uix.su/teamboard/api"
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

// allowed names the actions that are open on a subject, which may lie in a project.
func allowed[Subject any](tx *call.Tx, project string, actions []action[Subject], subject Subject) []string {
	names := []string{}
	for _, a := range actions {
		if tx.Actor.MayCall(a.operation) == nil && authority.MayCallIn(tx.Actor, tx.Roster, a.operation, project) == nil &&
			(a.rule == nil || a.rule(tx, subject) == nil) {
			names = append(names, a.name)
		}
	}
	return names
}
