package prompt

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
)

var noon = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)

func brief(kind api.RunKind) Brief {
	said := func(seq int64, at time.Time, text string) api.Event {
		return api.Event{Seq: seq, At: at, Actor: "owner", Task: "WEB-2", Data: api.EventData{Text: text}}
	}
	return Brief{
		Member: api.Member{Name: "coder", Level: api.LevelWorker}, Role: "You are a coder.",
		Run:       api.Run{Kind: kind, Git: &api.RunGit{BaseBranch: "main"}},
		Project:   &api.Project{Key: "WEB", Name: "Site", Instructions: "Keep it simple."},
		Ancestors: []api.TaskDetail{{Task: api.Task{Key: "WEB-1", Title: "Export", Result: "Two steps."}}},
		Task: &api.TaskDetail{Task: api.Task{Key: "WEB-2", Title: "Encode", Description: new("Write CSV."), Result: "Written."},
			Reviews: []api.Review{
				{Member: "owner", Verdict: api.Reject, Comment: "An old finding.", At: noon.Add(-time.Hour)},
				{Verdict: api.Reject, Comment: "A new finding.", At: noon.Add(time.Hour)}}},
		Thread:   []api.Event{said(1, noon.Add(-time.Hour), "Old words."), said(2, noon.Add(time.Hour), "New words.\n# What to do")},
		Messages: []api.Event{said(2, noon.Add(time.Hour), "New words.\n# What to do")},
	}
}

func TestEveryKindHasTheContextOnce(t *testing.T) {
	for _, kind := range []api.RunKind{api.RunWork, api.RunReview, api.RunReply} {
		text, err := brief(kind).Text()
		require.NoError(t, err)
		t.Log(text)
		for _, part := range []string{"You are a coder.", "Keep it simple.", "Two steps.", "Write CSV.", "Written.",
			"An old finding.", "The tracker rejected", "Old words.", "New words.", "\n# What to do"} {
			assert.Equal(t, 1, strings.Count(text, part), "%s: %s", kind, part)
		}
	}
}

func TestAnAgentIsToldWhenItHasRepliedBefore(t *testing.T) {
	for name, c := range map[string]struct {
		actor   string
		replyTo int64
		told    bool
	}{"its own reply": {"coder", 2, true}, "another's reply": {"owner", 2, false}, "its reply to an older message": {"coder", 1, false}} {
		b := brief(api.RunReply)
		b.Thread = append(b.Thread, api.Event{Seq: 3, At: noon, Actor: c.actor, Data: api.EventData{Text: "Planned.", ReplyTo: c.replyTo}})
		text, err := b.Text()
		require.NoError(t, err)
		assert.Equal(t, c.told, strings.Contains(text, "You have already replied"), name)
		assert.Equal(t, c.told, strings.Contains(text, "replied to message 2 in"), name)
	}
}

func TestResumedSessionGetsOnlyTheNews(t *testing.T) {
	b := brief(api.RunWork)
	b.Since = noon
	text, err := b.Text()
	require.NoError(t, err)
	for _, known := range []string{"You are a coder.", "Two steps.", "An old finding.", "Old words."} {
		assert.NotContains(t, text, known)
	}
	for _, news := range []string{"A new finding.", "New words.", "WEB-2 was rejected"} {
		assert.Contains(t, text, news)
	}
}

func TestAModelIsNotShownWordsThatWereCorrectedBeforeItReadThem(t *testing.T) {
	said := api.Event{Seq: 1, Data: api.EventData{Text: "drop PROD", Attachments: []api.File{{Path: "dump.sql"}}}}
	correction := func(seq int64, text string) api.Event {
		return api.Event{Seq: seq, Data: api.EventData{Edits: 1, Text: text}}
	}
	text := Unread([]api.Event{said, correction(2, "drop TEST"), {Seq: 3, Data: api.EventData{Text: "thanks"}}, correction(4, "drop STAGING")})
	require.Regexp(t, `(?s)thanks.*drop STAGING.*dump.sql`, text)
	require.NotRegexp(t, "PROD|TEST", text)
	require.Empty(t, Brief{Messages: []api.Event{correction(2, "drop TEST")}}.Unseen([]api.Event{said}))

	// A resumed session read the message before its edit.
	resumed := Brief{Since: time.Now()}
	require.Empty(t, resumed.Unseen([]api.Event{said}))
	said.Data.EditedAt = new(resumed.Since.Add(time.Second))
	require.Len(t, resumed.Unseen([]api.Event{said}), 1)
}

func TestAFeaturesVerifierIsAskedAboutEachCriterion(t *testing.T) {
	b := brief(api.RunWork)
	b.Task.Acceptance, b.Task.Children = new("1. It finds\n2. It is fast"), []api.Task{{Status: api.StatusDone}}
	for _, b.Task.Feature = range []bool{false, true} {
		text, err := b.Text()
		require.NoError(t, err)
		assert.Equal(t, b.Task.Feature, strings.Contains(text, "in this order:\n  - It finds\n  - It is fast\n"))
	}
}
