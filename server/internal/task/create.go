package task

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/authority"
	"uix.su/teamboard/server/internal/budget"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/roster"
	"uix.su/teamboard/server/internal/run"
	"uix.su/teamboard/server/internal/task/taskdb"
)

// Graph is a set of tasks that are created together or not at all.
type Graph struct {
	Project string
	// Parent is the key of an existing task, for the tasks that name no parent of their own.
	Parent string
	// Status is that of the tasks that have none of their own; backlog unless given.
	Status api.Status
	// Template says that a stored template made it: it may set commands whoever
	// starts it, and only a human removes its dependencies.
	Template bool
	Tasks    []New
	// Untangled, if set, hears of each dependency that is dropped to open a cycle, which would otherwise
	// be refused. It gets the task's ref, the other's ref or key, and whether the task went from todo to the backlog for it.
	Untangled func(ref, dependency string, parked bool)
}

// New is one task of a Graph. Its parent, dependencies and condition may name the refs of the others.
type New struct {
	api.PlannedTask
	// Status may be backlog, todo, done or cancelled.
	Status api.Status
	When   *Condition
	// Locked names those of its dependencies that only a human removes.
	Locked []string
	// Advice lets a submission of words alone through with no approval, and takes any other to a person.
	Advice bool
	// Floor, Placed and Reshaped carry over what models did to a task that is copied, and Ended that its policy waives nothing.
	Floor                   *api.PolicyPatch
	Placed, Reshaped, Ended bool

	ExternalID      string
	Result, Outcome string
	CreatedAt       time.Time
}

// creation is the state of one Create.
type creation struct {
	Graph
	*Set
	tasks []*Task
	byRef map[string]*Task
	// cause is the run that the new tasks are counted against.
	cause *call.Fence
}

// Create adds the graph's tasks to the set with the actor's rights, and returns them in its order.
func (s *Set) Create(ctx context.Context, graph Graph) ([]*Task, error) {
	project, err := s.Tx.Project(graph.Project)
	if err != nil {
		return nil, err
	}
	graph.Project = project.Key
	c := &creation{Graph: graph, Set: s, byRef: map[string]*Task{}, cause: s.Tx.Run}
	for _, step := range []func(context.Context) error{c.describe, c.link, c.authorise, c.count, c.attach, c.number, c.enter} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	return c.tasks, nil
}

// placeholder starts the key of a task that has no number yet. Numbers are
// drawn last, since a refusal would leave a gap in them.
const placeholder = "ref "

// nameOf words a key for a refusal. A new task goes by its ref, and the one that task.create makes has none.
func nameOf(key string) words.Phrase {
	switch ref, isNew := strings.CutPrefix(key, placeholder); {
	case !isNew:
		return words.Plain(key)
	case ref == "":
		return words.New("task.new")
	default:
		return words.New("task.ref", "ref", call.Clip(ref, 100))
	}
}

// describe fills in each task's own fields.
func (c *creation) describe(context.Context) error {
	now := c.Tx.Now()
	for _, n := range c.Tasks {
		t := &Task{isNew: true, whole: true, Texts: Texts{Result: n.Result}, State: State{
			Key: placeholder + n.Ref, Project: c.Project, status: cmp.Or(n.Status, c.Status, backlog), Priority: api.DefaultPriority,
			Advice: n.Advice, ExternalID: n.ExternalID, Outcome: n.Outcome, reshaped: n.Reshaped,
			Version: 1, CreatedBy: c.Tx.Actor.Name, CreatedAt: cmp.Or(n.CreatedAt, now).UTC(), UpdatedAt: now,
		}}
		if c.byRef[n.Ref] != nil {
			return words.Invalid("ref", "task.ref_twice", "ref", n.Ref)
		}
		if err := setFields(c.Tx, t, cmp.Or(n.Title, " "), n.TaskFields); err != nil {
			return err
		}
		if err := c.describePolicy(t, n); err != nil {
			return err
		}
		c.tasks, c.byRef[n.Ref], c.byKey[t.Key] = append(c.tasks, t), t, t
	}
	return nil
}

// describePolicy leaves a model no waiver but a template's own on a command, where the model decides nothing.
func (c *creation) describePolicy(t *Task, n New) error {
	byModel := authority.Binds(c.Tx.Actor)
	if byModel || n.Placed {
		t.Placed = place(c.Tx)
	}
	err := setPolicy(c.Tx, t, n.Policy, byModel && !c.Template)
	if n.Ended || (byModel && t.Command == nil) {
		t.Override = t.Override.Ended()
	}
	return cmp.Or(err, setPolicy(c.Tx, t, api.SetIfAny(n.Floor), true))
}

func (c *creation) resolve(ctx context.Context, field, name string) (*Task, error) {
	if t := c.byRef[name]; t != nil && name != "" {
		return t, nil
	}
	return c.relative(ctx, field, name)
}

// stored lists what the graph names outside itself.
func (c *creation) stored() (names []string) {
	for _, n := range c.Tasks {
		for _, name := range append([]string{cmp.Or(n.Parent.Value, c.Parent), cmp.Or(n.When, &Condition{}).Task}, n.DependsOn.Value...) {
			if name != "" && c.byRef[name] == nil {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (c *creation) link(ctx context.Context) error {
	if err := c.preload(ctx, c.stored()); err != nil {
		return err
	}
	for i, t := range c.tasks {
		if err := c.linkOne(ctx, t, c.Tasks[i]); err != nil {
			return err
		}
	}
	for _, t := range c.tasks {
		if err := c.setAncestors(t); err != nil {
			return err
		}
	}
	if err := c.untangle(ctx); err != nil {
		return err
	}
	if _, err := c.imply(ctx, c.tasks); err != nil {
		return err
	}
	return c.refuseCycle(ctx, c.tasks)
}

func (c *creation) linkOne(ctx context.Context, t *Task, n New) error {
	if name := cmp.Or(n.Parent.Value, c.Parent); name != "" {
		parent, err := c.resolve(ctx, "parent", name)
		if err != nil {
			return err
		}
		t.Parent = parent.Key
		t.Feature = t.Feature || (!n.Feature.Given && t.Command == nil && slices.Contains(parent.Labels, labelFeatureSubtasks))
	}
	for _, name := range n.DependsOn.Value {
		other, err := c.resolve(ctx, "depends_on", name)
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(t.Dependencies, func(d Dependency) bool { return d.Key == other.Key }) {
			t.Dependencies = append(t.Dependencies, Dependency{Key: other.Key, Locked: c.Template || slices.Contains(n.Locked, name)})
		}
	}
	if n.When != nil {
		earlier, err := c.resolve(ctx, "when", n.When.Task)
		if err != nil {
			return err
		}
		t.Condition = &Condition{Task: earlier.Key, Outcome: n.When.Outcome}
	}
	return nil
}

func (c *creation) authorise(ctx context.Context) error {
	for i, t := range c.tasks {
		c.gateUnderParent(t, c.Tasks[i].TaskFields)
		draft, err := c.place(ctx, t)
		if err != nil {
			return err
		}
		if t.Draft = draft; draft {
			t.status = backlog // it has had no status yet, so this is no step
		}
		if c.Template || !authority.Binds(c.Tx.Actor) {
			continue
		}
		blank := &Task{isNew: true, State: State{Project: t.Project, Parent: t.Parent, Ancestors: t.Ancestors, Placed: t.Placed}}
		if err := c.mayEdit(ctx, authority.Edit{Before: c.subject(blank), After: c.subject(t), Input: c.Tasks[i].TaskFields}); err != nil {
			return err
		}
	}
	if c.Template && !slices.ContainsFunc(c.tasks, c.facesReview) {
		c.Reshape(c.tasks[0].Parent)
	}
	return nil
}

// facesReview reports a new task that cannot be done without the approvals of its policy.
func (c *creation) facesReview(t *Task) bool {
	return t.plainWork() && !slices.ContainsFunc(c.lineage(t), func(a *Task) bool { return a.isNew && a.Condition != nil }) &&
		!slices.ContainsFunc(c.tasks, func(child *Task) bool { return child.Parent == t.Key })
}

// place judges where a new task goes, and reports whether it is a draft there.
func (c *creation) place(ctx context.Context, t *Task) (draft bool, err error) {
	subject := c.subject(t)
	split := authority.Splitting(c.Tx.Actor, subject.Ancestors)
	if split == nil {
		err = authority.MayPlace(c.Tx.Actor, subject)
	}
	if err == nil {
		err = c.mayAddUnder(ctx, t, split != nil)
	}
	switch {
	case err != nil:
		return false, err
	case split == nil:
		return c.settleUnder(t)
	case c.cause == nil:
		held := c.byKey[split.Key]
		c.cause = &call.Fence{Project: held.Project, Task: held.Key, Origin: held.Source()}
	}
	return true, nil
}

// count counts a model's new tasks. Those of an agent's run belong to its origin.
func (c *creation) count(ctx context.Context) error {
	switch {
	case !authority.Binds(c.Tx.Actor):
		return nil
	case c.Tx.Actor.Person():
		return budget.CountTasks(ctx, c.Tx, c.Project, nil, len(c.tasks))
	case c.cause == nil: // leaving out the run does not escape the count
		live, err := run.Latest(ctx, c.Tx)
		if err != nil {
			return err
		} else if live != nil {
			c.cause = &call.Fence{Project: live.Project, Task: live.Task, Origin: live.Origin}
		}
	}
	for _, t := range c.tasks {
		if t.Origin = budget.AgentOrigin + call.NewID("origin"); c.cause != nil {
			t.Origin = c.cause.Origin
		}
	}
	return budget.CountTasks(ctx, c.Tx, c.Project, c.cause, len(c.tasks))
}

func (c *creation) attach(ctx context.Context) error {
	var all []string
	for i, t := range c.tasks {
		if ids := c.Tasks[i].Attachments.Value; len(ids) > 0 {
			all, c.attachments[t] = append(all, ids...), ids
		}
	}
	slices.Sort(all)
	_, err := FindFiles(ctx, c.Tx, "attachments", c.Project, slices.Compact(all))
	return err
}

// number replaces the placeholders with keys.
func (c *creation) number(ctx context.Context) error {
	drawn, err := taskdb.New(c.Tx).TaskDrawKeys(ctx, c.Project, roster.TaskNumbers(c.Project), len(c.tasks))
	if err != nil {
		return err
	}
	for i, t := range c.tasks {
		delete(c.byKey, t.Key)
		t.Key, t.ID, c.byKey[drawn[i].Key] = drawn[i].Key, drawn[i].ID, t
	}
	rename := func(key *string) {
		if ref, ok := strings.CutPrefix(*key, placeholder); ok {
			*key = c.byRef[ref].Key
		}
	}
	for _, t := range c.tasks {
		rename(&t.Parent)
		for i := range t.Ancestors {
			rename(&t.Ancestors[i])
		}
		for i := range t.Dependencies {
			rename(&t.Dependencies[i].Key)
		}
		if t.Condition != nil {
			rename(&t.Condition.Task)
		}
	}
	return nil
}

// enter makes the tasks part of the graph. To a parent each is a new child, and to all else it is as it has always been.
func (c *creation) enter(ctx context.Context) error {
	c.Touch(c.tasks...)
	for _, t := range c.tasks {
		c.index(t, &State{})
		t.spread = t.State
		t.spread.Parent = ""
		if err := c.outdatePlans(ctx, &t.State); err != nil {
			return err
		}
	}
	return nil
}
