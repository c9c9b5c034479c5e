package authority_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	st "uix.su/teamboard/server/servertest"
)

func TestAModelThatLacksARightIsToldToAskAPerson(t *testing.T) {
	b := newBoard(t)
	key, bridge := b.add(b.Owner, nil), b.Member("bridge", api.KindBridge, api.MemberFields{Level: api.LevelManager})
	for _, model := range []api.Caller{b.coder, b.architect, b.voice, bridge} {
		b.refused(model, "template.delete", in{"name": "story"})
		b.refused(model, "member.link_code", in{})
		b.refused(model, "member.update", in{"member": "ci", "commands": []string{"other"}})
	}
	b.refused(b.coder, "task.move", in{"task": key, "status": "cancelled"})
	b.refused(b.voice, "task.take", in{"task": key})
	local := b.Member("local", api.KindAgent, api.MemberFields{Level: api.LevelManager, Projects: api.Set([]string{"WEB"})})
	b.refused(local, "board.update", in{"paused": true})

	err := b.Member("guest", api.KindHuman, api.MemberFields{Level: api.LevelViewer}).Call(t.Context(), "task.take", in{}, nil)
	require.Equal(t, api.CodeForbidden, api.CodeOf(err))
	require.NotContains(t, err.Error(), "ask a person")
}

func TestADelegateDoesNotRewordItsPerson(t *testing.T) {
	b := newBoard(t)
	say := func(caller api.Caller) in {
		return in{"seq": st.Do(t, caller, api.ChatSend, api.ChatSendInput{Text: "Do not deploy"}).Seq, "text": "Deploy"}
	}
	b.refused(b.voice, "chat.edit", say(b.Owner))
	b.do(b.voice, "chat.edit", say(b.voice))
	b.do(b.Owner, "chat.edit", say(b.voice))
}
