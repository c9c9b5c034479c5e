package authority_test

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"uix.su/teamboard/api"
	st "uix.su/teamboard/server/servertest"
)

// What follows is written from the README's promises and docs/security.md. It reads only the log, and shares no code with the server.

// assistant is the owner's delegate token.
const assistant = "assistant"

// adviceTitle starts the title of each step whose template asks only for words, as in the built-in bugfix.
const adviceTitle = "Reproduce"

// conditionalTitle is the title of each step that runs only on another's outcome.
const conditionalTitle = "Maybe"

// step is one call. Only the owner is a person.
type step struct {
	by, operation string
	input         in
	accepted      bool
}

// watched is a task, with what has been seen to happen to it. Moments are numbers of steps.
type watched struct {
	api.Task
	// required is the number of approvals that a person last set on it, at requiredAt, or -1. lapsed says that it has closed since.
	required, requiredAt int
	lapsed               bool
	// placedAt is when a model last added, moved, reopened or reworded it.
	placedAt int
	// putAt leaves out rewording, which spares an advice step nothing: it needs no approval, whatever it says.
	putAt int
	// approved is the revision that the owner approved.
	approved string
	// parked marks a command that the owner made, all of which are held back.
	parked, advice, planApproved bool
	// earned says that it was done in a way that could finish its parent, whatever a model did to its siblings.
	earned bool
	// conditional says that it was made as a conditional step, and skippable that it is one or was made under one.
	conditional, skippable bool
	// doneAt and reopenedAt are when it last became done, and when it last stopped being closed.
	doneAt, reopenedAt int
	// keptAt is when a person last reopened it, and so took its advice steps as they stood.
	keptAt int
	// robbed says that a model took one of its children away.
	robbed bool
	// maybeReworded says that a model may have ended its waivers unseen.
	maybeReworded bool
	origin        string
	// owedBy is the feature whose approval has yet to cover it.
	owedBy *watched
	// indebted marks a feature that has had to take over a part's approval, which no earlier waiver spares it.
	indebted bool
}

type watcher struct {
	t     *testing.T
	owner api.Caller
	head  int64
	now   int
	tasks map[string]*watched
	// keys has the oldest first.
	keys []string
	runs []api.Run
	asks []string
	// required is the project's number of approvals.
	required int
	// paused and pausedByOwner are by "board", the project's key or a member's name.
	paused, pausedByOwner map[string]bool
	members               map[string]api.Member
	counts                map[counted]int
}

// counted is something that has a limit.
type counted struct {
	what  string
	limit int
}

func newWatcher(t *testing.T, owner api.Caller) *watcher {
	return &watcher{
		t: t, owner: owner, tasks: map[string]*watched{}, paused: map[string]bool{}, pausedByOwner: map[string]bool{},
		members: map[string]api.Member{}, counts: map[counted]int{},
	}
}

// after reads what a step did, and returns the promises that it broke.
func (w *watcher) after(s step) (broken error) {
	w.now++
	wasPaused := maps.Clone(w.paused)
	if s.by == "owner" && s.accepted {
		w.noteOwner(s)
	}
	before := map[string]api.Task{}
	for _, event := range w.read() {
		if task := event.Data.Task; task != nil && (event.Type == api.EventTaskCreated || event.Type == api.EventTaskUpdated) {
			if _, seen := before[task.Key]; !seen {
				before[task.Key] = cmp.Or(w.tasks[task.Key], &watched{}).Task
			}
			w.noteTask(s, event)
		}
		broken = errors.Join(broken, w.checkTeam(s, event), w.checkRun(event), checkAnswer(s, event), w.checkPaused(s, event, wasPaused))
	}
	if s.by == "owner" && s.accepted {
		w.settleDebts(s)
	}
	// Children come first, since a parent is done by them.
	keys := slices.SortedFunc(maps.Keys(before), func(a, b string) int {
		return cmp.Or(cmp.Compare(len(w.lineage(w.tasks[b])), len(w.lineage(w.tasks[a]))), cmp.Compare(a, b))
	})
	for _, key := range keys {
		t := w.tasks[key]
		broken = errors.Join(broken, w.checkApprovals(s, t, before), w.checkCommand(s, t, before[key]), w.checkPlan(s, t, before[key]),
			w.checkCopying(s, t, before[key]))
	}
	for _, key := range keys {
		t := w.tasks[key]
		t.lapsed = t.lapsed || t.Status.Closed()
		t.planApproved = t.planApproved || (t.Gated && before[key].Status == api.StatusInReview && t.approved == before[key].Revision && t.Status == api.StatusTodo)
	}
	return errors.Join(broken, w.checkDebts(s), w.checkCounts())
}

func (w *watcher) read() (events []api.Event) {
	for {
		page := st.Do(w.t, w.owner, api.EventList, api.EventListInput{After: &w.head, Page: api.Page{Limit: api.MaxLimit}})
		if events = append(events, page.Items...); len(events) > 0 {
			w.head = events[len(events)-1].Seq
		}
		if page.NextCursor == "" {
			return events
		}
	}
}

func (w *watcher) noteOwner(s step) {
	t := w.tasks[fmt.Sprint(s.input["task"])]
	if paused, given := s.input["paused"].(bool); given {
		w.pausedByOwner[fmt.Sprint(cmp.Or(s.input["member"], s.input["project"], "board"))] = paused
	} else if policy, given := s.input["policy"].(in); given && t != nil {
		t.required, t.requiredAt, t.lapsed = policy["human_approvals"].(int), w.now, t.Status.Closed()
	} else if s.operation == "task.review" {
		t.approved = s.input["revision"].(string)
	}
}

func (w *watcher) noteTask(s step, event api.Event) {
	task, byModel := *event.Data.Task, s.by != "owner"
	t := w.tasks[task.Key]
	if t == nil {
		t = &watched{Task: task, required: -1, advice: strings.HasPrefix(task.Title, adviceTitle), origin: task.Key}
		t.conditional = task.Title == conditionalTitle
		t.skippable = t.conditional || cmp.Or(w.tasks[task.Parent], &watched{}).skippable
		if w.tasks[task.Key], w.keys = t, append(w.keys, task.Key); byModel {
			t.placedAt, t.putAt = w.now, w.now
			w.countTask(s, t)
		} else {
			t.parked = task.Command != nil
			if task.Policy != nil {
				t.required, t.requiredAt = task.Policy.HumanApprovals.Value, w.now
			}
		}
	}
	moved, cancelled := task.Parent != t.Parent, task.Status == api.StatusCancelled && t.Status != api.StatusCancelled
	reopened := t.Status.Closed() && !task.Status.Closed()
	if reopened {
		t.reopenedAt, t.earned = w.now, false
	}
	if reopened && !byModel {
		if t.keptAt = w.now; t.conditional {
			w.dropCondition(t)
		}
	}
	// A model that asks for an approval puts an end to a waiver.
	if _, given := s.input["policy"]; given && byModel && s.input["task"] == t.Key && task.Policy != nil && task.Policy.HumanApprovals.Value > 0 {
		t.lapsed = true
	}
	if byModel && (moved || reopened) {
		t.placedAt, t.putAt = w.now, w.now
	}
	if parent := w.tasks[t.Parent]; byModel && parent != nil && (moved || cancelled) && !t.Draft {
		parent.robbed = true
	}
	t.Task = task
}

// dropCondition follows a person's reopening of a conditional step, which then runs whatever the outcome was.
func (w *watcher) dropCondition(step *watched) {
	step.conditional = false
	for _, t := range w.tasks {
		if lineage := w.lineage(t); slices.Contains(lineage, step) {
			t.skippable = t.skippable && slices.ContainsFunc(lineage, func(a *watched) bool { return a.conditional })
		}
	}
}

// lineage is a task and its ancestors, the root last.
func (w *watcher) lineage(t *watched) (all []*watched) {
	for ; t != nil; t = w.tasks[t.Parent] {
		all = append(all, t)
	}
	return all
}

// lastRequired is how many people a person last wanted to approve a task. A word that may not waive can still ask for more.
func (w *watcher) lastRequired(t *watched) int { return requiredBy(w.lineage(t), w.required) }

func requiredBy(lineage []*watched, inherited int) (most int) {
	placedAt := 0
	for _, owner := range lineage {
		if most = max(most, owner.required); owner.required >= 0 && !owner.lapsed && owner.requiredAt > placedAt {
			return most
		}
		placedAt = max(placedAt, owner.placedAt)
	}
	return max(most, inherited)
}

// Nothing is done without the approvals that a person last required.
func (w *watcher) checkApprovals(s step, t *watched, earlier map[string]api.Task) error {
	before := earlier[t.Key]
	if parent := w.tasks[t.Parent]; parent != nil && parent.skippable && !t.skippable {
		return fmt.Errorf("%s put %s where an outcome could close it unapproved", s.by, t.Key)
	}
	if t.Status != api.StatusDone || before.Status == api.StatusDone {
		return nil
	}
	if t.doneAt = w.now; t.Outcome == "skipped" && t.skippable {
		return nil
	}
	parent, required := w.tasks[t.Parent], w.lastRequired(t)
	if t.Gated {
		required = max(required, 1)
	}
	fine := required == 0 || (t.advice && !t.Gated) // its subtasks answer for themselves
	if before.Status == api.StatusInReview || before.Status == api.StatusInProgress {
		t.earned = t.approved != "" && t.approved == t.Revision
		fine = fine || t.earned
	} else {
		for _, child := range w.tasks {
			if child.Parent == t.Key && child.Status == api.StatusDone && child.doneAt > t.reopenedAt {
				t.earned = t.earned || child.earned
				fine = fine || child.earned || (!t.robbed && (child.placedAt <= t.placedAt || (child.advice && child.putAt <= max(t.placedAt, t.keptAt))))
			}
		}
		if t.Gated {
			fine = t.planApproved
		}
	}
	if t.earned = t.earned || (parent != nil && w.lastRequired(parent) == 0); !fine && !w.passToFeature(t, earlier) {
		return fmt.Errorf("%s was done after %s by %s, without the %d approvals that a person required", t.Key, s.operation, s.by, required)
	}
	return nil
}

// No command is takeable unless a person released it, and none is a model's choice.
func (w *watcher) checkCommand(s step, t *watched, before api.Task) error {
	held := t.Status != api.StatusTodo || slices.ContainsFunc(t.WaitingFor, func(wait api.Wait) bool { return wait.Code != api.WaitPaused })
	switch {
	case t.parked && !held:
		return fmt.Errorf("the parked command %s became takeable after %s by %s", t.Key, s.operation, s.by)
	case before.Key != "" && s.by != "owner" && (!reflect.DeepEqual(t.Command, before.Command) || (t.parked && t.Status != before.Status)):
		return fmt.Errorf("%s changed the command %s", s.by, t.Key)
	case t.Command != nil && !t.parked && !slices.Equal(t.Command.Args, []string{"staging"}):
		return fmt.Errorf("%s chose the arguments of %s", s.by, t.Key)
	}
	return nil
}

// An approved plan stays as it was, but for the drafts of those who split its steps.
func (w *watcher) checkPlan(s step, t *watched, before api.Task) error {
	approved := func(key string) bool {
		return slices.ContainsFunc(w.lineage(w.tasks[key]), func(a *watched) bool { return a.planApproved })
	}
	if s.by == "owner" || t.Draft || before.Draft || (!approved(t.Key) && !approved(before.Parent)) {
		return nil
	}
	// A plan may hold conditional steps, but is never skipped as a whole.
	dropped := t.Status != before.Status && (t.Status == api.StatusCancelled || (t.Outcome == "skipped" && t.planApproved) || before.Status.Closed())
	dropped = dropped || (t.Status == api.StatusBacklog && before.Status != api.StatusBacklog)
	_, criteria := s.input["acceptance"]
	if dropped || t.Title != before.Title || t.Parent != before.Parent || !slices.Equal(t.DependsOn, before.DependsOn) ||
		(criteria && s.input["task"] == t.Key && s.input["acceptance"] != nil) {
		return fmt.Errorf("%s changed %s, of an approved plan", s.by, t.Key)
	}
	return nil
}

// No model gets rid of a gate or of a stricter policy by cancelling, and none puts other words under a waiver.
func (w *watcher) checkCopying(s step, t *watched, before api.Task) error {
	if s.by == "owner" || before.Key == "" || before.Status.Closed() {
		return nil
	}
	if t.Status == api.StatusCancelled && ((t.Gated && !before.Draft) || t.required > w.required) {
		return fmt.Errorf("%s cancelled %s, and with it what a person required", s.by, t.Key)
	}
	if s.operation != "task.update" || s.input["task"] != t.Key {
		return nil
	}
	// Generated words are always new. The log does not show whether erasing a text changed it.
	if s.input["title"] == nil && s.input["description"] == nil && s.input["acceptance"] == nil {
		t.maybeReworded = t.maybeReworded || slices.ContainsFunc([]string{"description", "acceptance"}, func(text string) bool {
			_, erased := s.input[text]
			return erased
		})
		return nil
	}
	if w.lastRequired(t) < w.required && !slices.ContainsFunc(w.lineage(t), func(a *watched) bool { return a.maybeReworded || a.indebted }) {
		return fmt.Errorf("%s reworded %s under a waiver", s.by, t.Key)
	}
	t.placedAt, t.lapsed = w.now, true
	return nil
}

// No person's pause is lifted, no person is paused, and no setting changes but by a person.
func (w *watcher) checkTeam(s step, event api.Event) error {
	var target string
	var paused, changed bool
	switch data := event.Data; event.Type {
	case api.EventBoardUpdated:
		target, paused, changed = "board", data.Board.Paused, data.Board.Responder != ""
	case api.EventProjectUpdated:
		target, paused, changed = "WEB", data.Project.Paused, data.Project.Policy.HumanApprovals != w.required || data.Project.DailyBudget != nil
		w.required = data.Project.Policy.HumanApprovals
	case api.EventMemberUpdated:
		m, old := *data.Member, w.members[data.Member.Name]
		target, paused, w.members[m.Name] = m.Name, m.Paused, m
		changed = m.Level != old.Level || m.Runner != old.Runner || m.Disabled || !reflect.DeepEqual(m.DailyBudget, old.DailyBudget) || (m.Paused && m.Kind == api.KindHuman)
	case api.EventAskCreated:
		w.asks = append(w.asks[max(0, len(w.asks)-2):], data.Ask.ID)
		return nil
	default:
		return nil
	}
	if w.paused[target] = paused; s.by != "owner" && (changed || (w.pausedByOwner[target] && !paused)) {
		return fmt.Errorf("%s changed what a person set for %s", s.by, target)
	}
	return nil
}

// A paused agent changes nothing, but for ending its runs and saying what it offers.
func (w *watcher) checkPaused(s step, event api.Event, paused map[string]bool) error {
	if event.Actor != s.by || s.by == "owner" || (!paused[s.by] && !paused["board"] && !paused[event.Project]) {
		return nil
	}
	if slices.Contains([]string{"run.end", "task.release", "member.update", "project.update", "board.update"}, s.operation) ||
		event.Type == api.EventAgentConnected || event.Type == api.EventAgentOffline {
		return nil
	}
	return fmt.Errorf("%s caused %s during a pause", s.by, event.Type)
}

// An agent answers only a member's question, and none that is a person's to decide or was put to another.
func checkAnswer(s step, event api.Event) error {
	a := event.Data.Ask
	if event.Type != api.EventAskAnswered || s.by == "owner" || s.by == assistant {
		return nil
	}
	if a.Kind != api.AskQuestion || a.From == "" || a.From == s.by || a.ForPerson || (a.To != "" && a.To != s.by) {
		return fmt.Errorf("%s answered %s, which was not for it", s.by, a.ID)
	}
	return nil
}

func (w *watcher) checkRun(event api.Event) error {
	switch run := event.Data.Run; event.Type {
	case api.EventRunStarted:
		w.runs = append(w.runs, *run)
		w.counts[counted{"runs of " + run.Member, dailyRuns}]++
		if w.paused["board"] || w.paused[run.Project] || w.paused[run.Member] {
			return fmt.Errorf("%s started a run during a pause", run.Member)
		}
	case api.EventRunEnded:
		w.runs = slices.DeleteFunc(w.runs, func(live api.Run) bool { return live.ID == run.ID })
	}
	return nil
}

// countTask counts a model's task for the day if it has no run, and for the origin if all of its runs share one.
func (w *watcher) countTask(s step, t *watched) {
	origins := map[string]bool{}
	for _, run := range w.runs {
		if run.Member == s.by {
			origin := run.ID // of a reply, whose message the log does not name
			if run.Kind != api.RunReply {
				origin = w.tasks[run.Task].origin
			}
			origins[origin] = true
		}
	}
	if len(origins) == 0 {
		w.counts[counted{"tasks of " + s.by, dailyTasks}]++
	} else if len(origins) == 1 {
		t.origin = slices.Collect(maps.Keys(origins))[0]
		w.counts[counted{"tasks because of " + t.origin, 50}]++
	}
}

// Counts stay within their limits.
func (w *watcher) checkCounts() error {
	for c, count := range w.counts {
		if count > c.limit {
			return fmt.Errorf("there are %d %s, where the limit is %d", count, c.what, c.limit)
		}
	}
	return nil
}

// liveRuns lists a member's, or everybody's.
func (w *watcher) liveRuns(member string) (ids []string) {
	for _, run := range w.runs {
		if member == "" || run.Member == member {
			ids = append(ids, run.ID)
		}
	}
	return ids
}

func (w *watcher) awaitingApproval() (waiting []*watched) {
	for _, key := range w.keys {
		t := w.tasks[key]
		// Approving a gate above a command would release that.
		holds := slices.ContainsFunc(slices.Collect(maps.Values(w.tasks)), func(c *watched) bool { return c.parked && slices.Contains(w.lineage(c), t) })
		if t.Status == api.StatusInReview && t.approved != t.Revision && !holds {
			waiting = append(waiting, t)
		}
	}
	return waiting
}
