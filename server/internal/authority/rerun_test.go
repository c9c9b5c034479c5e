package authority_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	tb "uix.su/teamboard/server/internal/testboard"
)

// releaseAgain checks that a command waits for a person's own answer, and gives it.
func (b *board) releaseAgain(key string) {
	b.t.Helper()
	require.Empty(b.t, tb.Next(b.t, b.ci))
	question := b.OpenAsks()[0]
	require.Equal(b.t, "rerun", question.Code)
	b.refused(b.voice, "ask.answer", in{"ask": question.ID, "answer": "retry"})
	b.do(b.Owner, "ask.answer", in{"ask": question.ID, "answer": "retry"})
	require.Empty(b.t, b.Waits(key))
}

func TestOnlyAPersonsRejectionRunsACommandAgain(t *testing.T) {
	b := newBoard(t)
	key := b.add(b.Owner, in{"command": deploy, "policy": in{"agent_approvals": 1}})
	revision := b.Submit(b.ci, b.Take(b.ci, key)).Revision
	b.do(b.coder, "task.review", in{"run": b.Take(b.coder, key, api.RunReview).ID, "task": key, "revision": revision, "verdict": "reject", "comment": "Again"})
	b.releaseAgain(key)

	b.Submit(b.ci, b.Take(b.ci, key))
	b.Judge(key, api.Reject)
	require.Equal(t, key, tb.Next(t, b.ci))
}

func TestOnlyAPersonsPauseRunsACommandAgain(t *testing.T) {
	b := newBoard(t)
	key := b.add(b.Owner, in{"command": deploy})
	for operation, target := range map[string]in{"board.update": nil, "project.update": {"project": "WEB"}, "member.update": {"member": "ci"}} {
		interrupt := func(by api.Caller) {
			b.Take(b.ci, key)
			b.do(by, operation, with(target, in{"paused": true}))
			b.do(by, operation, with(target, in{"paused": false}))
		}
		interrupt(b.Owner)
		require.Empty(t, b.Waits(key))
		interrupt(b.architect)
		b.releaseAgain(key)
	}
}
