package github

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"sync"
	"time"
)

// Delivery is one webhook that the double has sent or dropped.
type Delivery struct {
	Event, Action, URL string
	Header             http.Header
	Body               []byte
	// Status is the receiver's answer. It is 0 if the delivery was dropped or reached nobody.
	Status int
}

// courier sends deliveries one after another, outside of the server's lock, since a receiver may call the API at once.
type courier struct {
	ctx        context.Context
	stop       context.CancelFunc
	busy       sync.WaitGroup
	deliveries []*Delivery
	// last is closed when all deliveries so far have ended.
	last chan struct{}
}

// Deliveries waits until those that are under way have been answered, and lists them all, oldest first.
func (s *Server) Deliveries() []Delivery {
	unlock := s.lock()
	all, last := s.courier.deliveries, s.courier.last
	unlock()
	if last != nil {
		<-last
	}
	return each(all, func(d *Delivery) Delivery { return *d })
}

// announce delivers an event to the hooks that want it. The payload is made only if there are any.
func (r *Repo) announce(sender *Account, event, action string, payload func() object) {
	if hooks := filter(r.hooks, func(h *Hook) bool { return h.Active && h.wants(event) }); len(hooks) > 0 {
		r.deliver(hooks, sender, event, action, payload())
	}
}

func (r *Repo) deliver(hooks []*Hook, sender *Account, event, action string, payload object) {
	s := r.server
	if action != "" {
		payload["action"] = action
	}
	body := s.encode(object{"repository": r.render(), "sender": sender.render()}.with(payload))
	name := strings.TrimSuffix(event+"-"+action, "-")
	if err := checkPayload(name, body); err != nil {
		s.violation("The webhook "+name, err)
	}
	for _, hook := range hooks {
		delivery := &Delivery{Event: event, Action: action, URL: hook.URL, Body: body, Header: http.Header{}}
		set := delivery.Header.Set
		set("Content-Type", "application/json")
		if hook.ContentType != "json" {
			set("Content-Type", "application/x-www-form-urlencoded")
			delivery.Body = []byte(url.Values{"payload": {string(body)}}.Encode())
		}
		set("User-Agent", "GitHub-Hookshot/double")
		set("X-GitHub-Event", event)
		set("X-GitHub-Delivery", rand.Text())
		set("X-GitHub-Hook-ID", fmt.Sprint(hook.ID))
		if hook.Secret != "" {
			signature := hmac.New(sha256.New, []byte(hook.Secret))
			signature.Write(delivery.Body)
			set("X-Hub-Signature-256", fmt.Sprintf("sha256=%x", signature.Sum(nil)))
		}
		s.courier.add(delivery, r.settings.DropDeliveries)
	}
}

func (c *courier) add(delivery *Delivery, drop bool) {
	c.deliveries = append(c.deliveries, delivery)
	if drop {
		return
	}
	previous, done := c.last, make(chan struct{})
	c.last = done
	c.busy.Go(func() {
		defer close(done)
		if previous != nil {
			<-previous
		}
		delivery.Status = c.send(delivery)
	})
}

// send waits ten seconds and follows no redirect, like GitHub.
func (c *courier) send(delivery *Delivery) (status int) {
	ctx, cancel := context.WithTimeout(c.ctx, 10*time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, delivery.URL, bytes.NewReader(delivery.Body))
	if err != nil || !loopback(request.URL.Hostname()) {
		return 0
	}
	request.Header = delivery.Header
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return 0
	}
	_ = response.Body.Close()
	return response.StatusCode
}

// loopback keeps a test that registers a made-up address from sending anything off the machine.
func loopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && address.IsLoopback()
}
