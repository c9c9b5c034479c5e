package github

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// HourlyLimit is how many requests a personal token may make in an hour.
const HourlyLimit = 5000

type allowance struct {
	used     int
	reset    time.Time
	throttle Throttle
	requests []Request
}

// Request is a call to the API that an account has made.
type Request struct {
	// Operation is the id in the description, such as "pulls/merge".
	Operation string
	// Path includes the query.
	Path   string
	Status int
	// Charged says that it counted against the primary limit.
	Charged bool
}

// Throttle is a secondary rate limit.
type Throttle struct {
	// Requests is how many to refuse.
	Requests int
	// Status is 403 unless it is set to 429.
	Status int
	// RetryAfter is in seconds. With 0 the header is absent.
	RetryAfter int
}

// Requests lists the account's calls so far, oldest first.
func (a *Account) Requests() []Request {
	defer a.server.lock()()
	return slices.Clone(a.requests)
}

// Used counts the account's calls that were charged to its primary limit, in all hours.
func (a *Account) Used() int {
	return len(filter(a.Requests(), func(r Request) bool { return r.Charged }))
}

// SetAllowance leaves the account so many requests until reset, when a new hour starts.
func (a *Account) SetAllowance(remaining int, reset time.Time) {
	defer a.server.lock()()
	a.used, a.reset = HourlyLimit-remaining, reset.Truncate(time.Second)
}

// Throttle has the account's next requests meet the secondary limit.
func (a *Account) Throttle(throttle Throttle) {
	defer a.server.lock()()
	a.throttle = throttle
}

// admit returns the refusal of a call that does not get as far as its operation, or else the zero reply.
func (c *call) admit() (refusal reply, limited bool) {
	a := c.account
	switch {
	case c.request.UserAgent() == "":
		return refuse(http.StatusForbidden, "Request forbidden by administrative rules. Please make sure your request has a User-Agent header."), false
	case a == nil && c.request.Header.Get("Authorization") == "":
		return refuse(http.StatusUnauthorized, "Requires authentication"), false
	case a == nil:
		return refuse(http.StatusUnauthorized, "Bad credentials"), false
	}
	if !now().Before(a.reset) {
		a.used, a.reset = 0, now().Add(time.Hour)
	}
	if a.used >= HourlyLimit && c.operation != "rate-limit/get" {
		return refuse(http.StatusForbidden, fmt.Sprintf("API rate limit exceeded for user ID %d.", a.id)), true
	}
	if a.throttle.Requests == 0 {
		return reply{}, false
	}
	a.throttle.Requests--
	if a.throttle.RetryAfter > 0 {
		c.header.Set("Retry-After", strconv.Itoa(a.throttle.RetryAfter))
	}
	refusal = refuse(cmp.Or(a.throttle.Status, http.StatusForbidden), "You have exceeded a secondary rate limit. Please wait a few minutes before you try again.")
	refusal.body.(object)["documentation_url"] = documentation + "/overview/rate-limits-for-the-rest-api#about-secondary-rate-limits"
	return refusal, true
}

// charge counts a call, and tells in the reply's header what is left.
func (c *call) charge(status int, limited bool) {
	a := c.account
	if a == nil {
		return
	}
	charged := !limited && status != http.StatusNotModified && c.operation != "rate-limit/get"
	if charged {
		a.used++
	}
	a.requests = append(a.requests, Request{c.operation, strings.TrimPrefix(c.request.URL.RequestURI(), apiPrefix), status, charged})
	for name, value := range a.renderLimit().with(object{"resource": "core"}) {
		c.header.Set("X-RateLimit-"+name, fmt.Sprint(value))
	}
	if len(a.scopes) > 0 {
		c.header.Set("X-OAuth-Scopes", strings.Join(a.scopes, ", "))
	}
}

func getRateLimit(c *call) reply {
	core := c.account.renderLimit()
	search := object{"limit": 30, "remaining": 30, "used": 0, "reset": core["reset"]}
	return ok(object{"rate": core, "resources": object{"core": core, "search": search}})
}

func (a *Account) renderLimit() object {
	return object{"limit": HourlyLimit, "remaining": HourlyLimit - a.used, "used": a.used, "reset": a.reset.Unix()}
}
