package agent

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
)

func blamed(said string) error { return (&Session{launch: &launch{}}).blame(words.Plain(said), said) }

func TestASubscriptionsLimitIsAnOutage(t *testing.T) {
	for program, wordings := range map[string][]string{
		"Claude": {
			"You've hit your session limit", "You've reached your weekly allotment", "You're out of usage credits",
			"Your org is out of usage · add funds to continue", "Your org is out of usage · contact your admin",
			"Your seat type doesn't include usage credits", "Your seat type doesn't include extra usage",
			"Your usage allocation has been disabled by your admin", "Your group's usage limit is set to $0",
			"Fable 5 requires usage credits", "You're out of extra usage", "This service is disabled for your org",
			"5-hour limit reached", "Credit balance is too low",
		},
		"Codex": {
			"You’ve hit your usage limit.", "Your workspace is out of credits.", "You hit your spend cap set in your workspace.",
			"Your included usage is exhausted.", "To use Codex with your ChatGPT plan, upgrade to Plus", "Selected model is at capacity.",
		},
		"Gemini": {"You have exhausted your daily quota on this model.", "You have exhausted your capacity on this model."},
		"Qwen":   {"Quota exhausted: free allocated quota exceeded", "Qwen OAuth free tier was discontinued on 2026-04-15. Use an API Key."},
		"Copilot": {
			"You've hit your session rate limit.", "You've run out of your included AI credits for the month",
			"You've reached the spending limit for this session.", "You've reached your additional usage limit for your plan.",
		},
		"OpenCode and pi": {
			"GoUsageLimitError", "Monthly usage limit reached", "subscription_sharing_usage_limit_exceeded", "Key is out of budget",
			"Monthly Google AI Ultra allowance reached", "Insufficient Balance", "Rate limit: the input is too long for this minute",
		},
	} {
		for _, words := range wordings {
			assert.Equal(t, api.CauseOutage, Cause(blamed("Internal error: "+words)), "%s: %s", program, words)
			assert.False(t, Full(blamed(words)), words)
		}
	}
}

func TestAFullContextIsKnownByItsWords(t *testing.T) {
	for _, words := range []string{
		"Prompt is too long",
		"prompt is too long: 204 429 tokens > 200 000 maximum",
		"Codex ran out of room in the model's context window.",
		"Your input exceeds the context window of this model",
		`{"code":"context_length_exceeded"}`,
		"This model's maximum context length is 65536 tokens.",
		"The input token count (1196265) exceeds the maximum number of tokens allowed",
		"prompt token count of 130000 exceeds the limit of 128000",
		"Session token limit exceeded",
		"Range of input length should be [1, 129024]",
		"the request exceeds the available context size",
	} {
		assert.True(t, Full(blamed(words)), words)
		assert.Empty(t, Cause(blamed(words)), words)
	}
	for _, words := range []string{"context deadline exceeded", "out of memory", "You've used 90% of it"} {
		assert.False(t, Full(blamed(words)), words)
		assert.Empty(t, Cause(blamed(words)), words)
	}
}

func TestResetTime(t *testing.T) {
	// A Thursday, at 11:00:30 in UTC.
	now := time.Date(2026, 12, 31, 14, 0, 30, 0, time.FixedZone("MSK", 3*3600))
	for text, want := range map[string]string{
		"You're out of extra usage · resets 5pm (UTC)":         "2026-12-31T17:00:00Z",
		"resets 12am (UTC)":                                    "2027-01-01T00:00:00Z",
		"resets 5:30am (America/New_York)":                     "2027-01-01T10:30:00Z",
		"resets Jan 3, 9am (Europe/Berlin)":                    "2027-01-03T08:00:00Z",
		"resets Jan 3 at 9am (Europe/Berlin)":                  "2027-01-03T08:00:00Z",
		"resets Mon 12:00pm":                                   "2027-01-04T09:00:00Z",
		"Claude AI usage limit reached|1798736400":             "2026-12-31T17:00:00Z",
		`{"resets_at":1798736400}`:                             "2026-12-31T17:00:00Z",
		"or try again at 2:58 PM.":                             "2026-12-31T11:58:00Z",
		"Try again at Jan 2nd, 2027 5:00 PM.":                  "2027-01-02T14:00:00Z",
		"try again in 2 days 3 hours 5 minutes.":               "2027-01-02T14:05:30Z",
		"Your quota will reset after 1h2m3s.":                  "2026-12-31T12:02:33Z",
		"Please retry in 29.5s":                                "2026-12-31T11:00:59Z",
		"Try again in ~42 min.":                                "2026-12-31T11:42:30Z",
		"Access resets at 5:00\u202fPM GMT+5:30.":              "2026-12-31T11:30:00Z",
		"Access resets at 5:00 PM MSK.":                        "2026-12-31T14:00:00Z",
		"Access resets at 3:00 PM PST.":                        "2026-12-31T23:00:00Z",
		"resets 3am (PDT)":                                     "2027-01-01T10:00:00Z",
		"resets at 5:00 PM EST":                                "2026-12-31T22:00:00Z",
		"The quota will reset at 01-07 09:25:00 UTC.":          "2027-01-07T09:25:00Z",
		"Rate limit resets at 2027-01-01T08:00:00.000Z":        "2027-01-01T08:00:00Z",
		"your limit to reset on January 4, 2027 at 3:00 AM":    "2027-01-04T00:00:00Z",
		"wait for your limit to reset in 1 hour and 2 minutes": "2026-12-31T12:02:30Z",

		"try again at 2:00 PM.":       "",
		"resets Dec 30, 5pm (UTC)":    "",
		"resets 5pm (Nowhere/Town)":   "",
		"resets at 5:00 PM IST":       "",
		"resets 99:99":                "",
		"retry 3 times":               "",
		"try again in 3 moons":        "",
		"You've hit your usage limit": "",
	} {
		got := resetTime(text, now)
		if want == "" {
			assert.Zero(t, got, text)
			continue
		}
		require.NotZero(t, got, text)
		assert.Equal(t, want, got.UTC().Format(time.RFC3339), text)
	}
}
