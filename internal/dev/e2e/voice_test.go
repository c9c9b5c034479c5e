//go:build e2e

package e2e

import (
	"crypto/rand"
	"regexp"
	"testing"
	"time"

	"github.com/go-telegram/bot/models"
	"github.com/stretchr/testify/assert"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/bridges/telegram/telegramtest"
	"uix.su/teamboard/internal/double/scripted"
	"uix.su/teamboard/internal/double/speech"
	"uix.su/teamboard/server/servertest"
)

// planWhatWasSaid is an architect that makes a task of each wish in the last request of its prompt.
func planWhatWasSaid(t *scripted.Turn) error {
	requests := regexp.MustCompile(`I want (.+?) and (.+?)\.`).FindAllStringSubmatch(t.History[len(t.History)-1], -1)
	if len(requests) == 0 {
		t.Say("I heard nothing.")
		return nil
	}
	wishes := requests[len(requests)-1]
	_, err := t.Call("task_plan", object{"project": "WEB", "tasks": []object{
		{"ref": "first", "title": "Add " + wishes[1]}, {"ref": "second", "title": "Add " + wishes[2], "depends_on": []string{"first"}}}})
	t.Say("I planned " + wishes[1] + ".")
	return err
}

func TestE2EAVoiceNoteInTelegramBecomesAPlan(t *testing.T) {
	const group = -100
	token, service, tg := rand.Text()+rand.Text(), speech.New(t, speech.Options{Token: "sk-speech"}), telegramtest.New(t, 5*time.Millisecond)
	tg.AddChat(models.Chat{ID: group, Type: models.ChatTypeGroup, Title: "Team"})
	_, address := serve(t, []string{"TEAMBOARD_OWNER_TOKEN=" + token, "TEAMBOARD_SPEECH_TOKEN=sk-speech", "TEAMBOARD_TELEGRAM_TOKEN=" + telegramtest.Token},
		"--speech-url", service.URL, "--telegram-url", tg.URL, "--chat=-100")
	b := &board{Client: client.New("http://"+address, token), t: t}
	servertest.Do(t, b, api.ProjectCreate, api.ProjectCreateInput{Key: "WEB", Name: "Web"})
	servertest.Do(t, b, api.MemberLink, api.MemberLinkInput{Member: "owner", Identity: "telegram:1"})
	architect := func(name string) map[string]object {
		return map[string]object{name: {"command": scripted.Command("plan"), "role": "architect"}}
	}
	b.runner(t.TempDir(), architect("architect"))
	b.runnerFrom(released(t, "teamboard-runner"), t.TempDir(), architect("veteran"))
	servertest.Do(t, b, api.BoardUpdate, api.BoardUpdateInput{Responder: api.Set("architect")})
	say := func(words string) models.Message {
		return tg.Write(group, models.User{ID: 1, FirstName: "Owner"}, models.Message{Voice: &models.Voice{FileID: tg.AddFile(speech.Recording(words))}})
	}

	note := say("I want a dark theme and a switch for it.")
	assert.Equal(t, note.ID, tg.Await("I want a dark theme").RepliesTo)
	tg.Await("architect", "I planned a dark theme.")
	say("Veteran, I want an export and a button for it.")
	tg.Await("veteran", "I planned an export.")

	var planned []string
	for _, task := range servertest.Do(t, b, api.TaskList, api.TaskListInput{}).Items {
		planned = append(planned, task.CreatedBy+": "+task.Title)
	}
	assert.ElementsMatch(t, []string{
		"architect: Add a dark theme", "architect: Add a switch for it", "veteran: Add an export", "veteran: Add a button for it"}, planned)
	assert.Len(t, b.runs(""), 2, "each was woken once")
}
