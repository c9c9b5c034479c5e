package telegram_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-telegram/bot/models"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/telegram"
	"uix.su/teamboard/bridges/telegram/telegramtest"
	"uix.su/teamboard/server/servertest"
)

// warned waits until the board shows exactly these warnings.
func (w *world) warned(codes ...string) (bridge api.Bridge) {
	w.t.Helper()
	return w.bridge(func(b api.Bridge) bool {
		return slices.EqualFunc(b.Warnings, codes, func(warning api.BridgeWarning, code string) bool { return warning.Code == code })
	})
}

func TestAFaultShowsOnTheBoardUntilItEnds(t *testing.T) {
	for _, c := range []struct {
		code, only string
		status     int
		atStart    bool
	}{
		{api.BridgeUnreachable, "", http.StatusBadGateway, true},
		{api.BridgeUnreachable, "", http.StatusBadGateway, false},
		{api.BridgeUnreachable, "sendMessage", http.StatusInternalServerError, false},
		{api.BridgeTokenRefused, "", http.StatusUnauthorized, false},
		{"cannot_post", "getChat", http.StatusForbidden, true},
	} {
		t.Run(c.code, func(t *testing.T) {
			w := newWorld(t, models.Chat{ID: group, Type: models.ChatTypeGroup})
			if !c.atStart {
				w.start(group)
				w.bridge(func(b api.Bridge) bool { return b.Room != nil && b.Account != "" })
			}
			w.tg.Fail(func(r telegramtest.Request) *telegramtest.Failure {
				if c.only != "" && r.Method != c.only {
					return nil
				}
				return &telegramtest.Failure{Code: c.status, Description: "no way to " + r.URL.Path}
			})
			if c.atStart {
				w.start(group)
			} else {
				w.say(api.ChatSendInput{Text: "kept"})
			}
			bridge := w.warned(c.code)
			require.NotEmpty(t, bridge.Warnings[0].Detail)
			shown, err := json.Marshal(bridge)
			require.NoError(t, err)
			require.NotContains(t, string(shown), "double-secret-token")
			require.Contains(t, w.log.String(), "code="+c.code)

			w.tg.Fail(nil)
			w.write(guest, "hello") // which ends the poll
			w.warned()
			if !c.atStart {
				w.tg.Await("kept")
			}
		})
	}
}

func TestATokenThatIsRefusedAtTheStartStaysOnTheBoardUntilOneWorks(t *testing.T) {
	w := newWorld(t, models.Chat{ID: group, Type: models.ChatTypeGroup})
	w.tg.Fail(func(telegramtest.Request) *telegramtest.Failure {
		return &telegramtest.Failure{Code: http.StatusNotFound, Description: "Not Found"} // as for a malformed token
	})
	require.ErrorContains(t, telegram.Run(t.Context(), w.config(0)), "does not know the bot's token")
	bridge := servertest.Do(t, w.Owner, api.BridgeList, api.BridgeListInput{}).Items[0]
	require.False(t, bridge.Online)
	require.Len(t, bridge.Warnings, 1)
	require.Contains(t, bridge.Warnings[0].Text, "TEAMBOARD_TELEGRAM_TOKEN")

	w.tg.Fail(nil)
	w.start(0)
	w.warned()
}

func TestASlowRenewalOfTheLeaseDoesNotHideARefusedToken(t *testing.T) {
	w := newWorld(t, models.Chat{ID: group, Type: models.ChatTypeGroup})
	tracker, err := url.Parse(w.URL())
	require.NoError(t, err)
	forward := httputil.NewSingleHostReverseProxy(tracker)
	var renewing atomic.Bool
	landed := make(chan struct{})
	// The first renewal is slow on its way, and reaches the tracker whether or not its sender still waits.
	network := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "bridge.hold") && !renewing.Swap(true) {
			defer close(landed)
			body, _ := io.ReadAll(r.Body)
			time.Sleep(500 * time.Millisecond)
			r = r.WithContext(t.Context())
			r.Body = io.NopCloser(bytes.NewReader(body))
		}
		forward.ServeHTTP(rw, r)
	}))
	t.Cleanup(network.Close)
	w.tg.Fail(func(telegramtest.Request) *telegramtest.Failure {
		if renewing.Load() {
			return &telegramtest.Failure{Code: http.StatusUnauthorized}
		}
		return &telegramtest.Failure{Code: http.StatusBadGateway}
	})
	config := w.config(group)
	config.URL = network.URL
	require.ErrorContains(t, telegram.Run(t.Context(), config), "does not know the bot's token")
	<-landed
	bridge := servertest.Do(t, w.Owner, api.BridgeList, api.BridgeListInput{}).Items[0]
	require.False(t, bridge.Online)
	require.Len(t, bridge.Warnings, 1)
	require.Equal(t, api.BridgeTokenRefused, bridge.Warnings[0].Code)
}
