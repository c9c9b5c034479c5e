package authority_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	st "uix.su/teamboard/server/servertest"
)

func TestAnApprovedPlanStaysAsThePersonSawIt(t *testing.T) {
	b := newBoard(t)
	epic, spare := b.add(b.Owner, nil), b.add(b.Owner, nil)
	root := b.add(b.Owner, in{"parent": epic, "gated": true, "acceptance": "The audit passes"})
	run := b.Take(b.architect, root)
	build := b.add(b.architect, in{"parent": root})
	audit := b.add(b.architect, in{"parent": root, "depends_on": []string{build}, "assignee": "owner"})
	b.Submit(b.architect, run)
	b.Judge(root, api.Approve)

	for _, model := range []api.Caller{b.architect, b.voice} {
		for _, key := range []string{root, audit} {
			for _, edit := range []in{{"title": "Less"}, {"description": "Skip it"}, {"acceptance": "Nothing"}, {"parent": nil}, {"depends_on": []string{spare}}} {
				b.refused(model, "task.update", with(in{"task": key}, edit))
			}
			b.refused(model, "task.move", in{"task": key, "status": "backlog"})
			b.refused(model, "task.create", in{"project": "WEB", "title": "Smuggled", "parent": key})
			b.refused(model, "task.update", in{"task": spare, "parent": key})
			b.refused(model, "template.start", in{"project": "WEB", "title": "Smuggled", "template": "bugfix", "parent": key})
		}
		for _, key := range []string{epic, root, audit} {
			b.refused(model, "task.move", in{"task": key, "status": "cancelled"})
		}
		b.refused(model, "task.update", in{"task": root, "gated": false})
		b.refused(model, "task.assign", in{"task": audit, "assignee": "coder"})
	}

	// It may route a step, and split the one that it holds.
	b.do(b.architect, "task.update", in{"task": build, "assignee": "architect", "priority": 1})
	run = b.Take(b.architect, build)
	b.refused(b.architect, "task.update", in{"task": spare, "parent": build})
	piece, mistake := b.add(b.architect, in{"parent": build}), b.add(b.architect, in{"parent": build})
	b.do(b.architect, "task.update", in{"task": piece, "title": "A better name"})
	b.move(b.architect, mistake, "cancelled")
	b.Submit(b.architect, run)
	b.work(piece)
	require.Equal(t, api.StatusDone, b.Task(build).Status)
	b.refused(b.architect, "task.move", in{"task": build, "status": "todo"})
}

func TestRewordingAGateInReviewNeedsANewLook(t *testing.T) {
	b := newBoard(t)
	gate := b.add(b.Owner, in{"gated": true})
	seen := b.Submit(b.architect, b.Take(b.architect, gate)).Revision
	b.do(b.architect, "task.update", in{"task": gate, "description": "Something else"})
	st.Refused(t, api.CodeConflict, b.Owner, api.TaskReview, api.TaskReviewInput{Task: gate, Revision: seen, Verdict: api.Approve})
}

func TestWhatAnApprovalWouldFixNeedsANewLookWhenItChanges(t *testing.T) {
	b := newBoard(t)
	for name, c := range map[string]struct {
		operation, status string
		input             in
		stands            bool
	}{
		"taken from a person": {"task.update", "todo", in{"assignee": "coder"}, false},
		"brought forward":     {"task.update", "todo", in{"not_before": nil}, false},
		"parked":              {"task.move", "todo", in{"status": "backlog"}, false},
		"started":             {"task.move", "backlog", in{"status": "todo"}, false},
		"started by a name":   {"task.assign", "backlog", in{"assignee": "owner"}, false},
		"ranked":              {"task.update", "todo", in{"priority": 0}, true},
	} {
		gate := b.add(b.Owner, in{"gated": true})
		step := b.add(b.Owner, in{"parent": gate, "status": c.status, "assignee": "owner", "not_before": future})
		seen := b.Submit(b.architect, b.Take(b.architect, gate)).Revision
		b.do(b.architect, c.operation, with(c.input, in{"task": step}))
		require.Equal(t, c.stands, b.Task(gate).Revision == seen, name)
	}
}

func TestAModelsParameterLiftsNoGate(t *testing.T) {
	b := newBoard(t)
	b.do(b.Owner, "template.put", in{"name": "guarded", "source": `{params: {mark: {default: gate-subtasks}}, steps: [{id: a, title: A, labels: ["{{mark}}"]}]}`})
	start := in{"project": "WEB", "title": "x", "template": "guarded"}
	b.do(b.architect, "template.start", start)
	b.refused(b.architect, "template.start", with(start, in{"params": in{"mark": "free"}}))
	b.do(b.Owner, "template.start", with(start, in{"params": in{"mark": "free"}}))
}

func TestTheSameAttachmentsDoNotRewordAPlan(t *testing.T) {
	b := newBoard(t)
	root := b.add(b.Owner, in{"gated": true})
	step := b.add(b.Owner, in{"parent": root})
	b.work(root)
	b.Judge(root, api.Approve)
	b.do(b.architect, "task.update", in{"task": step, "priority": 0, "attachments": []string{}})
	b.refused(b.architect, "task.update", in{"task": step, "attachments": []string{"file_other"}})
}
