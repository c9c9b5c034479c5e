package github

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

// Status is what one context says of a commit.
type Status struct {
	Context, State, Description, URL string

	id      int64
	creator *Account
	created time.Time
}

// Status reports on a commit as Person. The state is "pending", "success", "failure" or "error".
func (r *Repo) Status(commit, context, state string) {
	r.server.t.Helper()
	r.act(r.Person, http.MethodPost, "/statuses/"+commit, object{"context": context, "state": state, "target_url": "https://ci.example.com/" + url.PathEscape(context)})
}

// Statuses lists every status that a commit was given, oldest first.
func (r *Repo) Statuses(commit string) []Status {
	defer r.server.lock()()
	return slices.Clone(r.statuses[commit])
}

func createStatus(c *call) reply {
	r, sha := c.repo, c.params["sha"]
	status := Status{
		Context: cmp.Or(c.body.Get("context").Str, "default"), State: c.body.Get("state").Str,
		Description: c.body.Get("description").Str, URL: c.body.Get("target_url").Str, id: c.newID(), creator: c.account, created: now(),
	}
	switch {
	case !fullHash.MatchString(sha) || r.resolve(sha) == "":
		return noSuchCommit(sha)
	case status.URL != "" && !strings.HasPrefix(status.URL, "http://") && !strings.HasPrefix(status.URL, "https://"):
		return invalid("Status", "target_url", "custom", "target_url must use http(s) scheme")
	case strings.ContainsFunc(status.Description, func(r rune) bool { return r > 0xffff }):
		return invalid("Status", "description", "custom", "description doesn't accept 4-byte Unicode")
	case len(filter(r.statuses[sha], status.sameContext)) >= 1000:
		return invalid("Status", "", "custom", "This SHA and context has reached the maximum number of statuses.")
	}
	if refusal := c.checkLengths("Status"); refusal.status != 0 {
		return refusal
	}
	r.statuses[sha] = append(r.statuses[sha], status)
	r.announce(c.account, "status", "", func() object {
		return r.renderStatus(sha, status).with(object{"sha": sha, "name": r.fullName(), "commit": r.renderCommit(sha), "branches": []object{}})
	})
	return created(r.renderStatus(sha, status).with(object{"creator": c.account.render()}))
}

func noSuchCommit(ref string) reply {
	return refuse(http.StatusUnprocessableEntity, "No commit found for SHA: "+ref)
}

// listStatuses gives the whole history, newest first.
func listStatuses(c *call) reply {
	sha := c.repo.resolve(c.params["ref"])
	if sha == "" {
		return notFound()
	}
	all := slices.Clone(c.repo.statuses[sha])
	slices.Reverse(all)
	return ok(page(c, all, func(s Status) object { return c.repo.renderStatus(sha, s).with(object{"creator": s.creator.render()}) }))
}

func getCombinedStatus(c *call) reply {
	r, sha := c.repo, c.repo.resolve(c.params["ref"])
	if sha == "" {
		return refuse(http.StatusNotFound, "Ref not found")
	}
	latest := r.latestStatuses(sha)
	states, state := each(latest, func(s Status) string { return s.State }), "success"
	if slices.Contains(states, "failure") || slices.Contains(states, "error") {
		state = "failure"
	} else if len(states) == 0 || slices.Contains(states, "pending") {
		state = "pending"
	}
	return ok(object{
		"state": state, "sha": sha, "total_count": len(latest), "statuses": page(c, latest, func(s Status) object { return r.renderStatus(sha, s) }),
		"repository": r.renderMinimal(), "commit_url": r.address("/commits/", sha), "url": r.address("/commits/", sha, "/status"),
	})
}

func (s Status) sameContext(other Status) bool { return strings.EqualFold(s.Context, other.Context) }

func (r *Repo) latestStatuses(sha string) (latest []Status) {
	for _, status := range r.statuses[sha] {
		latest = append(slices.DeleteFunc(latest, status.sameContext), status)
	}
	return latest
}

func (r *Repo) renderStatus(sha string, s Status) object {
	return identified("Status", s.id).with(object{
		"context": s.Context, "state": s.State, "description": orNull(s.Description), "target_url": orNull(s.URL),
		"url": r.address("/statuses/", sha), "avatar_url": nil, "created_at": s.created, "updated_at": s.created,
	})
}
