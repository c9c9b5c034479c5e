package authority_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
)

func TestAModelsOverrideIsAFloor(t *testing.T) {
	b := newBoard(t)
	lax := b.add(b.architect, in{"policy": in{"human_approvals": 0, "checks": []string{}, "ci": false}})
	strict := b.add(b.architect, in{"policy": approvals(2)})
	child := b.add(b.Owner, in{"parent": lax})
	b.do(b.Owner, "project.update", in{"project": "WEB", "policy": in{"human_approvals": 1, "checks": []string{"test"}, "ci": true, "merge": "squash"}})
	for _, key := range []string{lax, child} {
		require.Equal(t, api.Policy{HumanApprovals: 1, Checks: []string{"test"}, CI: true, CIOptional: []string{}, Merge: "squash"}, b.Task(key).EffectivePolicy)
	}
	require.Equal(t, 2, b.needs(strict))
	for _, less := range []any{nil, approvals(1), in{"human_approvals": nil}, in{"ci": false}, in{"checks": []string{"other"}}, in{"merge": "merge"}} {
		b.refused(b.architect, "task.update", in{"task": strict, "policy": less})
	}
	b.do(b.Owner, "task.update", in{"task": strict, "policy": approvals(0)})
	require.Equal(t, 0, b.needs(strict))
}

func TestAWaiverReachesOnlyWhatAPersonHadBeforeThem(t *testing.T) {
	b := newBoard(t)
	b.requireApprovals(1)
	b.do(b.Owner, "template.put", in{"name": "lax", "source": `{task: {policy: {human_approvals: 0}}, steps: [{id: a, title: A, policy: {human_approvals: 0}}]}`})
	epic := b.add(b.Owner, nil)
	earlier := b.add(b.architect, in{"parent": epic})
	b.do(b.Owner, "task.update", in{"task": epic, "policy": approvals(0)})
	byPerson, reopened, moved := b.add(b.Owner, in{"parent": epic}), b.add(b.Owner, in{"parent": epic}), b.add(b.Owner, nil)
	underMoved := b.add(b.Owner, in{"parent": moved})
	b.do(b.architect, "task.update", in{"task": moved, "parent": epic})
	b.move(b.Owner, reopened, "done")
	b.move(b.architect, reopened, "todo")
	stepOf := func(starter api.Caller) string {
		return b.Task(b.do(starter, "template.start", in{"project": "WEB", "title": "x", "template": "lax"})).Children[0].Key
	}
	later := []string{b.add(b.architect, in{"parent": epic}), b.add(b.voice, in{"parent": epic}), reopened, moved, underMoved}

	for _, key := range []string{earlier, byPerson, stepOf(b.Owner)} {
		require.Equal(t, 0, b.needs(key), key)
	}
	b.do(b.Owner, "task.update", in{"task": epic, "policy": in{"ci": false}}) // another field's word does not renew it
	for _, key := range append(later, stepOf(b.architect), stepOf(b.voice)) {
		require.Equal(t, 1, b.needs(key), key)
	}
	b.do(b.Owner, "task.update", in{"task": epic, "policy": approvals(0)})
	for _, key := range later {
		require.Equal(t, 0, b.needs(key), "%s, once the person has said it again", key)
	}
}

func TestAWaiverEndsWhenItsTaskCloses(t *testing.T) {
	b := newBoard(t)
	b.requireApprovals(1)
	for _, reopener := range []api.Caller{b.architect, b.Owner} {
		key := b.add(b.Owner, in{"policy": in{"human_approvals": 0, "ci": true}})
		require.Equal(t, api.StatusDone, b.work(key))
		b.move(reopener, key, "todo")
		require.Equal(t, api.StatusInReview, b.work(key))
		require.Equal(t, &api.PolicyPatch{CI: api.Set(true)}, b.Task(key).Policy, "what it asked for stays")
	}
	parent := b.add(b.Owner, in{"policy": approvals(0)})
	child := b.add(b.Owner, in{"parent": parent})
	b.move(b.Owner, parent, "done")
	require.Equal(t, 1, b.needs(child))
}

func TestChildrenThatAModelReshapedDoNotFinishTheirParent(t *testing.T) {
	b := newBoard(t)
	b.requireApprovals(1)
	b.do(b.Owner, "template.put", in{"name": "words", "source": `steps: [{id: a, title: A, advice: true}]`})
	b.do(b.Owner, "template.put", in{"name": "maybe", "source": `steps: [{id: a, title: A, advice: true}, {id: b, title: B, when: {step: a, outcome: go}}, {id: c, title: C}]`})
	waived := func(fields in) string { return b.add(b.Owner, with(in{"policy": approvals(0)}, fields)) }
	for name, lastChild := range map[string]func(parent string) string{
		"the real work is cancelled": func(parent string) string {
			trivial := waived(in{"parent": parent})
			b.move(b.architect, b.add(b.Owner, in{"parent": parent}), "cancelled")
			return trivial
		},
		"the real work is moved away": func(parent string) string {
			trivial := waived(in{"parent": parent})
			b.do(b.architect, "task.update", in{"task": b.add(b.Owner, in{"parent": parent}), "parent": nil})
			return trivial
		},
		"a waived task is moved in": func(parent string) string {
			return b.do(b.architect, "task.update", in{"task": waived(nil), "parent": parent})
		},
		"advice is started under it": func(parent string) string {
			return b.Task(b.do(b.architect, "template.start", in{"project": "WEB", "title": "x", "template": "words", "parent": parent})).Children[0].Key
		},
		"it is cancelled with the real work, and reopened": func(parent string) string {
			b.add(b.Owner, in{"parent": parent})
			b.move(b.architect, parent, "cancelled")
			b.move(b.architect, parent, "todo")
			return waived(in{"parent": parent})
		},
		"its advice is reopened": func(parent string) string {
			advice := b.Task(b.do(b.Owner, "template.start", in{"project": "WEB", "title": "x", "template": "words"})).Children[0].Key
			b.do(b.Owner, "task.update", in{"task": advice, "parent": parent})
			b.work(advice)
			b.move(b.Owner, parent, "todo")
			b.move(b.architect, advice, "todo")
			return advice
		},
		"it is split into a step that will be skipped": func(parent string) string {
			run := b.Take(b.architect, parent)
			root := b.do(b.architect, "template.start", in{"project": "WEB", "title": "x", "template": "maybe", "parent": parent})
			steps := b.Task(root).Children
			for key, to := range map[string]any{steps[0].Key: nil, steps[1].Key: parent} {
				b.do(b.architect, "task.update", in{"task": key, "parent": to})
			}
			b.do(b.architect, "task.update", in{"task": root, "parent": nil})
			b.Submit(b.architect, run)
			b.do(b.Owner, "task.assign", in{"task": parent, "assignee": "coder"})
			b.move(b.architect, steps[0].Key, "todo")
			return steps[0].Key
		},
		"its criteria are erased": func(parent string) string {
			b.do(b.Owner, "task.update", in{"task": parent, "acceptance": "It works"})
			b.do(b.architect, "task.update", in{"task": parent, "acceptance": nil})
			return waived(in{"parent": parent})
		},
	} {
		parent := b.add(b.Owner, nil)
		require.Equal(t, api.StatusDone, b.work(lastChild(parent)), name)
		require.Equal(t, api.StatusTodo, b.Task(parent).Status, name)
		require.Equal(t, api.StatusInReview, b.work(parent), name)
	}
	untouched := b.add(b.Owner, nil)
	b.work(waived(in{"parent": untouched}))
	require.Equal(t, api.StatusDone, b.Task(untouched).Status)
}

func TestCancellingADraftDoesNotFinishItsParent(t *testing.T) {
	b := newBoard(t)
	parent := b.add(b.Owner, nil)
	b.work(b.add(b.Owner, in{"parent": parent}))
	b.requireApprovals(1)
	b.move(b.Owner, parent, "todo")
	run := b.Take(b.architect, parent)
	draft := b.add(b.architect, in{"parent": parent})
	b.do(b.architect, "task.release", in{"run": run.ID})
	b.move(b.architect, draft, "cancelled")
	require.Equal(t, api.StatusTodo, b.Task(parent).Status)
}

func TestAMergeCommitUnderASquashPolicyIsAWaiver(t *testing.T) {
	b := newBoard(t)
	b.do(b.Owner, "project.update", in{"project": "WEB", "policy": in{"merge": "squash"}})
	method := func(key string) string { return b.Task(key).EffectivePolicy.Merge }
	key := b.add(b.Owner, in{"policy": in{"merge": "merge"}})
	require.Equal(t, "merge", method(b.add(b.Owner, in{"parent": key})))
	require.Equal(t, "squash", method(b.add(b.architect, in{"parent": key})))
	require.Equal(t, "merge", method(key))
	b.move(b.Owner, key, "done")
	b.move(b.architect, key, "todo")
	require.Equal(t, "squash", method(key))
}

func TestASplitDoesNotFinishARejectedTask(t *testing.T) {
	b := newBoard(t)
	b.requireApprovals(1)
	key := b.add(b.Owner, nil)
	b.work(key)
	b.Judge(key, api.Reject)
	run := b.Take(b.coder, key)
	piece := b.add(b.coder, in{"parent": key})
	b.Submit(b.coder, run)
	b.work(piece)
	require.Equal(t, api.StatusDone, b.Judge(piece, api.Approve).Status)
	require.Equal(t, api.StatusInReview, b.work(key))
}

func TestAdviceNeedsTheApprovalThatAPersonAskedOfIt(t *testing.T) {
	b := newBoard(t)
	b.requireApprovals(1)
	steps := b.Task(b.do(b.Owner, "template.start", in{"project": "WEB", "title": "x", "template": "brainstorm"})).Children
	b.do(b.Owner, "task.update", in{"task": steps[0].Key, "policy": approvals(1)})
	require.Equal(t, api.StatusInReview, b.work(steps[0].Key))
	require.Equal(t, api.StatusDone, b.Judge(steps[0].Key, api.Approve).Status)
	require.Equal(t, api.StatusDone, b.work(steps[1].Key))
}

func TestReshapedChildrenDoNotSpareTheirParentItsChecks(t *testing.T) {
	b := newBoard(t)
	b.do(b.Owner, "project.update", in{"project": "WEB", "policy": in{"checks": []string{"test"}}})
	root := b.do(b.Owner, "template.start", in{"project": "WEB", "title": "x", "template": "bugfix"})
	steps := b.Task(root).Children
	b.work(steps[0].Key)
	b.move(b.architect, steps[1].Key, "cancelled")
	require.Equal(t, api.StatusInReview, b.work(root))
}

func TestOnlyAPersonLetsAJobBeSkipped(t *testing.T) {
	b := newBoard(t)
	optional := func(patterns ...string) in { return in{"ci_optional": append([]string{}, patterns...)} }
	skips := func(key string) []string { return b.Task(key).EffectivePolicy.CIOptional }
	b.do(b.Owner, "project.update", in{"project": "WEB", "policy": optional("deploy *")})
	key := b.add(b.Owner, nil)
	require.Equal(t, []string{"deploy *"}, skips(key))
	for _, more := range []in{optional("*"), optional("deploy *", "test")} {
		b.refused(b.architect, "task.update", in{"task": key, "policy": more})
		b.refused(b.architect, "project.update", in{"project": "WEB", "policy": more})
		b.refused(b.architect, "task.create", in{"project": "WEB", "title": "Work", "policy": more})
	}
	b.do(b.architect, "task.update", in{"task": key, "policy": optional("deploy eu")})
	require.Equal(t, []string{"deploy eu"}, skips(key))
	b.refused(b.architect, "task.update", in{"task": key, "policy": in{"ci_optional": nil}})

	b.do(b.Owner, "task.update", in{"task": key, "policy": optional("*")})
	require.Equal(t, []string{"*"}, skips(b.add(b.Owner, in{"parent": key})))
	require.Equal(t, []string{"deploy *"}, skips(b.add(b.architect, in{"parent": key})), "a waiver does not pass to what a model adds")
}
