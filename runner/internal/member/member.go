// Package member finds out which member of the team a token belongs to, and tells the tracker what that member offers.
package member

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"uix.su/teamboard/api"
)

// Identify refuses a person's token, with which a model could approve as that person.
func Identify(ctx context.Context, tracker api.Caller) (api.Member, error) {
	me, err := api.MemberMe.Call(ctx, tracker, api.Empty{})
	switch {
	case err != nil:
		return me, err
	case me.Kind != api.KindAgent:
		return me, fmt.Errorf("the token belongs to %s, who is a %s: add an agent on the board, and use its token", me.Name, me.Kind)
	case !me.Level.AtLeast(api.LevelWorker):
		return me, errors.New(me.Name + " is only a viewer: make it a worker on the board")
	}
	return me, nil
}

// IdentifyPromptly is Identify for a command that a person waits for, which must not wait for the tracker.
func IdentifyPromptly(ctx context.Context, tracker api.Caller) (api.Member, error) {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	return Identify(ctx, tracker)
}

// Offer is what the runner's configuration says that a member can do.
type Offer struct {
	// Capabilities replace those that were set on the board, unless they are nil.
	Capabilities []string
	// RoleCapabilities are otherwise added to the board's.
	RoleCapabilities   []string
	Commands, Profiles []string
	// Problems, if given, replace those that were reported.
	Problems api.Patch[[]api.RunnerProblem]
}

// Announce stores the offer in the tracker, and returns the member as it then is.
func Announce(ctx context.Context, tracker api.Caller, me api.Member, offer Offer) (api.Member, error) {
	return api.MemberUpdate.Call(ctx, tracker, api.MemberUpdateInput{Member: me.Name,
		Profiles: api.Set(append([]string{}, offer.Profiles...)), RunnerProblems: offer.Problems,
		MemberFields: api.MemberFields{Capabilities: api.Set(offer.capabilities(me.Capabilities)), Commands: api.Set(offer.Commands)}})
}

// Report tells the tracker what the member's runner cannot do.
func Report(ctx context.Context, tracker api.Caller, name string, problems []api.RunnerProblem) error {
	_, err := api.MemberUpdate.Call(ctx, tracker, api.MemberUpdateInput{Member: name, RunnerProblems: api.Set(problems)})
	return err
}

// capabilities is never nil, which the tracker would read as null.
func (o Offer) capabilities(onBoard []string) []string {
	if o.Capabilities != nil {
		return slices.Compact(slices.Clone(o.Capabilities))
	}
	all := append([]string{}, slices.Concat(onBoard, o.RoleCapabilities)...)
	slices.Sort(all)
	return slices.Compact(all)
}

// Self is the runner's own member, as the tracker last described it. It is safe for concurrent use.
type Self struct{ latest atomic.Pointer[api.Member] }

// NewSelf starts from the member that Announce returned.
func NewSelf(me api.Member) *Self {
	s := &Self{}
	s.latest.Store(&me)
	return s
}

// Get returns the latest description.
func (s *Self) Get() api.Member { return *s.latest.Load() }

// Observe keeps a description if it is of this member.
func (s *Self) Observe(m api.Member) {
	if m.Name == s.Get().Name {
		s.latest.Store(&m)
	}
}
