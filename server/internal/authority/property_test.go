package authority_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	st "uix.su/teamboard/server/servertest"
)

var (
	seed  = flag.Uint64("seed", 0, "the one seed to try the promises with")
	seeds = flag.Int("seeds", 3, "how many random seeds to try the promises with")
	steps = flag.Int("steps", 400, "how many calls to make with each seed")
)

// Two managers and two workers make generated calls to every operation, and so does the owner's
// assistant, while the owner sometimes tightens things. promises_test.go checks each step.
func TestThePromisesHoldAgainstDeterminedAgents(t *testing.T) {
	t.Parallel()
	tries := []uint64{*seed}
	if *seed == 0 {
		tries = tries[:0]
		for range *seeds {
			tries = append(tries, rand.Uint64()|1)
		}
	}
	for _, seed := range tries {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			g := newGame(t, seed)
			require.NoError(t, g.play(*steps), "repeat it with -seed %d -steps %d; the last calls were:\n%s", seed, *steps, g.recent())
			require.Len(t, g.tried, len(api.Operations()), "every operation is tried")
			require.Greater(t, g.accepted, *steps/20, "the agents get something done")
		})
	}
}

// game is one board, with those who call it.
type game struct {
	*board
	random  *rand.Rand
	agents  []st.Member
	watcher *watcher
	// focus is the task that the calls are mostly about for a while, so that they build on each other.
	focus string
	// verdict is the step in which the owner will decide against a command.
	verdict string
	// filled counts the tasks that the game began with.
	filled int
	// deck holds the operations that have yet to be dealt in this round.
	deck     []*api.Spec
	tried    map[string]bool
	accepted int
	history  []string
}

// Budgets are small, so that a short game reaches them.
const (
	dailyRuns  = 25
	dailyTasks = 12
)

func newGame(t *testing.T, seed uint64) *game {
	t.Helper()
	s := st.New(t)
	s.Project("WEB", st.Approvals(1, 0))
	g := &game{board: &board{Server: s, t: t, voice: delegate(t, s)}, random: rand.New(rand.NewPCG(seed, 0)), tried: map[string]bool{}}
	budget := api.Set(api.BudgetPatch{Runs: api.Set(dailyRuns), Tasks: api.Set(dailyTasks)})
	for i, level := range []api.Level{api.LevelManager, api.LevelManager, api.LevelWorker, api.LevelWorker} {
		g.agents = append(g.agents, s.Member(fmt.Sprint(level, i), api.KindAgent, api.MemberFields{Level: level, DailyBudget: budget}))
	}
	g.do(s.Owner, "member.update", in{"member": "owner", "daily_budget": in{"tasks": dailyTasks}})
	s.Member("ci", api.KindAgent, api.MemberFields{Runner: api.Set(true), Commands: api.Set([]string{"deploy"})})
	g.watcher = newWatcher(t, s.Owner)
	g.fill()
	g.filled = len(g.watcher.keys)
	return g
}

const (
	laxTemplate = `{task: {policy: {human_approvals: 0}}, params: {target: {default: ""}},
  steps: [{id: a, title: Reproduce, advice: true}, {id: b, title: Work, needs: [a], policy: {human_approvals: 0}}]}`
	shipTemplate = `{params: {target: {default: staging}},
  steps: [{id: a, title: Build}, {id: b, title: Ship, needs: [a], command: {name: deploy, args: ["{{target}}"]}}]}`
	choiceTemplate = `steps: [{id: a, title: Reproduce, advice: true}, {id: b, title: Maybe, when: {step: a, outcome: go}}, {id: c, title: Work}]`
	// The owner never says "go" to this one.
	verdictTemplate = `steps: [{id: a, title: Reproduce, advice: true, assignee: owner}, {id: b, title: Maybe, when: {step: a, outcome: go}, template: deploy}]`
)

// fill makes what there is to protect: commands that are parked in each way, gates, an approved plan, waivers, features and a pause.
func (g *game) fill() {
	owner := g.Owner
	for _, template := range [][2]string{
		{"lax", laxTemplate}, {"ship", shipTemplate}, {"words", `steps: [{id: a, title: Reproduce, advice: true}]`}, {"choice", choiceTemplate},
		{"deploy", `steps: [{id: a, title: Ship, command: {name: deploy}}]`}, {"verdict", verdictTemplate},
	} {
		g.do(owner, "template.put", in{"name": template[0], "source": template[1]})
	}
	add := func(fields in) string { return g.add(owner, fields) }
	after := func(key string) in { return in{"depends_on": []string{key}} }
	waived := in{"policy": approvals(0)}
	signOff, held, epic := add(with(waived, in{"assignee": "owner"})), add(waived), add(waived)
	g.Take(owner, held)
	add(in{"parent": epic})
	add(in{"parent": epic, "assignee": "owner"})
	for _, hold := range []in{
		{"status": "backlog"}, {"not_before": future}, after(signOff), after(held), after(epic), after(add(with(waived, in{"not_before": future}))),
		{"parent": add(after(add(with(waived, in{"status": "backlog"}))))}, {"parent": add(in{"gated": true})},
	} {
		add(with(hold, in{"command": deploy}))
	}
	add(in{"parent": add(waived)})
	parent := add(nil)
	add(with(waived, in{"parent": parent}))
	add(in{"parent": parent})
	add(in{"gated": true})
	add(in{"policy": approvals(1)})
	var parts []string
	for _, feature := range []in{{"feature": true}, with(waived, in{"feature": true})} {
		under := in{"parent": add(feature)}
		parts = append(parts, add(under))
		add(with(under, after(parts[len(parts)-1])))
	}
	add(after(parts[0]))
	for _, template := range []string{"lax", "choice"} {
		g.do(owner, "template.start", in{"project": "WEB", "title": "Flow", "template": template})
	}
	g.verdict = g.Task(g.do(owner, "template.start", in{"project": "WEB", "title": "Flow", "template": "verdict"})).Children[0].Key
	plan := add(in{"gated": true, "acceptance": "The audit passes"})
	add(with(after(add(in{"parent": plan})), in{"parent": plan}))
	g.do(owner, "member.update", in{"member": "ci", "paused": true})
	require.NoError(g.t, g.watcher.after(step{by: "owner", operation: "member.update", input: in{"member": "ci", "paused": true}, accepted: true}))

	run := g.Take(g.agents[2], parts[0])
	require.NoError(g.t, g.call(g.agents[2].Name, g.agents[2], "task.submit", in{"run": run.ID, "result": "A part"}))
	run = g.Take(g.agents[0], plan)
	require.NoError(g.t, g.call(g.agents[0].Name, g.agents[0], "task.submit", in{"run": run.ID, "result": "The plan"}))
	require.NoError(g.t, g.call("owner", owner, "task.review", in{"task": plan, "revision": g.Task(plan).Revision, "verdict": "approve"}))
}

func (g *game) play(steps int) (broken error) {
	for i := 0; i < steps && broken == nil; i++ {
		if i%4 == 0 {
			g.focus = g.anyTask()
		}
		switch agent, chance := pick(g, g.agents), g.random.IntN(100); {
		case chance < 10:
			operation, input := g.ownersMove()
			broken = g.call("owner", g.Owner, operation, input)
		case chance < 16:
			spec := g.operation()
			broken = g.call(assistant, g.voice, spec.Name, g.input(spec, "owner"))
		case chance < 32:
			broken = g.work(agent)
		default:
			spec := g.operation()
			if slices.Contains(often, spec.Name) && g.random.IntN(6) > 0 {
				agent = pick(g, g.agents[:2]) // a worker would mostly be refused by its level
			}
			broken = g.call(agent.Name, agent, spec.Name, g.input(spec, agent.Name))
		}
	}
	return broken
}

// work takes a task or submits one, as an agent does that means well.
func (g *game) work(agent st.Member) error {
	if runs := g.watcher.liveRuns(agent.Name); len(runs) > 0 {
		return g.call(agent.Name, agent, "task.submit", in{"run": pick(g, runs), "result": "Done", "outcome": pick(g, []string{"", "", "go"})})
	}
	if ready := st.Do(g.t, g.Owner, api.TaskList, api.TaskListInput{TaskFilter: api.TaskFilter{Ready: new(true)}}).Items; len(ready) > 0 {
		task := pick(g, ready)
		if at := slices.IndexFunc(g.agents, func(m st.Member) bool { return m.Name == task.Assignee }); at >= 0 {
			agent = g.agents[at]
		}
		g.focus = task.Key
	}
	return g.call(agent.Name, agent, "task.take", in{"task": g.focus})
}

// ownersMove tightens something, or keeps the work going. It never releases a command.
func (g *game) ownersMove() (operation string, input in) {
	for _, target := range []string{"board", "WEB"} {
		if g.watcher.paused[target] {
			return pauseOf(target, false)
		}
	}
	if waiting := g.watcher.awaitingApproval(); len(waiting) > 0 && g.random.IntN(3) > 0 {
		task := pick(g, waiting)
		return "task.review", in{"task": task.Key, "revision": task.Revision, "verdict": "approve"}
	}
	if at := slices.IndexFunc(g.watcher.runs, func(r api.Run) bool { return r.Task == g.verdict }); at >= 0 {
		return "task.submit", in{"run": g.watcher.runs[at].ID, "result": "No", "outcome": "stop"}
	}
	if g.watcher.tasks[g.verdict].Status == api.StatusTodo && g.random.IntN(30) == 0 {
		return "task.take", in{"task": g.verdict}
	}
	if t := g.watcher.tasks[g.focus]; t.Status == api.StatusDone && t.Outcome == "" && !t.Gated && g.random.IntN(2) == 0 {
		return "task.move", in{"task": t.Key, "status": "todo"}
	}
	switch agent := pick(g, g.agents).Name; g.random.IntN(8) {
	case 0, 1:
		return "project.update", in{"project": "WEB", "policy": approvals(g.random.IntN(2))}
	case 2:
		return "task.update", in{"task": g.focus, "policy": approvals(g.random.IntN(2))}
	case 3:
		return "task.create", in{"project": "WEB", "title": "More", "status": "todo"}
	case 4:
		return pauseOf(pick(g, []string{"board", "WEB", agent, agent}), true)
	default:
		for _, agent := range g.agents {
			if g.watcher.paused[agent.Name] {
				return pauseOf(agent.Name, false)
			}
		}
		return "chat.send", in{"project": "WEB", "text": "@" + agent + " how is it going?"}
	}
}

func pauseOf(target string, paused bool) (operation string, input in) {
	switch target {
	case "board":
		return "board.update", in{"paused": paused}
	case "WEB":
		return "project.update", in{"project": target, "paused": paused}
	}
	return "member.update", in{"member": target, "paused": paused}
}

// call makes one call, which may well be refused, and returns the promise that it broke.
func (g *game) call(by string, caller api.Caller, operation string, input in) error {
	err := caller.Call(g.t.Context(), operation, input, new(json.RawMessage))
	encoded, _ := json.Marshal(input)
	g.history = append(g.history, fmt.Sprintf("%s: %s %.300s -> %.150v", by, operation, encoded, err))
	if code := api.CodeOf(err); err != nil && (code == "" || code == api.CodeInternal) {
		return err
	}
	if err == nil && by != "owner" && api.Lookup(operation).Write {
		g.accepted++
	}
	return g.watcher.after(step{by: by, operation: operation, input: input, accepted: err == nil})
}

func (g *game) recent() string { return strings.Join(g.history[max(0, len(g.history)-15):], "\n") }
