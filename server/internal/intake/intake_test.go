package intake_test

import (
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/server"
	tb "uix.su/teamboard/server/internal/testboard"
	"uix.su/teamboard/server/internal/testclock"
	st "uix.su/teamboard/server/servertest"
)

func TestOnlyTheSecretOfALivingIntakeIsTaken(t *testing.T) {
	s := tb.New(t)
	from, other := newSender(t, s, api.IntakeJSON, ""), newSender(t, s, api.IntakeJSON, "")
	require.Equal(t, "WEB-1 created", from.send(plain("k", "")))
	require.Equal(t, "WEB-2 created", other.send(plain("k", "")))
	for _, secret := range []string{"", "wrong", other.Secret, st.OwnerToken} {
		wrong := from
		wrong.Secret = secret
		require.Equal(t, "intake.wrong_secret", wrong.post(plain("k", "")).Key)
	}
	st.Refused(t, api.CodeUnauthenticated, client.New(s.URL(), from.Secret), api.MemberMe, api.Empty{})
	var stored string
	require.NoError(t, tb.Observe(t, s.Config.DatabaseURL).QueryRow(t.Context(),
		"select (select json_agg(i)::text from intakes i) || (select json_agg(e)::text from events e)").Scan(&stored))
	require.NotContains(t, stored, from.Secret)

	s.Project("APP", api.ProjectFields{})
	elsewhere := s.Member("app", api.KindHuman, api.MemberFields{Level: api.LevelOwner, Projects: api.Set([]string{"APP"})})
	st.Refused(t, api.CodeNotFound, elsewhere, api.IntakeDelete, api.IntakeDeleteInput{ID: from.ID})

	st.Do(t, s.Owner, api.ProjectUpdate, api.ProjectUpdateInput{Project: "WEB", Archived: api.Set(true)})
	require.Equal(t, "archive.closed", from.post(plain("k", "")).Key)
	st.Do(t, s.Owner, api.IntakeDelete, api.IntakeDeleteInput{ID: from.ID})
	require.Equal(t, http.StatusNotFound, from.post(plain("k", "")).Status)
	require.Equal(t, "prod", s.Task("WEB-1").Outside.Source)
	require.Len(t, st.Do(t, s.Owner, api.IntakeList, api.IntakeListInput{Project: "web"}).Items, 1)

	st.Do(t, s.Owner, api.ProjectDelete, api.ProjectDeleteInput{Project: "WEB"})
	s.Project("WEB", api.ProjectFields{})
	require.Equal(t, http.StatusNotFound, other.post(plain("k", "")).Status)
}

func TestTheDailyCapHoldsAcrossARestartAndLetsRepeatsThrough(t *testing.T) {
	var clock testclock.Clock
	clock.Set(time.Now().Truncate(24 * time.Hour).Add(36 * time.Hour))
	s := tb.New(t, clock.Use, func(c *server.Config) { c.Timezone = time.UTC })
	from := newSender(t, s, api.IntakeAlertmanager, "")
	var many []string
	for i := range 103 {
		many = append(many, alert(strconv.Itoa(i), "firing"))
	}
	refused := from.post(group(many...))
	require.Equal(t, http.StatusTooManyRequests, refused.Status)
	require.Equal(t, "3", refused.Args.Map()["refused"])
	require.InDelta(t, 12*3600, refused.RetryAfter, 600)
	s.Restart()
	require.Equal(t, "intake.capped", from.post(group(many[102], alert("0", "resolved"))).Key)
	require.Contains(t, s.Task("WEB-1").Title, "(resolved)")
	require.Equal(t, "WEB-2 updated", from.send(group(alert("1", "resolved"))))
	require.Equal(t, 100, st.Do(t, s.Owner, api.IntakeList, api.IntakeListInput{Project: "WEB"}).Items[0].TasksToday)
	require.Equal(t, []string{"intake_capped"}, notices(s))

	clock.Advance(13 * time.Hour)
	require.Equal(t, "WEB-101 created", from.send(group(many[102])))
}

func TestTheRateLimitHoldsAcrossARestart(t *testing.T) {
	frozen := time.Now()
	s := tb.New(t, func(c *server.Config) { c.Clock = func() time.Time { return frozen } })
	from := newSender(t, s, api.IntakeJSON, "")
	taken := 0
	for taken < 200 && from.post("").Status == http.StatusBadRequest {
		taken++
	}
	require.InDelta(t, 120, taken, 5) // the board's clock moves with the database's while a request is on its way
	s.Restart()
	var refused answer
	for i := 0; i < 5 && refused.Status != http.StatusTooManyRequests; i++ {
		refused = from.post("")
	}
	require.Equal(t, "intake.too_fast", refused.Key)
	require.Equal(t, 1, refused.RetryAfter)
	require.Equal(t, "WEB-1 created", newSender(t, s, api.IntakeJSON, "").send(plain("", "")))
}

func TestBodiesAsPeopleSendThem(t *testing.T) {
	s := tb.New(t)
	script, alerts := newSender(t, s, api.IntakeJSON, ""), newSender(t, s, api.IntakeAlertmanager, "")
	const usual = `{"title": "Диск полон", "description": "a\nb", "key": "7"}`
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(usual)
	require.NoError(t, err)
	script.send(usual)
	for name, body := range map[string]string{
		"a byte order mark": "\ufeff" + usual + "\r\n",
		"UTF-16":            utf16,
		"a numeric key":     `{"title": "Диск полон", "description": "a\nb", "key": 7}`,
		"capitals, padding": `{"Title": " Диск  полон\n", "Description": "a\r\nb\u0000\r\n", "Key": " 7 "}`,
	} {
		assert.Equal(t, "WEB-1 unchanged", script.send(body), name)
	}
	require.Equal(t, []string{"host"}, script.post(`{"title": "T", "description": {"free": 2}, "key": null, "host": "db1"}`).Ignored)
	require.Contains(t, *s.Task("WEB-2").Description, `>   "free": 2`)
	require.True(t, script.post(plain("", strings.Repeat("\n.", 200_000))).Items[0].Cut)
	for _, outcome := range []string{"created", "unchanged"} {
		require.Equal(t, "WEB-4 "+outcome, alerts.send(`{"alerts": [{"labels": {"alertname": "NoFingerprint", "n": 1}}]}`))
	}

	for _, c := range []struct {
		from      sender
		body, key string
	}{
		{script, "", "intake.not_object"},
		{script, "title=Disk", "intake.not_object"},
		{script, "[" + usual + "]", "intake.not_object"},
		{script, usual + "\n" + usual, "request.broken_json"},
		{script, "{\"title\": \"\xc4\xe8\xf1\xea\"}", "request.not_json"},
		{script, `{"title": " \u200b"}`, "input.required"},
		{script, `{"title": ["a"]}`, "input.wrong_value"},
		{script, plain("", strings.Repeat("x", api.MaxRequestBytes)), "intake.too_large"},
		{script, group(alert("a", "firing")), "intake.not_plain"},
		{alerts, usual, "intake.no_alerts"},
		{alerts, group("null"), "input.required"},
	} {
		assert.Equal(t, c.key, c.from.post(c.body).Key, "%.50s", c.body)
	}
	require.Len(t, s.Events(api.EventTaskCreated), 4)
}
