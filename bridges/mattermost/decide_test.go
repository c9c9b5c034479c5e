package mattermost_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	double "uix.su/teamboard/internal/double/mattermost"
	st "uix.su/teamboard/server/servertest"
)

func TestAnAskIsAnsweredByAReactionOrAReply(t *testing.T) {
	w := newWorld(t)
	colours := []string{"Синий", "Красный"}
	byReaction := w.ask(api.AskCreateInput{Text: "First colour?", Options: colours})
	post := w.mm.AwaitPost("two reactions to tap", func(p double.Post) bool { return len(p.Metadata.Reactions) == 2 })
	require.Contains(t, post.Message, ":one: Синий\n:two: Красный")
	w.mm.React(w.owner, post, "+1")
	require.Equal(t, post.ID, w.mm.Await("@the.boss This reaction decides nothing").RootID)
	w.mm.React(w.owner, post, "two")
	w.mm.AwaitPost("the reactions to go", func(p double.Post) bool { return p.ID == post.ID && p.EditAt != 0 && len(p.Metadata.Reactions) == 2 })
	require.Equal(t, "Красный", w.answerTo(byReaction))
	w.mm.React(w.owner, post, "one")
	w.mm.Await("stale", "!inbox")

	for _, c := range []struct {
		options     []string
		reply, want string
	}{{colours, "2", "Красный"}, {colours, "синий!", "Синий"}, {[]string{"3", "5"}, "2", "2"}, {nil, "a week", "a week"}} {
		ask := w.ask(api.AskCreateInput{Text: "For " + c.want + "?", Options: c.options})
		post := w.mm.Await("For " + c.want + "?")
		require.Empty(t, post.RootID)
		w.reply(w.guest, post, "somebody's remark in between")
		w.reply(w.owner, post, c.reply)
		w.flush()
		require.Equal(t, c.want, w.answerTo(ask))
	}
}

func TestAVerdictCountsOnlyForTheRevisionShown(t *testing.T) {
	w := newWorld(t)
	key := w.Todo("WEB", "Terms", api.TaskFields{}).Key
	submit := func(result string) double.Post {
		st.Do(t, w.coder, api.TaskSubmit, api.TaskSubmitInput{RunWrite: api.RunWrite{Run: w.Take(w.coder, key).ID}, Result: result})
		return w.mm.Await("👀", result)
	}
	first := submit("first draft")
	w.reply(w.owner, first, "approve?")
	w.reply(w.owner, first, "1")
	w.reply(w.owner, first, "Reject.")
	w.mm.Await("Rejected.")
	require.Equal(t, key, w.heard("approve?").Task)

	latest := submit("second draft")
	w.mm.React(w.owner, first, "white_check_mark")
	w.reply(w.owner, first, "approve")
	w.reply(w.guest, latest, "approve")
	w.mm.Await("@visitor A guest can only talk")
	w.mm.Edit(w.reply(w.guest, latest, "hm"), "approve")
	w.flush()
	require.Len(t, w.Task(key).Reviews, 1)

	w.write(w.owner, "!inbox")
	again := w.mm.AwaitPost("the review again", func(p double.Post) bool { return p.CreateAt > latest.CreateAt && p.Text() == latest.Text() })
	require.Empty(t, again.RootID)
	w.reply(w.owner, again, "approve")
	w.WaitStatus(key, api.StatusDone)
}

func TestADirectChannelServesItsLinkedPerson(t *testing.T) {
	w := newWorld(t)
	direct := w.direct[w.owner.ID]
	ask := w.ask(api.AskCreateInput{Text: "Colour?", Options: []string{"Blue", "Red"}})
	w.mm.Await("Colour?")
	w.whisper(w.owner, "!inbox")
	w.mm.React(w.owner, w.mm.AwaitPost("the question", func(p double.Post) bool { return p.ChannelID == direct && len(p.Metadata.Reactions) > 0 }), "one")
	require.Equal(t, direct, w.mm.Await("Answered.").ChannelID)
	require.Equal(t, "Blue", w.answerTo(ask))

	key := w.Todo("WEB", "Import", api.TaskFields{}).Key
	w.Take(w.coder, key)
	w.whisper(w.owner, "!stop "+key)
	require.Equal(t, direct, w.mm.Await("Stopped coder").ChannelID)

	for _, post := range []double.Post{w.whisper(w.owner, "between us"), w.whisper(w.guest, "!status")} {
		w.mm.AwaitPost("a word on "+post.Message, func(p double.Post) bool { return p.RootID == post.ID && !strings.Contains(p.Text(), "WEB") })
	}
	require.Empty(t, w.stored())
}

func TestTheFilesOfAnAnswerFromElsewhereStandUnderItsQuestion(t *testing.T) {
	w := newWorld(t)
	ask := w.ask(api.AskCreateInput{Text: "Which logo?"})
	question := w.mm.Await("Which logo?")
	logo, err := w.Owner.Upload(t.Context(), "WEB", "logo.png", strings.NewReader("png"), client.UploadOptions{Attachment: true})
	require.NoError(t, err)
	st.Do(t, w.Owner, api.ChatSend, api.ChatSendInput{Project: "WEB", Text: "this one", Answers: ask.ID, Attachments: []string{logo.ID}})
	require.Equal(t, question.ID, w.mm.AwaitPost("the logo", func(p double.Post) bool { return len(p.FileIDs) > 0 }).RootID)
	require.Equal(t, question.ID, w.mm.Await("Which logo?", "this one", "logo.png").ID)
}
