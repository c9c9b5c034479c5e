package authority_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	tb "uix.su/teamboard/server/internal/testboard"
	st "uix.su/teamboard/server/servertest"
)

// pausable names each thing that can be paused, by its operation.
var pausable = map[string]in{"board.update": {}, "project.update": {"project": "WEB"}, "member.update": {"member": "coder"}}

func TestAModelLiftsOnlyItsOwnPause(t *testing.T) {
	b := newBoard(t)
	other := b.Member("other", api.KindAgent, api.MemberFields{Level: api.LevelManager})
	bridge := b.Member("bridge", api.KindBridge, api.MemberFields{Level: api.LevelManager})
	b.do(b.Owner, "member.link", in{"member": "architect", "identity": "telegram:1"})
	for operation, target := range pausable {
		pause, resume := with(target, in{"paused": true}), with(target, in{"paused": false})

		b.do(b.Owner, operation, pause)
		for _, model := range []api.Caller{b.architect, b.voice} {
			b.do(model, operation, pause) // which does not make it theirs
			b.refused(model, operation, resume)
			b.refused(model, operation, with(target, in{"paused": nil}))
		}
		b.refused(bridge, operation, with(resume, in{"on_behalf_of": "telegram:1"}))
		b.do(b.Owner, operation, resume)

		b.do(b.architect, operation, pause)
		b.refused(other, operation, resume)
		b.do(b.architect, operation, resume)

		for _, person := range []api.Caller{b.Owner, b.voice} {
			b.do(b.architect, operation, pause)
			b.do(person, operation, pause)
			b.refused(b.architect, operation, resume)
			b.do(person, operation, resume)
		}
	}
	for _, model := range []api.Caller{b.architect, b.voice} {
		b.refused(model, "member.update", in{"member": "owner", "paused": true})
		b.refused(model, "member.update", in{"member": "bridge", "paused": true})
	}
}

func TestAnAnswerAboutALoginDoesNotLiftAPersonsPause(t *testing.T) {
	b := newBoard(t)
	b.do(b.coder, "run.end", in{"run": b.Take(b.coder, b.add(b.Owner, nil)).ID, "end_reason": "failed", "cause": "login"})
	b.refused(b.architect, "member.update", in{"member": "coder", "paused": false})
	b.do(b.Owner, "member.update", in{"member": "coder", "paused": true})
	b.refused(b.voice, "ask.answer", in{"ask": b.OpenAsks()[0].ID, "answer": "retry"})
}

func TestAPausedAgentChangesNothing(t *testing.T) {
	for operation, target := range map[string]in{"board.update": {}, "project.update": {"project": "WEB"}, "member.update": {"member": "architect"}} {
		t.Run(operation, func(t *testing.T) {
			b := newBoard(t)
			key, asking := b.add(b.Owner, nil), b.add(b.Owner, nil)
			b.do(b.coder, "ask.create", in{"run": b.Take(b.coder, asking).ID, "text": "Which?"})
			said := st.Do(t, b.architect, api.ChatSend, api.ChatSendInput{Task: key, Text: "Hello"})
			run, persons := b.Take(b.architect, b.add(b.Owner, nil)), b.Take(b.Owner, b.add(b.Owner, nil))
			b.do(b.Owner, operation, with(target, in{"paused": true}))

			for write, input := range map[string]in{
				"task.create": {"project": "web", "title": "x"}, "task.update": {"task": key, "title": "x"}, "task.move": {"task": key, "status": "cancelled"},
				"chat.send": {"reply_to": said.Seq, "text": "x"}, "chat.edit": {"seq": said.Seq, "text": "x"}, "run.stop": {"run": persons.ID},
				"ask.answer": {"ask": b.OpenAsks()[0].ID, "answer": "x"}, "file.write": {"project": "WEB", "path": "notes/x.md", "text": "x"},
				"template.start": {"project": "WEB", "title": "x", "template": "story"},
			} {
				b.refused(b.architect, write, input)
			}
			_, err := b.architect.Upload(t.Context(), "WEB", "notes/x.md", strings.NewReader("x"), client.UploadOptions{})
			require.Equal(t, api.CodeForbidden, api.CodeOf(err))

			b.do(b.architect, "task.get", in{"task": key})
			b.do(b.architect, "run.heartbeat", in{"runs": []string{run.ID}})
			b.do(b.architect, "run.append", in{"run": run.ID, "index": 0, "entries": []in{{"kind": "note", "text": "Stopped"}}})
			b.do(b.architect, "member.update", in{"member": "architect", "capabilities": []string{"go"}, "commands": []string{}})
			require.Empty(t, tb.Next(t, b.architect))
			st.Refused(t, api.CodeLeaseLost, b.architect, api.TaskSubmit, api.TaskSubmitInput{RunWrite: tb.In(run)})
			b.add(b.voice, nil) // a person's assistant is not paused
		})
	}
}

func TestAPausedProjectLeavesTheOthers(t *testing.T) {
	b := newBoard(t)
	b.Project("OPS", st.Approvals(0, 0))
	first := b.add(b.Owner, in{"project": "OPS"})
	b.add(b.Owner, in{"depends_on": []string{first}})
	b.do(b.Owner, "project.update", in{"project": "WEB", "paused": true})
	b.do(b.coder, "chat.send", in{"text": "Hello"})
	require.Equal(t, api.StatusDone, b.work(first))
}
