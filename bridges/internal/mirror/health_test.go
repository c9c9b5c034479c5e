package mirror

import (
	"context"
	"errors"
	"log/slog"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
)

// pollOnly is a service whose polls end as the test says.
type pollOnly struct {
	Service
	poll func(ctx context.Context) error
}

func (p pollOnly) Poll(ctx context.Context, _, _ string) ([]Update, string, error) {
	return nil, "", p.poll(ctx)
}

func TestWhatPollsSayOfTheConnection(t *testing.T) {
	type poll struct {
		lease time.Duration
		ends  func(ctx context.Context) error
	}
	hang := func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() }
	after := func(wait time.Duration, err error) poll {
		return poll{20 * time.Second, func(context.Context) error { time.Sleep(wait); return err }}
	}
	good, bad, hung := after(10*time.Second, nil), after(0, errors.New("bad\x00\ngateway")), poll{15 * time.Second, hang}
	rival := after(0, ErrOtherPoller)
	for name, c := range map[string]struct {
		polls []poll
		want  map[string]string
	}{
		"a few failures":          {[]poll{bad, bad, good, bad, bad}, map[string]string{}},
		"an outage":               {[]poll{bad, bad, bad}, map[string]string{api.BridgeUnreachable: "bad gateway"}},
		"a hang":                  {[]poll{good, hung}, map[string]string{api.BridgeUnreachable: errNoAnswer.Error()}},
		"the first cause stays":   {[]poll{hung, bad}, map[string]string{api.BridgeUnreachable: errNoAnswer.Error()}},
		"a recovery":              {[]poll{hung, good}, map[string]string{}},
		"a rate limit":            {[]poll{hung, after(0, &BusyError{Wait: time.Minute})}, map[string]string{}},
		"the tracker is away":     {[]poll{{9 * time.Second, hang}, {0, hang}, {-time.Second, hang}}, map[string]string{}},
		"a refusal after a hang":  {[]poll{hung, after(0, ErrUnauthorized)}, map[string]string{api.BridgeTokenRefused: ErrUnauthorized.Error()}},
		"pollers that take turns": {[]poll{rival, good}, map[string]string{warnOtherPoller: ErrOtherPoller.Error()}},
		"a poller that has left":  {[]poll{rival, good, good, good, good}, map[string]string{}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := &session{Config: Config{Logger: slog.New(slog.DiscardHandler), Second: time.Second}, health: health{warnings: map[string]string{}}}
				for _, p := range c.polls {
					s.Service, s.leaseUntil = pollOnly{poll: p.ends}, time.Now().Add(p.lease)
					_, _, _ = s.poll(t.Context(), "")
				}
				require.Equal(t, c.want, s.health.warnings)
			})
		})
	}
}
