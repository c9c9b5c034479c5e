// Package mattermost mirrors the board into a Mattermost channel. It adapts the REST API
// and the WebSocket to package mirror, which holds all that chat services share.
package mattermost

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/mattermost/mattermost/server/public/model"

	"uix.su/teamboard/api/client"
	"uix.su/teamboard/bridges/internal/mirror"
	"uix.su/teamboard/bridges/internal/richtext"
)

// Config says which bot serves which board.
type Config struct {
	// URL and Token reach the tracker as a member of kind bridge.
	URL, Token string
	// ServerURL is the address at which people open Mattermost, and BotToken a bot account's token there.
	ServerURL, BotToken string
	Logger              *slog.Logger

	// second is how long a second of pauses and rate limits lasts.
	second time.Duration
}

// Validate checks the settings for Mattermost, without reaching it. Its error repeats no value.
func (c Config) Validate() error {
	if strings.TrimSpace(c.BotToken) == "" {
		return errors.New("set TEAMBOARD_MATTERMOST_TOKEN to the token of a bot account in Mattermost")
	}
	address, err := url.Parse(c.ServerURL)
	if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Hostname() == "" || strings.ContainsAny(c.ServerURL, "@?#") {
		return errors.New("set --mattermost-url to the server's address, such as https://chat.example.com")
	}
	return nil
}

// A post holds 16,383 characters. The rest is for escapes, the addresses of links and the choices.
var messageLimits = richtext.Limits{Units: 4000, Marks: 100}

// maxFileBytes bounds a file in either direction, since the bridge holds it in memory.
const maxFileBytes = 50_000_000

// The server takes a post that starts with a slash for a command of its own, so a bot never sees one.
var dialect = mirror.Dialect{Prefix: "!", Connect: "connect", Threads: true, Reactions: true, Markdown: true}

// Run mirrors the chat until ctx ends, and then returns nil. It rides out outages
// on either side, and fails only when a token is refused that has never worked.
func Run(ctx context.Context, cfg Config) error {
	if err := cfg.Validate(); err != nil {
		return err
	}
	s := newService(cfg)
	defer s.reader.hangUp()
	return mirror.Run(ctx, mirror.Config{Name: "mattermost", Service: s, Dialect: dialect, SavesCursor: true,
		Tracker: client.New(cfg.URL, cfg.Token), Logger: s.log, Second: s.second,
		// A server that limits requests allows ten a second unless told otherwise, and a post takes up to three.
		Limits: mirror.Limits{Message: messageLimits, FileBytes: maxFileBytes, Gap: s.second / 5, Interval: s.second / 2}})
}

// service implements mirror.Service.
type service struct {
	client *model.Client4
	log    *slog.Logger
	second time.Duration
	directory
	clock serverClock
	// reader belongs to Poll.
	reader reader
}

func newService(cfg Config) *service {
	s := &service{client: model.NewAPIv4Client(strings.TrimSuffix(strings.TrimRight(cfg.ServerURL, "/"), model.APIURLSuffix)),
		log: cmp.Or(cfg.Logger, slog.Default()), second: cmp.Or(cfg.second, time.Second)}
	s.client.SetToken(strings.TrimSpace(cfg.BotToken))
	s.client.HTTPClient = &http.Client{Transport: newTransport(s.second, &s.clock), Timeout: mirror.TransferTime,
		// A redirect turns a POST into a GET, which may look like a success.
		CheckRedirect: func(next *http.Request, _ []*http.Request) error {
			return fmt.Errorf("the server redirects to %s://%s; put its final address in --mattermost-url", next.URL.Scheme, next.URL.Host)
		}}
	return s
}

func (s *service) Inspect(ctx context.Context, room string) (mirror.Standing, error) {
	s.forgetNames()
	me, err := s.me(ctx)
	if err != nil {
		return mirror.Standing{}, err
	}
	standing := mirror.Standing{Account: me.Username}
	if room == "" {
		return standing, nil
	}
	channel, err := s.channel(ctx, room)
	if err == nil {
		_, response, failure := s.client.GetChannelMember(ctx, room, me.Id, "")
		err = s.classify(response, failure)
	}
	if isDenied(err) || err == nil && channel.DeleteAt != 0 {
		err = mirror.ErrCannotPost
	}
	return standing, err
}

// Mattermost has no topics, and no answer to a reaction but a post. The mirror knows both, and calls none of these.

func (s *service) DeleteTopic(context.Context, string, string) error { return mirror.ErrRefused }
func (s *service) Acknowledge(context.Context, string, string) error { return mirror.ErrRefused }
