package authority_test

import (
	"fmt"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	st "uix.su/teamboard/server/servertest"
)

func plan(count int) in {
	tasks := make([]in, count)
	for i := range tasks {
		tasks[i] = in{"ref": fmt.Sprint(i), "title": "x"}
	}
	return in{"project": "WEB", "tasks": tasks}
}

func TestANewAgentMakesTwoHundredTasksADay(t *testing.T) {
	b := newBoard(t)
	b.do(b.coder, "task.plan", plan(199))
	b.refused(b.coder, "task.plan", plan(2))
	b.do(b.coder, "task.plan", plan(1))
	b.refused(b.coder, "task.plan", plan(1))
	notices := b.Events(api.EventNotice)
	require.Len(t, notices, 1)
	require.Equal(t, "task_budget", notices[0].Data.Code)

	// A person's request has a limit of its own.
	b.Take(b.coder, b.add(b.Owner, nil))
	b.do(b.coder, "task.plan", plan(50))
}

func TestARunOnItsOwnTaskIsNoWayAroundTheBudget(t *testing.T) {
	b := newBoard(t)
	b.do(b.Owner, "member.update", in{"member": "architect", "daily_budget": in{"tasks": 5}})
	own := b.add(b.architect, nil)
	run := b.Take(b.architect, own)
	b.refused(b.architect, "task.plan", with(plan(5), in{"run": run.ID, "parent": own}))
	b.refused(b.architect, "template.start", in{"project": "WEB", "title": "x", "template": "story"})
	b.do(b.architect, "task.plan", plan(4))
}

func TestRacingAgentsStayWithinAProjectsTasks(t *testing.T) {
	b := newBoard(t)
	b.do(b.Owner, "project.update", in{"project": "WEB", "daily_budget": in{"tasks": 7}})
	var racing sync.WaitGroup
	for i := range 24 {
		agent := []st.Member{b.architect, b.coder}[i%2]
		racing.Go(func() { _ = agent.Call(t.Context(), "task.create", in{"project": "WEB", "title": "x"}, nil) })
	}
	racing.Wait()
	require.Len(t, b.Events(api.EventTaskCreated), 7)
	b.add(b.Owner, nil)
}

func TestABudgetOfZeroAllowsNothing(t *testing.T) {
	for name, budget := range map[string]in{"runs": {"runs": 0}, "money": {"cost_usd": 0}} {
		for operation, target := range map[string]in{"project.update": {"project": "WEB"}, "member.update": {"member": "coder"}} {
			t.Run(name+" by "+operation, func(t *testing.T) {
				b := newBoard(t)
				b.do(b.Owner, operation, with(target, in{"daily_budget": with(budget, in{"tasks": 0})}))
				b.add(b.Owner, nil)
				b.do(b.Owner, "chat.send", in{"project": "WEB", "text": "@coder hello"})
				require.Nil(t, st.Do(t, b.coder, api.TaskTake, api.TaskTakeInput{}).Run)
				require.Nil(t, st.Do(t, b.coder, api.ChatTake, api.ChatTakeInput{}).Run)
				b.refused(b.coder, "task.plan", plan(1))
			})
		}
	}
}

func TestAgentsCannotAskAndAnswerForEver(t *testing.T) {
	b := newBoard(t)
	b.do(b.Owner, "project.update", in{"project": "WEB", "max_wakes": 2})
	key := b.add(b.Owner, nil)
	ask := func(asker api.Caller, key string) in {
		b.do(asker, "ask.create", in{"run": b.Take(asker, key).ID, "text": "And now?"})
		return in{"ask": b.OpenAsks()[0].ID, "answer": "Go on"}
	}
	b.do(b.architect, "ask.answer", ask(b.coder, key))
	b.do(b.architect, "ask.answer", ask(b.coder, key))
	b.refused(b.architect, "ask.answer", ask(b.coder, key))
	b.refused(b.architect, "ask.answer", ask(b.Owner, b.add(b.Owner, nil))) // a person asks people
}

func TestABridgeThatActsForNobodyKeepsToAProjectsTasks(t *testing.T) {
	b := newBoard(t)
	b.do(b.Owner, "project.update", in{"project": "WEB", "daily_budget": in{"tasks": 0}})
	bridge := b.Member("bridge", api.KindBridge, api.MemberFields{})
	b.refused(bridge, "task.plan", plan(1))
	b.do(b.Owner, "member.link", in{"member": "owner", "identity": "telegram:1"})
	b.do(bridge, "task.plan", with(plan(1), in{"on_behalf_of": "telegram:1"}))
}

func TestAProjectsWakeLimitFollowsItsAgentsIntoTheTeamRoom(t *testing.T) {
	b := newBoard(t)
	b.do(b.Owner, "project.update", in{"project": "WEB", "max_wakes": 1})
	work := b.Take(b.coder, b.add(b.Owner, nil))
	first := st.Do(t, b.coder, api.ChatSend, api.ChatSendInput{Write: api.Write{Run: work.ID}, Text: "@architect look"})
	require.Empty(t, first.Project)
	require.Equal(t, []string{"architect"}, first.Data.Wakes)
	reply := st.Do(t, b.architect, api.ChatTake, api.ChatTakeInput{}).Run
	second := st.Do(t, b.architect, api.ChatSend, api.ChatSendInput{Write: api.Write{Run: reply.ID}, Text: "@coder look too"})
	require.Empty(t, second.Data.Wakes)
}

func TestARunOnABridgesTaskIsNoWayAroundTheDaysBudget(t *testing.T) {
	b := newBoard(t)
	b.do(b.Owner, "project.update", in{"project": "WEB", "daily_budget": in{"tasks": 1}})
	bridge := b.Member("bridge", api.KindBridge, api.MemberFields{Level: api.LevelManager})
	run := b.Take(b.coder, b.add(bridge, nil))
	b.refused(b.coder, "task.create", in{"run": run.ID, "project": "WEB", "title": "More"})
}

func TestADelegateAndABridgeHaveADaysTasksByDefault(t *testing.T) {
	b := newBoard(t)
	for _, caller := range []api.Caller{b.voice, b.Member("bridge", api.KindBridge, api.MemberFields{})} {
		b.do(caller, "task.plan", plan(200))
		b.refused(caller, "task.plan", plan(1))
	}
	b.refused(delegate(t, b.Server), "task.plan", plan(1))
	b.do(b.Owner, "task.plan", plan(1))
	b.do(b.Owner, "member.update", in{"member": "owner", "daily_budget": in{"tasks": 201}})
	b.do(b.voice, "task.plan", plan(1))
	b.refused(b.voice, "task.plan", plan(1))
}
