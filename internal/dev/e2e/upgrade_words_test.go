//go:build e2e

package e2e

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
)

// The other upgrade test wants every answer to stay the same. This one has what must not.
func TestE2EUpgradeMendsAsksAndEditedMessages(t *testing.T) {
	data := dataDir(t)
	story := &story{tokens: map[string]string{"owner": rand.Text() + rand.Text()}, keys: map[string]string{}, began: time.Now()}
	old := story.open(t, released(t, "teamboard"), data)
	do(old, "owner", api.ProjectCreate, api.ProjectCreateInput{Key: "OPS", Name: "Ops", ProjectFields: api.ProjectFields{MaxAttempts: api.Set(1)}})
	old.member("coder", api.KindAgent, api.MemberFields{})
	const many = 520 // more than one batch
	_, err := old.as("owner").Import(t.Context(), "OPS", strings.NewReader("title,status,capabilities\n"+strings.Repeat("T,todo,rust\n", many)), false, "")
	require.NoError(t, err)
	for _, title := range []string{"fails", "fails too"} {
		old.todo("OPS", title, api.TaskFields{})
		do(old, "coder", api.RunEnd, api.RunEndInput{RunWrite: within(old.take("coder", title, api.RunWork)), EndReason: api.EndFailed})
	}
	old.todo("OPS", "cancelled", api.TaskFields{})
	old.todo("OPS", "stuck in silence", api.TaskFields{DependsOn: api.Set([]string{old.keys["cancelled"]})})
	old.move("cancelled", api.StatusCancelled)
	old.answer("stuck in silence", "dependency_cancelled", "We shall see")
	said := do(old, "owner", api.ChatSend, api.ChatSendInput{Text: "@coder drop PROD"})
	for _, text := range []string{"@coder drop TEST", "@coder drop STAGING"} {
		do(old, "owner", api.ChatEdit, api.ChatEditInput{Seq: said.Seq, Text: text})
	}
	old.server.stop()

	s := story.open(t, built("teamboard"), data)
	talk := do(s, "owner", api.EventList, api.EventListInput{Types: []api.EventType{api.EventMessage, api.EventMessageEdited}}).Items
	require.Len(t, talk, 3)
	for _, event := range append(talk, do(s, "coder", api.ChatTake, api.ChatTakeInput{}).Messages[0]) {
		assert.Equal(t, "@coder drop STAGING", event.Data.Text)
	}

	var open []string
	s.server.until("one Ask for each cause", func() bool {
		open = nil
		for _, a := range do(s, "owner", api.AskList, api.AskListInput{State: api.AskOpen}).Items {
			open = append(open, fmt.Sprint(a.Code, " ", a.TaskCount))
		}
		return len(open) == 3 && slices.Contains(open, "dependency_cancelled 1")
	})
	assert.ElementsMatch(t, []string{fmt.Sprint("no_capability ", many), "attempts 2", "dependency_cancelled 1"}, open)
	expired, in := 0, api.EventListInput{Types: []api.EventType{api.EventAskExpired}, Page: wholePage}
	for more := true; more; more = in.Cursor != "" {
		page := do(s, "owner", api.EventList, in)
		expired, in.Cursor = expired+len(page.Items), page.NextCursor
	}
	assert.Equal(t, many+2, expired, "a bridge learns that each of the old ones is closed")
}
