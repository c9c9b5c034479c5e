package authority_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	st "uix.su/teamboard/server/servertest"
)

// choice stores and starts a template whose second step runs only if the first ends with "ship". It returns the two.
func (b *board) choice(starter api.Caller, second string) (judge, step string) {
	b.t.Helper()
	source := `steps: [{id: a, title: Judge, advice: true}, {id: b, title: Ship, when: {step: a, outcome: ship}, ` + second + `}]`
	b.do(b.Owner, "template.put", in{"name": "choice", "source": source})
	steps := b.Task(b.do(starter, "template.start", in{"project": "WEB", "title": "x", "template": "choice"})).Children
	return steps[0].Key, steps[1].Key
}

func (b *board) decide(decider api.Caller, key, outcome string) {
	b.t.Helper()
	b.do(decider, "task.submit", in{"run": b.Take(decider, key).ID, "result": "Decided", "outcome": outcome})
}

func TestAModelCannotHaveOtherWorkSkipped(t *testing.T) {
	b := newBoard(t)
	judge, step := b.choice(b.architect, "priority: 1")
	work, inner := b.add(b.Owner, nil), b.add(b.architect, in{"parent": step})
	for _, model := range []api.Caller{b.architect, b.voice} {
		for _, parent := range []string{step, inner} {
			b.refused(model, "task.update", in{"task": work, "parent": parent})
		}
	}
	b.do(b.architect, "task.update", in{"task": b.add(b.architect, in{"parent": step}), "parent": inner})
	b.decide(b.coder, judge, "hold")
	require.Equal(t, "skipped", b.Task(inner).Outcome)
	require.Equal(t, api.StatusTodo, b.Task(work).Status)
}

func TestAModelCannotTakeBackAnOutcomeThatWorkHasBegunOn(t *testing.T) {
	b := newBoard(t)
	judge, gate := b.choice(b.Owner, "gated: true")
	b.move(b.architect, judge, "cancelled")
	b.move(b.architect, judge, "todo") // it has decided nothing yet
	b.decide(b.coder, judge, "ship")
	run := b.Take(b.architect, gate)
	audit := b.add(b.architect, in{"parent": gate})
	b.Submit(b.architect, run)
	b.Judge(gate, api.Approve)
	for _, model := range []api.Caller{b.architect, b.voice} {
		b.refused(model, "task.move", in{"task": judge, "status": "todo"})
	}
	b.work(audit)
	b.move(b.architect, judge, "todo")
}

func TestParkingAStepDoesNotLiftItsCondition(t *testing.T) {
	b := newBoard(t)
	b.do(b.Owner, "template.put", in{"name": "deploy", "source": `steps: [{id: a, title: Deploy, command: {name: deploy}}]`})
	judge, step := b.choice(b.Owner, "template: deploy")
	b.move(b.architect, step, "backlog")
	b.decide(b.Owner, judge, "hold")
	require.Equal(t, "skipped", b.Task(b.Task(step).Children[0].Key).Outcome)
	require.Nil(t, st.Do(t, b.ci, api.TaskTake, api.TaskTakeInput{CommandsOnly: true}).Run)
}
