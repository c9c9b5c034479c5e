package github

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/tidwall/gjson"
)

// Hook is a repository's webhook.
type Hook struct {
	ID          int64
	URL, Secret string
	// ContentType is "json", or GitHub's default "form".
	ContentType string
	Events      []string
	Active      bool

	created time.Time
}

// Hooks lists the repository's webhooks.
func (r *Repo) Hooks() []Hook {
	defer r.server.lock()()
	return each(r.hooks, func(h *Hook) Hook { return *h })
}

func listHooks(c *call) reply { return ok(page(c, c.repo.hooks, c.repo.renderHook)) }

func createHook(c *call) reply {
	hook := &Hook{ID: c.newID(), Events: []string{"push"}, Active: true, created: now()}
	if refusal := c.setHook(hook); refusal.status != 0 {
		return refusal
	}
	c.repo.hooks = append(c.repo.hooks, hook)
	if hook.Active {
		c.ping(hook)
	}
	return created(c.repo.renderHook(hook))
}

func (c *call) withHook(serve func(*Hook) reply) reply {
	for _, hook := range c.repo.hooks {
		if hook.ID == c.number("hook_id") {
			return serve(hook)
		}
	}
	return notFound()
}

func updateHook(c *call) reply {
	return c.withHook(func(hook *Hook) reply {
		if refusal := c.setHook(hook); refusal.status != 0 {
			return refusal
		}
		return ok(c.repo.renderHook(hook))
	})
}

func deleteHook(c *call) reply {
	return c.withHook(func(hook *Hook) reply {
		c.repo.hooks = filter(c.repo.hooks, func(other *Hook) bool { return other != hook })
		return reply{status: http.StatusNoContent}
	})
}

func pingHook(c *call) reply {
	return c.withHook(func(hook *Hook) reply {
		c.ping(hook)
		return reply{status: http.StatusNoContent}
	})
}

// setHook applies a request and returns the zero reply, or else refuses it. A request without the secret removes the secret.
func (c *call) setHook(hook *Hook) reply {
	next := *hook
	next.Secret = c.body.Get("config.secret").Str
	if config := c.body.Get("config"); config.Exists() {
		next.URL, next.ContentType = config.Get("url").Str, cmp.Or(config.Get("content_type").Str, "form")
	}
	if events := c.body.Get("events"); events.Exists() {
		next.Events = texts(events)
	}
	removed := texts(c.body.Get("remove_events"))
	next.Events = filter(slices.Concat(next.Events, texts(c.body.Get("add_events"))), func(event string) bool { return !slices.Contains(removed, event) })
	if active := c.body.Get("active"); active.Type != gjson.Null {
		next.Active = active.Bool()
	}
	if address, err := url.Parse(next.URL); err != nil || address.Host == "" {
		return invalid("Hook", "", "custom", "Config must contain a valid url")
	}
	for _, other := range c.repo.hooks {
		if other != hook && other.URL == next.URL && slices.ContainsFunc(next.Events, other.wants) {
			return invalid("Hook", "", "custom", "Hook already exists on this repository")
		}
	}
	*hook = next
	return reply{}
}

func (h *Hook) wants(event string) bool {
	return slices.Contains(h.Events, event) || slices.Contains(h.Events, "*")
}

func (c *call) ping(hook *Hook) {
	payload := object{"zen": "Ping.", "hook_id": hook.ID, "hook": c.repo.renderHook(hook)}
	c.repo.deliver([]*Hook{hook}, c.account, "ping", "", payload)
}

func (r *Repo) renderHook(h *Hook) object {
	self := r.address("/hooks/", h.ID)
	config := object{"url": h.URL, "content_type": h.ContentType, "insecure_ssl": "0"}
	if h.Secret != "" {
		config["secret"] = "********"
	}
	return object{
		"id": h.ID, "type": "Repository", "name": "web", "active": h.Active, "events": h.Events, "config": config,
		"created_at": h.created, "updated_at": h.created, "url": self, "test_url": self + "/test", "ping_url": self + "/pings",
		"last_response": object{"code": nil, "status": "unused", "message": nil},
	}
}
