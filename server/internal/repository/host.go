package repository

import (
	"context"
	"maps"
	"slices"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/forge"
	"uix.su/teamboard/server/internal/call"
)

// WebhookPath is where a host of one kind delivers.
func WebhookPath(kind string) string { return "/hooks/" + kind }

// Identity is how a member's account on a host of one kind is linked.
func Identity(kind, account string) string { return kind + ":" + account }

// Host returns the connected host of one kind, or nil.
func (r *Forges) Host(kind string) forge.Host {
	host, _ := r.byKind[kind].(forge.Host)
	return host
}

func (r *Forges) hostKinds() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(r.byKind)), func(kind string) bool { return r.Host(kind) == nil })
}

// KindOf returns the kind of the connected host that a URL leads to, or "" if it leads to none.
func (r *Forges) KindOf(ctx context.Context, url string) string {
	for _, kind := range r.hostKinds() {
		if r.site(kind).Serves(ctx, url) {
			return kind
		}
	}
	return ""
}

// WatchOnce installs a repository's webhook, unless this server has tried already. The poll stands in, and repo.check gives the reason.
func (r *Forges) WatchOnce(ctx context.Context, kind string, hosted forge.Hosted) {
	if _, tried := r.watched.Load(hosted.ID()); !tried {
		_ = r.watch(ctx, kind, hosted)
	}
}

func (r *Forges) watch(ctx context.Context, kind string, remote forge.Repository) error {
	hosted, ok := remote.(forge.Hosted)
	if !ok {
		return nil
	}
	r.watched.Store(hosted.ID(), true)
	return hosted.Watch(ctx, r.publicURL+WebhookPath(kind))
}

// giteaConnection answers forge.get, which is older than the second kind of host.
func (r *Forges) giteaConnection(ctx context.Context, c *call.Call, _ api.Empty) (api.ForgeConnection, error) {
	return r.connection(ctx, c, api.ForgeGitea), nil
}

func (r *Forges) connections(ctx context.Context, c *call.Call, _ api.Empty) (api.Items[api.ForgeConnection], error) {
	list := api.Items[api.ForgeConnection]{Items: []api.ForgeConnection{}}
	for _, kind := range r.hostKinds() {
		list.Items = append(list.Items, r.connection(ctx, c, kind))
	}
	return list, nil
}

func (r *Forges) connection(ctx context.Context, c *call.Call, kind string) api.ForgeConnection {
	state, host := api.ForgeConnection{Forge: kind, Missing: []api.Finding{}, Warnings: []api.Finding{}}, r.Host(kind)
	if host == nil {
		return state
	}
	account, err := host.Account(ctx)
	state.Configured, state.Connected, state.URL, state.Account = true, err == nil, host.URL(), account
	if err != nil {
		state.Missing = append(state.Missing, api.Finding(r.site(kind).Advice(err)))
	} else if member := c.Roster.Linked(Identity(kind, account)); member != nil && member.Kind == api.KindHuman {
		says := words.New("finding.members_token", "member", member.Name, "forge", r.site(kind).Name())
		state.Warnings = append(state.Warnings, api.Finding(finding("personal_token", says)))
	}
	return state
}
