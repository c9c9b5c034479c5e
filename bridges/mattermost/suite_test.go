package mattermost_test

import (
	"bytes"
	"cmp"
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/internal/dev/chatsuite"
	double "uix.su/teamboard/internal/double/mattermost"
)

func TestWhatEveryChatBridgeDoes(t *testing.T) {
	chatsuite.Run(t, "mattermost", func(t *testing.T) chatsuite.Chat[double.Post] { return suiteChat{newTeam(t)} })
}

type suiteChat struct{ *team }

func (c suiteChat) person(who chatsuite.Who) double.User {
	return map[chatsuite.Who]double.User{chatsuite.Owner: c.owner, chatsuite.Guest: c.guest}[who]
}

func (suiteChat) Command(name string) string               { return "!" + name }
func (c suiteChat) Write(who chatsuite.Who, text string)   { c.write(c.person(who), text) }
func (c suiteChat) Whisper(who chatsuite.Who, text string) { c.whisper(c.person(who), text) }
func (c suiteChat) Await(words ...string) double.Post      { return c.mm.Await(words...) }
func (c suiteChat) Posted() string                         { return c.posted() }

func (c suiteChat) Reply(who chatsuite.Who, to double.Post, text string) {
	c.reply(c.person(who), to, text)
}

func (c suiteChat) Send(to *double.Post, text, name string, content []byte) func(string) {
	post := double.Post{UserID: c.owner.ID, ChannelID: c.channel, Message: text, FileIDs: []string{c.mm.AddFile(name, content)}}
	if to != nil {
		post.RootID = cmp.Or(to.RootID, to.ID)
	}
	post = c.mm.Write(post)
	return func(text string) { c.mm.Edit(post, text) }
}

func (c suiteChat) WriteElsewhere(who chatsuite.Who, text string) {
	c.mm.Write(double.Post{UserID: c.person(who).ID, ChannelID: c.mm.AddChannel(double.Private, "Elsewhere"), Message: text})
}

func (c suiteChat) Break(fault chatsuite.Fault) {
	c.mm.Fail(func(r *http.Request) *double.Failure {
		switch {
		case fault == chatsuite.NoDownloads && r.Method == http.MethodGet && strings.Contains(r.URL.Path, "/files/"):
			return &double.Failure{Status: http.StatusBadGateway}
		case fault == chatsuite.Muted && r.Method == http.MethodPost && strings.HasSuffix(r.URL.Path, "/posts"):
			body, _ := io.ReadAll(r.Body) // it is in memory
			if r.Body = io.NopCloser(bytes.NewReader(body)); bytes.Contains(body, []byte(c.channel)) {
				return &double.Failure{Status: http.StatusForbidden, ID: "api.context.permissions.app_error"}
			}
		}
		return nil
	})
}

func (c suiteChat) Cut(word string, arrives bool, cut func()) {
	var down bool
	c.mm.Fail(func(r *http.Request) *double.Failure {
		if !strings.HasSuffix(r.URL.Path, "/posts") {
			return nil
		}
		body, _ := io.ReadAll(r.Body) // it is in memory
		r.Body = io.NopCloser(bytes.NewReader(body))
		first := !down && bytes.Contains(body, []byte(word))
		if first {
			down = true
			cut()
		}
		if !down {
			return nil
		}
		return &double.Failure{Status: http.StatusGatewayTimeout, Late: first && arrives}
	})
}

func (c suiteChat) Choose(who chatsuite.Who, on double.Post, label string) {
	line := regexp.MustCompile(`(?m)^:(\w+): ` + label + `$`).FindStringSubmatch(on.Message)
	require.NotNil(c.t, line, "no choice %s in %s", label, on.Message)
	c.mm.React(c.person(who), on, line[1])
	c.flush()
}

func (c suiteChat) Throttle() func() int {
	var calls atomic.Int64
	c.mm.Fail(func(*http.Request) *double.Failure {
		if calls.Add(1)%3 != 0 {
			return nil
		}
		return &double.Failure{Status: http.StatusTooManyRequests}
	})
	return func() int { return int(calls.Load() / 3) }
}

// flush returns once the bridge has acted on all that has happened so far. It answers the owner's commands in order.
func (tm *team) flush() {
	tm.t.Helper()
	for range 2 { // it may be reading the direct channel just now, and come upon the first before an earlier post elsewhere
		asked := tm.whisper(tm.owner, "!help")
		tm.mm.AwaitPost("the answer to !help", func(p double.Post) bool { return p.RootID == asked.ID && strings.Contains(p.Text(), "!inbox") })
	}
}
