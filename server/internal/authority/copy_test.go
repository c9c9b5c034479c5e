package authority_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
)

func TestOnlyAPersonCancelsWhatHasAGateOrAStricterPolicy(t *testing.T) {
	b := newBoard(t)
	cancel := func(key string) in { return in{"task": key, "status": "cancelled"} }
	for _, guard := range []in{{"gated": true}, {"policy": approvals(1)}, {"policy": in{"checks": []string{"test"}}}} {
		parent := b.add(b.Owner, nil)
		key := b.add(b.Owner, with(guard, in{"parent": parent}))
		b.do(b.architect, "task.update", in{"task": key, "title": "Nothing much"})
		for _, model := range []api.Caller{b.architect, b.voice} {
			b.refused(model, "task.move", cancel(key))
			b.refused(model, "task.move", cancel(parent))
		}
		b.move(b.Owner, parent, "cancelled")
	}

	dropped := b.add(b.Owner, nil)
	b.add(b.Owner, in{"gated": true, "depends_on": []string{dropped}})
	b.move(b.architect, dropped, "cancelled")
	b.refused(b.voice, "ask.answer", in{"ask": b.OpenAsks()[0].ID, "answer": "cancel"})
}

func TestAModelCancelsWhatLosesNothingOfAPersons(t *testing.T) {
	b := newBoard(t)
	b.requireApprovals(1)
	epic := b.add(b.Owner, in{"labels": []string{"gate-subtasks"}})
	b.Take(b.architect, epic)
	for _, key := range []string{
		b.add(b.architect, in{"parent": epic}),
		b.add(b.Owner, in{"policy": approvals(0)}),
		b.add(b.Owner, in{"policy": approvals(1)}),
		b.add(b.architect, in{"policy": approvals(2)}),
		b.add(b.architect, in{"parent": b.add(b.Owner, in{"gated": true})}),
	} {
		b.move(b.architect, key, "cancelled")
	}
}

func TestOnlyAPersonRewordsWhatAWaiverCovers(t *testing.T) {
	b := newBoard(t)
	b.requireApprovals(1)
	waived := b.add(b.Owner, in{"policy": approvals(0)})
	for _, key := range []string{waived, b.add(b.Owner, in{"parent": waived})} {
		for _, field := range []string{"title", "description", "acceptance"} {
			b.refused(b.architect, "task.update", in{"task": key, field: "Other work"})
			b.refused(b.voice, "task.update", in{"task": key, field: "Other work"})
		}
		b.do(b.architect, "task.update", in{"task": key, "title": "Work", "priority": 0})
		b.do(b.Owner, "task.update", in{"task": key, "title": "Other work"})
		require.Zero(t, b.needs(key))
	}
	b.do(b.architect, "task.update", in{"task": b.add(b.architect, in{"parent": waived}), "title": "Other work"})
}

func TestARewordedTaskGainsNoWaiverWhenItsProjectIsTightened(t *testing.T) {
	b := newBoard(t)
	own, parent := b.add(b.Owner, in{"policy": approvals(0)}), b.add(b.Owner, in{"policy": approvals(0)})
	reworded, untouched := b.add(b.Owner, in{"parent": parent}), b.add(b.Owner, in{"parent": parent})
	for _, key := range []string{own, reworded} {
		b.do(b.architect, "task.update", in{"task": key, "description": "Other work"})
	}
	b.requireApprovals(1)
	require.Equal(t, []int{1, 1, 0}, []int{b.needs(own), b.needs(reworded), b.needs(untouched)})
}
