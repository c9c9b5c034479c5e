package runner

import (
	"cmp"
	"context"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/runner/internal/access"
)

// askPoll covers for an answer whose event was missed.
const askPoll = 5 * time.Second

// permit answers a permission request. Anything but a rule or a person that allows it denies it.
func (r *run) permit(ctx context.Context, request access.Request) bool {
	if r.over.Load() {
		return false
	}
	decision := r.policy().Decide(request)
	if decision == access.Ask && r.askPerson(ctx, request) {
		return true
	}
	if decision != access.Allow {
		r.transcript.Note("Denied: " + cmp.Or(request.Command, request.Title))
	}
	return decision == access.Allow
}

func (r *run) policy() access.Policy {
	a, role := r.w.agent, r.w.role
	policy := access.Policy{Mode: access.Mode(cmp.Or(a.Access, role.Access)), Max: access.Mode(a.MaxAccess),
		Network: *cmp.Or(a.Network, &role.Network), Allow: a.Allow, Deny: a.Deny, Dir: r.dir.Path, Servers: r.w.serverNames()}
	if r.Kind == api.RunReply {
		// A conversation has no task to change anything for, and should not call a person to look at code.
		policy.Mode, policy.Max = access.ReadOnly, access.ReadOnly
	}
	return policy
}

// askPerson puts one request at a time before a person, while the run's clocks stand still.
func (r *run) askPerson(ctx context.Context, request access.Request) bool {
	r.waiting.Add(1)
	defer r.waiting.Add(-1)
	r.asking.Lock()
	defer r.asking.Unlock()

	text := r.mask.Text(request.Text())
	if len(text) > api.MaxTextBytes {
		return false // nobody can allow what cannot be shown
	}
	timeout := max(r.w.agent.PermissionTimeout.or(defaultPermissionTimeout), time.Second)
	// The tracker expires the Ask. This deadline is for when it cannot be reached.
	ctx, cancel := context.WithTimeout(ctx, timeout+2*askPoll)
	defer cancel()
	ask, err := api.AskCreate.Call(ctx, r.w.socket, api.AskCreateInput{
		RunWrite: r.fence(), Kind: api.AskPermission, Text: text, TimeoutSeconds: int(timeout.Seconds())})
	for err == nil && ask.State == api.AskOpen && !r.over.Load() {
		select {
		case <-r.answered:
		case <-time.After(askPoll):
		case <-ctx.Done():
			return false
		}
		ask, err = api.AskGet.Call(ctx, r.w.socket, api.AskInput{Ask: ask.ID})
	}
	return err == nil && ask.State == api.AskAnswered && ask.Answer == api.Allow && !r.over.Load()
}
