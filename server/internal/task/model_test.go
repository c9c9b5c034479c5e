package task_test

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"uix.su/teamboard/api"
	tb "uix.su/teamboard/server/internal/testboard"
)

// modelTask and model restate the lifecycle with no queues, counts or caches.
type modelTask struct {
	key, run  string
	status    api.Status
	before    api.Status
	priority  int
	parent    *modelTask
	dependsOn []*modelTask
	// outlived says that it was left to do after its done children, and trimmed that a child was cancelled during its review.
	outlived, trimmed bool
}

type model struct {
	project      string
	owner, agent api.Caller
	tasks        []*modelTask
	// own is what each task showed of itself at the last check, when the log was at head.
	own  map[string]string
	head int64
}

func (m *model) children(t *modelTask) []*modelTask {
	return slices.DeleteFunc(slices.Clone(m.tasks), func(c *modelTask) bool { return c.parent != t })
}

func (m *model) anyOpenChild(t *modelTask) bool {
	return slices.ContainsFunc(m.children(t), func(c *modelTask) bool { return !c.status.Closed() })
}

func dependencies(t *modelTask) (all []*modelTask) {
	for ; t != nil; t = t.parent {
		all = append(all, t.dependsOn...)
	}
	return all
}

func (m *model) ready(t *modelTask) bool {
	return (t.status == api.StatusTodo || t.status == api.StatusRejected) && !m.anyOpenChild(t) &&
		!slices.ContainsFunc(dependencies(t), func(d *modelTask) bool { return d.status != api.StatusDone })
}

func (m *model) cyclic() bool {
	var reaches func(from, goal *modelTask, depth int) bool
	reaches = func(from, goal *modelTask, depth int) bool {
		return depth < len(m.tasks) && slices.ContainsFunc(append(dependencies(from), m.children(from)...), func(next *modelTask) bool {
			return next == goal || reaches(next, goal, depth+1)
		})
	}
	return slices.ContainsFunc(m.tasks, func(t *modelTask) bool { return reaches(t, t, 0) })
}

func (m *model) close(t *modelTask, status api.Status) {
	t.status, t.run = status, ""
	for _, child := range m.children(t) {
		if status == api.StatusCancelled && m.anyOpenUnder(child) {
			m.cancelUnder(child)
		}
	}
	p := t.parent
	if p == nil {
		return
	}
	p.outlived, p.trimmed = p.outlived && status != api.StatusDone, p.trimmed || status == api.StatusCancelled
	if p.status == api.StatusTodo && !m.anyOpenChild(p) && m.anyDoneChild(p) && !p.outlived {
		m.close(p, api.StatusDone)
	}
}

func (m *model) anyDoneChild(t *modelTask) bool {
	return slices.ContainsFunc(m.children(t), func(c *modelTask) bool { return c.status == api.StatusDone })
}

// settle follows every action.
func (m *model) settle() {
	for _, t := range m.tasks {
		unstarted := t.status == api.StatusBacklog || t.status == api.StatusTodo || t.status == api.StatusRejected
		t.outlived = t.outlived || (unstarted && m.anyDoneChild(t) && !m.anyOpenChild(t))
		t.trimmed = t.trimmed && t.status == api.StatusInReview
	}
}

func (m *model) anyOpenUnder(t *modelTask) bool {
	return !t.status.Closed() || slices.ContainsFunc(m.children(t), m.anyOpenUnder)
}

func (m *model) cancelUnder(t *modelTask) {
	if !t.status.Closed() {
		t.status, t.run = api.StatusCancelled, ""
	}
	for _, child := range m.children(t) {
		m.cancelUnder(child)
	}
}

func (m *model) pick(t *rapid.T, match func(*modelTask) bool) *modelTask {
	fitting := slices.DeleteFunc(slices.Clone(m.tasks), func(each *modelTask) bool { return !match(each) })
	if len(fitting) == 0 {
		return nil
	}
	return fitting[rapid.IntRange(0, len(fitting)-1).Draw(t, "task")]
}

func anyTask(*modelTask) bool { return true }

func call(t *rapid.T, c api.Caller, allowed bool, operation string, in, out any) bool {
	err := c.Call(t.Context(), operation, in, out)
	if allowed {
		require.NoError(t, err, operation)
	} else {
		require.Equal(t, api.CodeConflict, api.CodeOf(err), "%s: %v", operation, err)
	}
	return allowed
}

func (m *model) create(t *rapid.T) {
	task := &modelTask{status: api.StatusTodo, priority: rapid.IntRange(0, 2).Draw(t, "priority")}
	input := api.TaskCreateInput{Project: m.project, Title: "T", Status: task.status, TaskFields: fields{Priority: api.Set(task.priority)}}
	if parent := m.pick(t, anyTask); parent != nil && rapid.Bool().Draw(t, "nested") {
		task.parent, input.Parent = parent, api.Set(parent.key)
	}
	var made api.Task
	if len(m.tasks) < 7 && call(t, m.owner, task.parent == nil || !task.parent.status.Closed(), "task.create", input, &made) {
		task.key, m.tasks = made.Key, append(m.tasks, task)
	}
}

func (m *model) depend(t *rapid.T) {
	task, on := m.pick(t, anyTask), m.pick(t, anyTask)
	if task == nil {
		return
	}
	old := task.dependsOn
	task.dependsOn = []*modelTask{on}
	if !call(t, m.owner, !m.cyclic(), "task.update", api.TaskUpdateInput{Task: task.key, TaskFields: tb.After(on.key)}, nil) {
		task.dependsOn = old
	}
}

func (m *model) reparent(t *rapid.T) {
	task, parent := m.pick(t, anyTask), m.pick(t, anyTask)
	if task == nil {
		return
	}
	change := tb.Under(parent.key)
	if rapid.IntRange(0, 3).Draw(t, "to the top") == 3 {
		parent, change.Parent = nil, api.Clear[string]()
	}
	old, allowed := task.parent, parent == nil || parent == task.parent || task.status.Closed() || !parent.status.Closed()
	for above := parent; above != nil; above = above.parent {
		allowed = allowed && above != task
	}
	task.parent = parent
	if !call(t, m.owner, allowed && !m.cyclic(), "task.update", api.TaskUpdateInput{Task: task.key, TaskFields: change}, nil) {
		task.parent = old
	}
}

func (m *model) take(t *rapid.T) {
	var want *modelTask
	for _, task := range m.tasks {
		if m.ready(task) && (want == nil || task.priority < want.priority) {
			want = task
		}
	}
	var taken api.Taken
	call(t, m.agent, true, "task.take", api.TaskTakeInput{Project: m.project}, &taken)
	require.Equal(t, want == nil, taken.Task == nil)
	if want != nil {
		require.Equal(t, want.key, taken.Task.Key)
		want.before, want.status, want.run = want.status, api.StatusInProgress, taken.Run.ID
	}
}

func (m *model) handIn(t *rapid.T) {
	task := m.pick(t, func(each *modelTask) bool { return each.run != "" })
	if task == nil {
		return
	}
	run := api.RunWrite{Run: task.run}
	if task.run = ""; rapid.IntRange(0, 3).Draw(t, "release") == 3 {
		task.status = task.before
		call(t, m.agent, true, "task.release", api.TaskReleaseInput{RunWrite: run}, nil)
		return
	}
	task.status = api.StatusInReview
	call(t, m.agent, true, "task.submit", api.TaskSubmitInput{RunWrite: run}, nil)
}

func (m *model) review(t *rapid.T) {
	task := m.pick(t, func(each *modelTask) bool { return each.status == api.StatusInReview })
	if task == nil {
		return
	}
	var seen api.Task
	call(t, m.owner, true, "task.get", api.TaskInput{Task: task.key}, &seen)
	verdict := rapid.SampledFrom([]api.Verdict{api.Approve, api.Reject}).Draw(t, "verdict")
	call(t, m.owner, true, "task.review", api.TaskReviewInput{Task: task.key, Revision: seen.Revision, Verdict: verdict}, nil)
	switch {
	case verdict == api.Reject:
		task.status = api.StatusRejected
	case m.anyOpenChild(task), task.trimmed && (task.outlived || (len(m.children(task)) > 0 && !m.anyDoneChild(task))):
		task.status = api.StatusTodo
	default:
		m.close(task, api.StatusDone)
	}
}

func (m *model) move(t *rapid.T) {
	task, to := m.pick(t, anyTask), rapid.SampledFrom([]api.Status{api.StatusBacklog, api.StatusTodo, api.StatusDone, api.StatusCancelled}).Draw(t, "to")
	if task == nil || task.status == to {
		return
	}
	from, underCancelled := task.status, false
	for p := task.parent; p != nil; p = p.parent {
		underCancelled = underCancelled || p.status == api.StatusCancelled
	}
	allowed := (to.Closed() && !from.Closed()) || (to == api.StatusBacklog && from == api.StatusTodo) ||
		(to == api.StatusTodo && (from == api.StatusBacklog || (from.Closed() && !underCancelled)))
	if !call(t, m.owner, allowed, "task.move", api.TaskMoveInput{Task: task.key, Status: to}, nil) {
		return
	}
	if task.status = to; to.Closed() {
		m.close(task, to)
	}
}

func (m *model) check(t *rapid.T) {
	m.settle()
	var list api.List[api.Task]
	call(t, m.owner, true, "task.list", api.TaskListInput{TaskFilter: api.TaskFilter{Project: m.project}}, &list)
	require.Len(t, list.Items, len(m.tasks))
	for _, got := range list.Items {
		want := m.tasks[slices.IndexFunc(m.tasks, func(each *modelTask) bool { return each.key == got.Key })]
		require.Equal(t, want.status, got.Status, got.Key)
		require.Equal(t, want.run != "", got.Holder != "", got.Key)
		if got.Status == api.StatusTodo || got.Status == api.StatusRejected {
			require.Equal(t, m.ready(want), len(got.WaitingFor) == 0, "%s waits for %v", got.Key, got.WaitingFor)
		}
	}
	m.checkEvents(t, list)
}

// checkEvents requires that a task gets an event exactly when something of its own, or its readiness, has changed.
func (m *model) checkEvents(t *rapid.T, list api.List[api.Task]) {
	var events api.List[api.Event]
	types := []api.EventType{api.EventTaskCreated, api.EventTaskUpdated}
	call(t, m.owner, true, "event.list", api.EventListInput{After: &m.head, Project: m.project, Types: types}, &events)
	m.head = list.Head
	for _, got := range list.Items {
		ready := len(got.WaitingFor) == 0 && (got.Status == api.StatusTodo || got.Status == api.StatusRejected)
		own := slices.DeleteFunc(got.WaitingFor, func(w api.Wait) bool { return w.Code == api.WaitDependency && !slices.Contains(got.DependsOn, w.Task) })
		slices.SortFunc(own, func(a, b api.Wait) int { return strings.Compare(a.Text, b.Text) })
		got.WaitingFor, got.Version, got.UpdatedAt = own, 0, time.Time{}
		got.Unattended = nil // it follows from who is online, and no event carries it
		shown, err := json.Marshal([]any{got, ready})
		require.NoError(t, err)
		told := slices.ContainsFunc(events.Items, func(e api.Event) bool { return e.Task == got.Key })
		require.Equal(t, string(shown) != m.own[got.Key], told, "whether %s had an event, in going from\n%s to\n%s", got.Key, m.own[got.Key], shown)
		m.own[got.Key] = string(shown)
	}
}

// seeds are a few fixed ones and a fresh one, which share the histories that
// -rapid.checks asks for. A seed on the command line is tried alone.
func seeds(t *testing.T) []uint64 {
	value := func(name string) any { return flag.Lookup(name).Value.(flag.Getter).Get() }
	if given := value("rapid.seed").(uint64); given != 0 {
		return []uint64{given}
	}
	// Each history's seed lies a little above the last one's, so these are far apart.
	all, checks := []uint64{1, 1 << 20, 1 << 40, rand.Uint64() | 1}, value("rapid.checks").(int)
	require.NoError(t, flag.Set("rapid.checks", fmt.Sprint(max(1, checks/len(all)))))
	t.Cleanup(func() {
		require.NoError(t, errors.Join(flag.Set("rapid.checks", fmt.Sprint(checks)), flag.Set("rapid.seed", "0")))
	})
	return all
}

func TestTheLifecycleFollowsItsModel(t *testing.T) {
	s := tb.New(t)
	agent := s.Member("coder", api.KindAgent, api.MemberFields{DailyBudget: api.Clear[api.BudgetPatch]()})
	var seed uint64
	defer func() {
		if t.Failed() {
			t.Logf("Seed %d fails. To repeat it: go test ./server/internal/task -run %s -rapid.seed=%[1]d", seed, t.Name())
		}
	}()
	boards := 0
	for _, seed = range seeds(t) {
		require.NoError(t, flag.Set("rapid.seed", fmt.Sprint(seed)))
		rapid.Check(t, func(t *rapid.T) {
			boards++
			m := &model{project: fmt.Sprint("M", boards), owner: s.Owner, agent: agent, own: map[string]string{}}
			s.Project(m.project, api.ProjectFields{MaxAttempts: api.Set(1000)})
			t.Repeat(map[string]func(*rapid.T){
				"create": m.create, "depend": m.depend, "reparent": m.reparent, "take": m.take, "hand in": m.handIn,
				"review": m.review, "move": m.move, "": m.check,
			})
		})
	}
}
