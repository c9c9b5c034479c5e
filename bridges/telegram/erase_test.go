package telegram_test

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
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
	require.NotContains(t, w.posted(), "before")
}

// gone waits until no post holds a word, in its text or in a file.
func (w *world) gone(word string) {
	w.t.Helper()
	require.Eventually(w.t, func() bool {
		return !slices.ContainsFunc(w.tg.Posts(), func(p telegramtest.Post) bool {
			return strings.Contains(p.Text+p.FileName+string(p.Content), word)
		})
	}, time.Minute, 10*time.Millisecond, word)
}

// deleted returns the messages that the bridge deletes after an erasure.
func (w *world) deleted(erase func()) (ids []int) {
	w.tg.AwaitConfirmed()
	w.tg.Fail(func(r telegramtest.Request) *telegramtest.Failure {
		if id, err := strconv.Atoi(r.FormValue("message_id")); err == nil && r.Method == "deleteMessage" {
			ids = append(ids, id)
		}
		return nil
	})
	erase()
	last := "that is all " + rand.Text()
	w.say(api.ChatSendInput{Text: last})
	w.tg.Await(last)
	w.tg.Fail(nil)
	slices.Sort(ids)
	return slices.Compact(ids)
}

func (w *world) refuseDeletions() {
	w.tg.Fail(func(r telegramtest.Request) *telegramtest.Failure {
		if r.Method != "deleteMessage" {
			return nil
		}
		return &telegramtest.Failure{Code: http.StatusBadRequest, Description: "Bad Request: message can't be deleted"}
	})
}

func TestAQuestionLosesErasedWordsAndKeepsItsButtons(t *testing.T) {
	w, _ := linkedWorld(t, false)
	const key = "zebra7quartz9mark"
	said := w.say(api.ChatSendInput{Project: "WEB", Text: key})
	ask := func(text string) api.Ask {
		run := w.take(w.Todo("WEB", "Deploy", api.TaskFields{}).Key)
		return servertest.Do(t, w.coder, api.AskCreate, api.AskCreateInput{RunWrite: run, Text: text + key, Options: []string{"Yes", "No"}})
	}
	answered := ask("Was it ")
	w.tg.Await("Was it " + key)
	servertest.Do(t, w.Owner, api.AskAnswer, api.AskAnswerInput{Ask: answered.ID, Answer: "No"})
	open := ask("Is it ")
	w.tg.Await("Is it " + key)

	servertest.Do(t, w.Owner, api.ChatDelete, api.ChatDeleteInput{Seq: said.Seq})
	w.gone(key)
	w.tg.Await("Was it " + api.Elision)
	w.tg.Press(owner, w.tg.Await("Is it "+api.Elision), "Yes")
	require.Equal(t, "Yes", servertest.Do(t, w.Owner, api.AskGet, api.AskInput{Ask: open.ID}).Answer)
}

func TestAPurgedFileLeavesTheRoomEvenIfItsPostIsTooOldToDelete(t *testing.T) {
	w, _ := linkedWorld(t, false)
	var ids []string
	for _, name := range []string{"FIRST", "SECOND", "third"} {
		file, err := w.Owner.Upload(t.Context(), "WEB", name+".txt", strings.NewReader(name), client.UploadOptions{Attachment: true})
		require.NoError(t, err)
		ids = append(ids, file.ID)
	}
	w.say(api.ChatSendInput{Project: "WEB", Text: "three files", Attachments: ids})
	w.say(api.ChatSendInput{Text: "that is all"})
	w.tg.Await("that is all")

	servertest.Do(t, w.Owner, api.FilePurge, api.FilePurgeInput{Project: "WEB", Path: "FIRST.txt"})
	w.gone("FIRST")
	w.refuseDeletions()
	servertest.Do(t, w.Owner, api.FilePurge, api.FilePurgeInput{Project: "WEB", Path: "SECOND.txt"})
	w.gone("SECOND")
	w.tg.Await("three files")
	require.True(t, slices.ContainsFunc(w.tg.Posts(), func(p telegramtest.Post) bool { return p.FileName == "third.txt" }))
}

func TestEarlierTitlesAndADeletedProjectLeaveTheRoom(t *testing.T) {
	w, stop := linkedWorld(t, false)
	w.configure(stop, api.BridgeUpdateInput{Types: api.Set([]api.EventType{api.EventMessage, api.EventAskCreated, api.EventTaskCreated})})
	command := w.write(owner, "/task OLD title")
	w.tg.Await("Created", "OLD title")
	w.tg.Await("Changes", "OLD title")
	servertest.Do(t, w.Owner, api.TaskUpdate, api.TaskUpdateInput{Task: "WEB-1", Title: "Deploy"})
	require.Contains(t, w.deleted(func() {
		servertest.Do(t, w.Owner, api.TaskPurgeHistory, api.TaskPurgeHistoryInput{Task: "WEB-1"})
	}), command.ID)
	w.gone("OLD")

	w.Todo("WEB", "SECRET title", api.TaskFields{})
	w.tg.Await("SECRET title")
	servertest.Do(t, w.coder, api.AskCreate, api.AskCreateInput{RunWrite: w.take("WEB-1"), Text: "SECRET question"})
	w.say(api.ChatSendInput{Project: "WEB", Text: "SECRET message"})
	w.say(api.ChatSendInput{Text: "for the team"})
	w.tg.Await("SECRET question")
	post := w.tg.Await("SECRET message")
	w.write(owner, "/report")
	w.tg.Await("- WEB-1")

	w.refuseDeletions()
	servertest.Do(t, w.Owner, api.ProjectUpdate, api.ProjectUpdateInput{Project: "WEB", Archived: api.Set(true)})
	servertest.Do(t, w.Owner, api.ProjectDelete, api.ProjectDeleteInput{Project: "WEB"})
	w.gone("SECRET")
	w.gone("WEB-")
	w.tg.Await("for the team")
	w.reply(owner, post, "what was here?")
	require.Zero(t, w.heard("what was here?").Data.ReplyTo)
}
