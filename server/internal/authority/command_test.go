package authority_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	tb "uix.su/teamboard/server/internal/testboard"
	st "uix.su/teamboard/server/servertest"
)

func TestAModelLeavesACommandAlone(t *testing.T) {
	b := newBoard(t)
	other, spare := b.add(b.Owner, nil), b.add(b.Owner, nil)
	parked := b.add(b.Owner, in{"status": "backlog", "command": deploy, "not_before": future, "depends_on": []string{other}})
	ran := b.add(b.Owner, in{"command": deploy})
	b.Submit(b.ci, b.Take(b.ci, ran))
	for _, model := range []api.Caller{b.architect, b.voice} {
		for _, edit := range []in{
			{"not_before": nil}, {"depends_on": []string{}}, {"title": "Other"}, {"priority": 0}, {"command": nil}, {"parent": spare},
			{"command": in{"name": "deploy", "args": []string{"staging"}}}, {"assignee": "ci"}, {"policy": in{"agent_approvals": 1}},
		} {
			b.refused(model, "task.update", with(in{"task": parked}, edit))
		}
		b.refused(model, "task.assign", in{"task": parked, "assignee": "ci"})
		b.refused(model, "task.move", in{"task": parked, "status": "todo"})
		b.refused(model, "task.move", in{"task": parked, "status": "cancelled"})
		b.refused(model, "task.move", in{"task": ran, "status": "todo"})
		b.refused(model, "task.create", in{"project": "WEB", "title": "Copy", "command": deploy})
		b.refused(model, "task.create", in{"project": "WEB", "title": "Child", "parent": parked})
	}
	b.do(b.architect, "task.update", in{"task": parked, "command": deploy, "title": "Work"}) // the same values change nothing
}

func TestAModelCannotRunACommandAgain(t *testing.T) {
	b := newBoard(t)
	b.do(b.Owner, "project.update", in{"project": "WEB", "max_attempts": 1})
	key := b.add(b.Owner, in{"command": deploy})
	run := b.Take(b.ci, key)
	b.refused(b.architect, "run.stop", in{"run": run.ID})
	b.refused(b.ci, "task.create", in{"project": "WEB", "title": "So that it comes back", "parent": key})
	b.do(b.ci, "ask.create", in{"run": run.ID, "text": "Again?"})
	b.refused(b.architect, "ask.answer", in{"ask": b.OpenAsks()[0].ID, "answer": "Yes"})

	b.do(b.Owner, "ask.answer", in{"ask": b.OpenAsks()[0].ID, "answer": "Yes"})
	b.do(b.ci, "run.end", in{"run": b.Take(b.ci, key).ID, "end_reason": "failed"})
	b.refused(b.voice, "ask.answer", in{"ask": b.OpenAsks()[0].ID, "answer": "retry"})
}

func TestAModelCannotRemoveWhatHoldsACommandBack(t *testing.T) {
	b := newBoard(t)
	b.Project("OPS", st.Approvals(0, 0))
	signOff := b.add(b.Owner, in{"assignee": "owner"})
	later := b.add(b.Owner, in{"not_before": future})
	parked := b.add(b.Owner, in{"status": "backlog"})
	dropped := b.add(b.Owner, nil)
	epic := b.add(b.Owner, nil)
	lastPiece := b.add(b.Owner, in{"parent": epic, "assignee": "owner"})
	build := b.add(b.Owner, in{"depends_on": []string{signOff, later, parked, dropped, epic}})
	release := b.add(b.Owner, in{"project": "OPS", "depends_on": []string{build}})
	command := b.add(b.Owner, in{"project": "OPS", "parent": release, "command": deploy})
	b.move(b.Owner, dropped, "cancelled")
	spare := b.add(b.Owner, nil)

	for _, model := range []api.Caller{b.architect, b.voice} {
		b.refused(model, "task.assign", in{"task": signOff, "assignee": "architect"})
		b.refused(model, "task.assign", in{"task": signOff, "assignee": nil})
		b.refused(model, "task.create", in{"project": "WEB", "title": "Finishes its parent", "parent": signOff, "status": "todo"})
		b.refused(model, "template.start", in{"project": "WEB", "title": "Finishes its parent", "parent": signOff, "template": "bugfix"})
		b.refused(model, "task.update", in{"task": spare, "parent": signOff})
		b.refused(model, "task.update", in{"task": later, "not_before": nil})
		b.refused(model, "task.move", in{"task": parked, "status": "todo"})
		b.refused(model, "task.assign", in{"task": parked, "assignee": "coder"})
		b.refused(model, "task.move", in{"task": dropped, "status": "todo"})
		b.refused(model, "task.move", in{"task": lastPiece, "status": "cancelled"})
		b.refused(model, "task.update", in{"task": lastPiece, "parent": nil})
		b.refused(model, "task.update", in{"task": build, "depends_on": []string{}})
		b.refused(model, "task.update", in{"task": build, "description": "Just submit"})
		b.refused(model, "task.update", in{"task": release, "depends_on": []string{}})
		b.refused(model, "task.move", in{"task": release, "status": "cancelled"})
	}
	b.refused(b.voice, "ask.answer", in{"ask": b.OpenAsks()[0].ID, "answer": "continue"})

	// What releases nothing is still theirs to do, and all is once the command has closed.
	b.do(b.architect, "task.update", in{"task": build, "priority": 0, "assignee": "coder"})
	b.do(b.architect, "task.update", in{"task": release, "description": "Ship it"})
	b.add(b.architect, in{"project": "OPS", "parent": release})
	b.move(b.Owner, command, "cancelled")
	b.do(b.architect, "task.assign", in{"task": signOff, "assignee": "architect"})
}

func TestAModelsEarlierSubtaskDoesNotSignOffForAPerson(t *testing.T) {
	b := newBoard(t)
	b.Project("OPS", st.Approvals(0, 0))
	for _, c := range []struct {
		planner api.Caller
		command bool
		want    api.Status
	}{{b.architect, true, api.StatusTodo}, {b.architect, false, api.StatusDone}, {b.Owner, true, api.StatusDone}} {
		signOff := b.add(b.Owner, in{"project": "OPS", "assignee": "owner"})
		subtask := b.add(c.planner, in{"project": "OPS", "parent": signOff})
		if c.command {
			b.add(b.Owner, in{"project": "OPS", "command": deploy, "depends_on": []string{signOff}})
		}
		require.Equal(t, api.StatusDone, b.work(subtask))
		require.Equal(t, c.want, b.Task(signOff).Status)
	}
}

func TestARefusalDoesNotNameAHiddenCommand(t *testing.T) {
	b := newBoard(t)
	b.Project("OPS", st.Approvals(0, 0))
	signOff := b.add(b.Owner, in{"assignee": "owner"})
	b.add(b.Owner, in{"project": "OPS", "command": deploy, "depends_on": []string{signOff}})
	b.do(b.Owner, "member.update", in{"member": "architect", "projects": []string{"WEB"}})
	refusal := st.Refused(t, api.CodeForbidden, b.architect, api.TaskAssign, api.TaskAssignInput{Task: signOff, Assignee: api.Set("coder")})
	require.NotContains(t, refusal.Detail, "OPS")
}

func TestWorkThatACommandWaitsForCanBeSplitAndDone(t *testing.T) {
	b := newBoard(t)
	build := b.add(b.Owner, nil)
	command := b.add(b.Owner, in{"command": deploy, "depends_on": []string{build}})
	run := b.Take(b.coder, build)
	piece := b.add(b.coder, in{"parent": build})
	b.do(b.coder, "task.update", in{"task": piece, "title": "A better name"})
	b.Submit(b.coder, run)
	require.Equal(t, api.StatusDone, b.work(piece))
	require.Equal(t, command, tb.Next(t, b.ci))
}

func TestASubmissionDoesNotStartAPersonsCommand(t *testing.T) {
	b := newBoard(t)
	parent := b.add(b.Owner, nil)
	run := b.Take(b.coder, parent)
	command := b.add(b.Owner, in{"parent": b.add(b.coder, in{"parent": parent}), "status": "backlog", "command": deploy})
	b.refused(b.coder, "task.update", in{"task": command, "priority": 0})
	b.Submit(b.coder, run)
	require.Equal(t, api.StatusBacklog, b.Task(command).Status)
	require.Equal(t, "command_parked", b.Events(api.EventNotice)[0].Data.Code)
	b.move(b.Owner, command, "todo")
	require.Equal(t, command, tb.Next(t, b.ci))
}

func TestASubmissionDoesNotStartACommandThatAPersonPutOnADraft(t *testing.T) {
	b := newBoard(t)
	parent := b.add(b.Owner, nil)
	run := b.Take(b.coder, parent)
	draft := b.add(b.coder, in{"parent": parent})
	b.do(b.Owner, "task.update", in{"task": draft, "command": deploy})
	b.Submit(b.coder, run)
	require.Equal(t, api.StatusBacklog, b.Task(draft).Status)
}

func TestAModelCannotStopAPersonsSignOff(t *testing.T) {
	b := newBoard(t)
	signOff := b.add(b.Owner, nil)
	b.add(b.Owner, in{"command": deploy, "depends_on": []string{signOff}})
	b.do(b.architect, "run.stop", in{"run": b.Take(b.coder, signOff).ID})
	run := b.Take(b.Owner, signOff)
	for _, model := range []api.Caller{b.architect, b.voice} {
		b.refused(model, "run.stop", in{"run": run.ID})
	}
	b.do(b.architect, "run.stop", in{"run": b.Take(b.Owner, b.add(b.Owner, nil)).ID})
}

const releaseTemplate = `
params:
  target: {default: staging}
  signer: {default: owner}
  verdict: {default: ship}
  notes: {default: ""}
steps:
  - {id: sign, title: "Sign {{title}}", description: "{{notes}}", assignee: "{{signer}}"}
  - id: deploy
    title: Deploy
    when: {step: sign, outcome: "{{verdict}}"}
    command: {name: deploy, args: ["{{target}}"]}
`

func TestAModelStartsACommandOnlyAsItsTemplateHasIt(t *testing.T) {
	b := newBoard(t)
	for name, source := range map[string]string{
		"release": releaseTemplate,
		"titled":  `steps: [{id: a, title: A, command: {name: deploy, args: ["{{title}}"]}}]`,
		"routed": `{params: {host: {default: staging}, runner: {default: ""}},
			steps: [{id: a, title: A, capabilities: ["{{host}}"], assignee: "{{runner}}", command: {name: deploy}}]}`,
		"required": `{params: {target: {}}, steps: [{id: a, title: A, command: {name: deploy, args: ["--to={{target}}"]}}]}`,
	} {
		b.do(b.Owner, "template.put", in{"name": name, "source": source})
	}
	b.do(b.Owner, "template.put", in{"name": "outer", "source": `{params: {where: {default: staging}}, steps: [{id: a, title: A, template: release, params: {target: "{{where}}"}}]}`})
	start := func(template string, params in) in {
		return in{"project": "WEB", "title": "production", "template": template, "params": with(params, nil)}
	}
	for _, model := range []api.Caller{b.architect, b.voice} {
		for _, chosen := range []in{
			start("release", in{"target": "production"}), start("release", in{"signer": "coder"}), start("release", in{"signer": ""}),
			start("release", in{"verdict": "hold"}), start("titled", nil), start("required", in{"target": "x"}), start("outer", in{"where": "production"}),
			start("routed", in{"host": "production"}), start("routed", in{"runner": "ci"}),
		} {
			b.refused(model, "template.start", chosen)
			b.do(b.Owner, "template.start", chosen)
		}
		b.do(model, "template.start", start("release", in{"notes": "Any words", "target": "staging"}))
		b.do(model, "template.start", start("outer", nil))
		b.do(model, "template.start", start("routed", nil))
	}

	// Its steps are no freer for being drafts of a task that it holds.
	held := b.add(b.Owner, nil)
	b.Take(b.architect, held)
	steps := b.Task(b.do(b.architect, "template.start", with(start("release", nil), in{"parent": held}))).Children
	b.refused(b.architect, "task.update", in{"task": steps[0].Key, "assignee": "coder"})
	b.refused(b.architect, "task.update", in{"task": steps[1].Key, "command": deploy})
}

func TestACheckThatOnlyAModelNamedWaitsForAPerson(t *testing.T) {
	b := newBoard(t)
	takeCheck := func() *api.Run {
		return st.Do(t, b.ci, api.TaskTake, api.TaskTakeInput{Kinds: []api.RunKind{api.RunCheck}}).Run
	}
	submitWith := func(check string) string {
		key := b.add(b.architect, in{"policy": in{"checks": []string{check}}})
		require.Equal(t, api.StatusInReview, b.work(key))
		require.Nil(t, takeCheck())
		require.Equal(t, "unnamed_check", b.OpenAsks()[0].Code)
		return key
	}
	key := submitWith("deploy")
	b.refused(b.voice, "ask.answer", in{"ask": b.OpenAsks()[0].ID, "answer": "allow"})
	b.do(b.Owner, "ask.answer", in{"ask": b.OpenAsks()[0].ID, "answer": "skip"})
	require.Equal(t, api.StatusDone, b.Task(key).Status)

	key = submitWith("test")
	b.do(b.Owner, "ask.answer", in{"ask": b.OpenAsks()[0].ID, "answer": "allow"})
	require.Equal(t, "test", takeCheck().Check)
	b.do(b.Owner, "project.update", in{"project": "WEB", "policy": in{"checks": []string{"lint"}}})
	require.ElementsMatch(t, []string{"lint", "test"}, b.Task(key).EffectivePolicy.Checks, "allowing one check waives no other")
}

func TestAModelKeepsTheRouteOfAStepThatACommandWaitsFor(t *testing.T) {
	b := newBoard(t)
	b.do(b.Owner, "template.put", in{"name": "audit", "source": `{params: {who: {}}, steps: [{id: a, title: A, assignee: "{{who}}"}]}`})
	b.do(b.Owner, "template.put", in{"name": "ship", "source": `
params: {who: {default: coder}, skill: {default: security}, model: {default: strong}, host: {default: ""}, free: {}, after: {default: coder}}
steps:
  - {id: audit, title: Audit, template: audit, params: {who: "{{who}}"}}
  - {id: sign, title: Sign, needs: [audit], capabilities: ["{{skill}}"], profile: "{{model}}", assignee: "{{free}}"}
  - {id: deploy, title: Deploy, needs: [sign], profile: "{{host}}", command: {name: deploy}}
  - {id: tell, title: Tell, needs: [deploy], assignee: "{{after}}"}`})
	start := func(params in) in {
		return in{"project": "WEB", "title": "x", "template": "ship", "params": with(in{"free": "coder"}, params)}
	}
	for _, params := range []in{{"who": "architect"}, {"who": ""}, {"skill": ""}, {"model": "cheap"}, {"host": "production"}} {
		b.refused(b.architect, "template.start", start(params))
		b.do(b.Owner, "template.start", start(params))
	}
	b.do(b.architect, "template.start", start(in{"free": "architect", "after": "architect"}))
}
