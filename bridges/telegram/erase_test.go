package telegram_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/telegram/telegramtest"
	"uix.su/teamboard/server/servertest"
)

func TestADeletedMessageLeavesTheRoom(t *testing.T) {
	w, stop := linkedWorld(t, false)
	remove := func(message api.Event) {
		servertest.Do(t, w.Owner, api.ChatDelete, api.ChatDeleteInput{Seq: message.Seq})
	}
	alone := w.say(api.ChatSendInput{Text: "SECRET alone"})
	w.say(api.ChatSendInput{Text: "> SECRET alone\n\nwho wrote that?"})
	w.tg.Await("who wrote that?")
	written := w.write(owner, "SECRET from the room")
	fromRoom := w.heard("SECRET from the room")
	w.tg.AwaitConfirmed()
	stop() // so that the next are packed
	packed, unposted := w.say(api.ChatSendInput{Text: "SECRET in a pack"}), w.say(api.ChatSendInput{Text: "SECRET never posted"})
	for i := range 6 {
		w.say(api.ChatSendInput{Text: fmt.Sprint("neighbour ", i)})
	}
	remove(unposted)
	w.start(group)
	w.tg.Await("SECRET in a pack", "neighbour 5")
	old := w.say(api.ChatSendInput{Text: "SECRET too old to delete"})
	oldPost := w.tg.Await("too old to delete")

	deleted := make(chan string, 10)
	w.tg.Fail(func(r telegramtest.Request) *telegramtest.Failure {
		if r.Method != "deleteMessage" {
			return nil
		}
		if deleted <- r.FormValue("message_id"); r.FormValue("message_id") == fmt.Sprint(oldPost.ID) {
			return &telegramtest.Failure{Code: http.StatusBadRequest, Description: "Bad Request: message can't be deleted"}
		}
		return nil
	})
	for _, message := range []api.Event{fromRoom, alone, packed, old} {
		remove(message)
	}
	w.say(api.ChatSendInput{Text: "that is all"})
	w.tg.Await("that is all")
	require.Equal(t, fmt.Sprint(written.ID), <-deleted)
	require.NotContains(t, w.posted(), "SECRET")
	require.Contains(t, w.tg.Await("neighbour 5").Text, "neighbour 0")
	require.Contains(t, w.tg.Await("who wrote that?").Text, "coder")
}

func TestANewProjectOfADeletedKeyGetsItsOwnTopic(t *testing.T) {
	w, _ := linkedWorld(t, true)
	w.say(api.ChatSendInput{Project: "WEB", Text: "before"})
	before := w.tg.Await("before")
	servertest.Do(t, w.Owner, api.ProjectUpdate, api.ProjectUpdateInput{Project: "WEB", Archived: api.Set(true)})
	servertest.Do(t, w.Owner, api.ProjectDelete, api.ProjectDeleteInput{Project: "WEB"})
	w.Project("WEB", api.ProjectFields{})
	w.say(api.ChatSendInput{Project: "WEB", Text: "afterwards"})
	require.NotEqual(t, before.MessageThreadID, w.tg.Await("afterwards").MessageThreadID)
}
