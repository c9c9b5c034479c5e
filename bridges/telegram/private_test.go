package telegram_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/go-telegram/bot/models"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/telegram/telegramtest"
	"uix.su/teamboard/server/servertest"
)

// private is one person's chat with the bot.
type private struct {
	*world
	user models.User
}

func (w *world) privateChat(user models.User) private {
	w.tg.AddChat(models.Chat{ID: user.ID, Type: models.ChatTypePrivate, FirstName: user.FirstName})
	return private{w, user}
}

// colleague links a person who sees only WEB.
func (w *world) colleague(name string, id int64, level api.Level) models.User {
	w.Member(name, api.KindHuman, api.MemberFields{Level: level, Projects: api.Set([]string{"WEB"})})
	servertest.Do(w.t, w.Owner, api.MemberLink, api.MemberLinkInput{Member: name, Identity: fmt.Sprint("telegram:", id)})
	return models.User{ID: id, FirstName: name}
}

// send returns all that the bot posts in answer.
func (p private) send(m models.Message) []telegramtest.Post {
	sent := p.tg.Write(p.user.ID, p.user, m)
	p.tg.AwaitConfirmed()
	return slices.DeleteFunc(p.postsIn(p.user.ID), func(post telegramtest.Post) bool { return post.RepliesTo != sent.ID })
}

func (p private) ask(text string) string { return textOfPosts(p.send(models.Message{Text: text})) }

func (w *world) postsIn(chat int64) []telegramtest.Post {
	return slices.DeleteFunc(w.tg.Posts(), func(post telegramtest.Post) bool { return post.Chat.ID != chat })
}

func textOfPosts(posts []telegramtest.Post) (all string) {
	for _, post := range posts {
		all += post.Text + "\n"
	}
	return all
}

// eventually waits until a chat's posts satisfy match.
func (w *world) eventually(chat int64, match func(text string) bool) {
	w.t.Helper()
	require.Eventually(w.t, func() bool { return match(textOfPosts(w.postsIn(chat))) }, servertest.Patience, second)
}

func TestAPrivateChatShowsAndDoesOnlyWhatItsPersonMay(t *testing.T) {
	w, _ := linkedWorld(t, false)
	w.Project("PAY", api.ProjectFields{})
	anna := w.privateChat(w.colleague("anna", 3, api.LevelWorker))
	hidden := w.take(w.Todo("PAY", "Salaries", api.TaskFields{}).Key)
	servertest.Do(t, w.coder, api.AskCreate, api.AskCreateInput{RunWrite: hidden, Text: "Raise salaries?"})
	run := w.take(w.Todo("WEB", "Theme", api.TaskFields{}).Key)
	servertest.Do(t, w.coder, api.AskCreate, api.AskCreateInput{RunWrite: run, Text: "Which theme?", Options: []string{"Dark", "Light"}})
	w.tg.Await("Which theme?")
	w.take(w.Todo("PAY", "More salaries", api.TaskFields{}).Key)
	w.take(w.Todo("WEB", "Header", api.TaskFields{}).Key)

	for _, c := range [][2]string{
		{"/help", "Only you read this chat"},
		{"/status", "Theme"},
		{"/report", "WEB-1"},
		{"/task", "Projects: WEB\n"},
		{"/stop PAY-2", "Nothing is running"},
		{"/stop WEB-2", "refused"},
		{"/pause", "refused"},
		{"/task Footer", "Created (backlog) · WEB-3"},
		{"my own note", "not passed on"},
		{"/unknown my own note", "not passed on"},
	} {
		require.Contains(t, anna.ask(c[0]), c[1], c[0])
	}
	require.Equal(t, anna.ask("/status NONE"), strings.ReplaceAll(anna.ask("/status PAY"), "PAY", "NONE"))

	inbox := anna.send(models.Message{Text: "/inbox"})
	require.Len(t, inbox, 2)
	require.Contains(t, inbox[1].Text, "where the team reads it")
	require.NotContains(t, strings.ToLower(textOfPosts(w.postsIn(anna.user.ID))), "salaries")
	require.Equal(t, "Answered.", w.tg.Press(anna.user, inbox[1], "Dark"))
	for _, chat := range []int64{group, anna.user.ID} {
		w.eventually(chat, func(text string) bool { return strings.Contains(text, "anna answered: Dark") })
	}
	require.Contains(t, textOfPosts(anna.send(models.Message{Text: "or else light", ReplyToMessage: &inbox[1].Message})), "on the board now")
	require.Equal(t, "WEB-1", w.heard("or else light").Task)

	for _, event := range w.Events(api.EventMessage) {
		require.NotContains(t, event.Data.Text, "my own note")
	}
	for _, answer := range []string{"my own note", "Only you", "Waiting for you", "refused", "Created", "passed on"} {
		require.NotContains(t, textOfPosts(w.postsIn(group)), answer)
	}
}

func TestAPrivateChatEndsWithTheLink(t *testing.T) {
	w, _ := linkedWorld(t, false)
	stranger := w.privateChat(guest)
	require.Regexp(t, `^This bot answers only the members[^\n]*\n$`, stranger.ask("/start"))
	require.Empty(t, stranger.ask("/inbox")+stranger.ask("hello"))
	require.Contains(t, stranger.ask("/link WRONG"), "wrong, used or expired")

	anna, boris := w.privateChat(w.colleague("anna", 3, api.LevelManager)), w.privateChat(w.colleague("boris", 4, api.LevelManager))
	run := w.take(w.Todo("WEB", "Theme", api.TaskFields{}).Key)
	question := servertest.Do(t, w.coder, api.AskCreate, api.AskCreateInput{RunWrite: run, Text: "Which theme?", Options: []string{"Dark"}})
	cards := map[private]telegramtest.Post{}
	for _, p := range []private{anna, boris} {
		cards[p] = p.send(models.Message{Text: "/inbox"})[1]
	}
	servertest.Do(t, w.Owner, api.MemberUnlink, api.MemberLinkInput{Member: "anna", Identity: "telegram:3"})
	servertest.Do(t, w.Owner, api.MemberUpdate, api.MemberUpdateInput{Member: "boris", Disabled: api.Set(true)})
	for p, card := range cards {
		require.Contains(t, w.tg.Press(p.user, card, "Dark"), "only the members")
		require.Regexp(t, `^This bot answers only the members[^\n]*\n$`, p.ask("/status"))
	}
	servertest.Do(t, w.Owner, api.AskAnswer, api.AskAnswerInput{Ask: question.ID, Answer: "Sepia"})
	w.eventually(group, func(text string) bool { return strings.Contains(text, "owner answered: Sepia") })
	for p := range cards {
		require.NotContains(t, textOfPosts(w.postsIn(p.user.ID)), "Sepia")
	}
}

func TestAPersonWhoBlocksTheBotStallsNothing(t *testing.T) {
	w, _ := linkedWorld(t, false)
	boss := w.privateChat(owner)
	run := w.take(w.Todo("WEB", "Theme", api.TaskFields{}).Key)
	question := servertest.Do(t, w.coder, api.AskCreate, api.AskCreateInput{RunWrite: run, Text: "Which theme?"})
	require.Contains(t, boss.ask("/inbox"), "Which theme?")
	w.tg.Fail(func(r telegramtest.Request) *telegramtest.Failure {
		if r.FormValue("chat_id") != fmt.Sprint(owner.ID) {
			return nil
		}
		return &telegramtest.Failure{Code: http.StatusForbidden, Description: "Forbidden: bot was blocked by the user"}
	})
	require.Empty(t, boss.ask("/inbox"))
	servertest.Do(t, w.Owner, api.AskAnswer, api.AskAnswerInput{Ask: question.ID, Answer: "Sepia"})
	w.eventually(group, func(text string) bool { return strings.Contains(text, "owner answered: Sepia") })
	require.NotContains(t, w.log.String(), "cannot_post")
}

func TestErasingReachesPrivateChats(t *testing.T) {
	w, _ := linkedWorld(t, false)
	boss := w.privateChat(owner)
	erase := func(words string, do func()) {
		t.Helper()
		for _, command := range []string{"/inbox", "/status", "/report"} {
			require.Contains(t, boss.ask(command), words, command)
		}
		do()
		for _, chat := range []int64{owner.ID, group} {
			w.eventually(chat, func(text string) bool { return !strings.Contains(text, words) })
		}
	}

	mention := w.say(api.ChatSendInput{Text: "@owner the first SECRET"})
	erase("first SECRET", func() {
		servertest.Do(t, w.Owner, api.ChatDelete, api.ChatDeleteInput{Seq: mention.Seq})
	})

	told := servertest.Do(t, w.Owner, api.ChatSend, api.ChatSendInput{Project: "WEB", Text: "key1234567890abc"})
	run := w.take(w.Todo("WEB", "Deploy", api.TaskFields{}).Key)
	servertest.Do(t, w.coder, api.AskCreate, api.AskCreateInput{RunWrite: run, Text: "Use key1234567890abc today?"})
	w.tg.Await("today?")
	erase("key1234567890abc", func() {
		servertest.Do(t, w.Owner, api.ChatDelete, api.ChatDeleteInput{Seq: told.Seq})
	})

	task := w.Submit(w.coder, w.Take(w.coder, w.Todo("WEB", "The old SECRET title", api.TaskFields{}).Key))
	w.tg.Await("Review", "old SECRET")
	erase("old SECRET", func() {
		servertest.Do(t, w.Owner, api.TaskUpdate, api.TaskUpdateInput{Task: task.Key, Title: "A new title"})
		servertest.Do(t, w.Owner, api.TaskPurgeHistory, api.TaskPurgeHistoryInput{Task: task.Key})
	})
}
