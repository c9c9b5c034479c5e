package prompt

import (
	"cmp"
	"context"
	"slices"

	"uix.su/teamboard/api"
)

const (
	maxRelatives = 20
	maxThread    = 30
)

// Gather reads the run's surroundings from the tracker.
func (b *Brief) Gather(ctx context.Context, c api.Caller) error {
	for _, step := range []func(context.Context, api.Caller) error{b.project, b.library, b.task, b.runs, b.conversation, b.change} {
		if err := step(ctx, c); err != nil {
			return err
		}
	}
	return nil
}

func (b *Brief) project(ctx context.Context, c api.Caller) error {
	if b.Run.Project == "" {
		projects, err := api.ProjectList.Call(ctx, c, api.ProjectListInput{})
		b.Projects = projects.Items
		return err
	}
	in := api.ProjectInput{Project: b.Run.Project}
	project, err := api.ProjectGet.Call(ctx, c, in)
	if err != nil {
		return err
	}
	notes, err := api.FileNotes.Call(ctx, c, in)
	b.Project, b.Notes = &project, notes.Items
	return optional(err)
}

func (b *Brief) task(ctx context.Context, c api.Caller) error {
	if b.Run.Task == "" {
		return nil
	}
	task, err := api.TaskGet.Call(ctx, c, api.TaskInput{Task: b.Run.Task})
	if err != nil {
		return err
	}
	b.Task = &task
	// A task waits for its ancestors' dependencies too, so their results are its input.
	needs := slices.Clone(task.DependsOn)
	for key := task.Parent; key != "" && len(b.Ancestors) < api.MaxTaskDepth; {
		parent, err := api.TaskGet.Call(ctx, c, api.TaskInput{Task: key})
		if err != nil {
			return err
		}
		b.Ancestors, needs, key = append(b.Ancestors, parent), append(needs, parent.DependsOn...), parent.Parent
	}
	if b.Dependencies, err = details(ctx, c, needs); err != nil {
		return err
	}
	var children []string
	for _, child := range slices.Backward(task.Children) {
		children = append(children, child.Key)
	}
	if b.Children, err = details(ctx, c, children); err != nil {
		return err
	}
	slices.Reverse(b.Children)
	asks, err := api.AskList.Call(ctx, c, api.AskListInput{Task: task.Key, State: api.AskAnswered})
	for _, ask := range slices.Backward(asks.Items) {
		if ask.Kind == api.AskQuestion {
			b.Asks = append(b.Asks, ask)
		}
	}
	return optional(err)
}

func (b *Brief) runs(ctx context.Context, c api.Caller) error {
	if b.Task == nil {
		return nil
	}
	runs, err := api.RunList.Call(ctx, c, api.RunListInput{Task: b.Task.Key, State: api.RunEnded})
	b.Earlier = runs.Items
	return err
}

func details(ctx context.Context, c api.Caller, keys []string) ([]api.TaskDetail, error) {
	var tasks []api.TaskDetail
	for i, key := range keys[:min(len(keys), maxRelatives)] {
		if slices.Index(keys, key) < i {
			continue
		}
		task, err := api.TaskGet.Call(ctx, c, api.TaskInput{Task: key})
		if optional(err) != nil {
			return nil, err
		} else if err == nil {
			tasks = append(tasks, task)
		}
	}
	return tasks, nil
}

func (b *Brief) conversation(ctx context.Context, c api.Caller) (err error) {
	here := func(m api.Event) bool { return m.Project == b.Run.Project && m.Task == b.Run.Task }
	if b.Thread, err = messages(ctx, c, api.EventListInput{Project: b.Run.Project, Task: b.Run.Task}, maxThread, here); err != nil {
		return err
	}
	team, err := api.MemberList.Call(ctx, c, api.MemberListInput{Page: api.Page{Limit: api.MaxLimit}})
	b.Team = slices.DeleteFunc(team.Items, func(m api.Member) bool {
		elsewhere := b.Run.Project != "" && m.Projects != nil && !slices.Contains(m.Projects, b.Run.Project)
		return m.Disabled || m.Kind == api.KindBridge || m.Name == b.Member.Name || elsewhere
	})
	if err != nil || b.Run.Task == "" {
		return err
	}
	return b.related(ctx, c)
}

// messages returns the latest that pass keep, oldest first and as last edited.
func messages(ctx context.Context, c api.Caller, in api.EventListInput, limit int, keep func(api.Event) bool) ([]api.Event, error) {
	in.Types, in.Limit = []api.EventType{api.EventMessage, api.EventMessageEdited}, api.MaxLimit
	list, err := api.EventList.Call(ctx, c, in)
	var kept []api.Event
	for _, event := range slices.Backward(list.Items) {
		if event.Type == api.EventMessage && keep(event) {
			kept = append(kept, event)
		} else if i := slices.IndexFunc(kept, func(m api.Event) bool { return m.Seq == event.Data.Edits }); i >= 0 {
			kept[i].Data.Text = event.Data.Text
		}
	}
	return kept[max(len(kept)-limit, 0):], err
}

func (b *Brief) change(ctx context.Context, c api.Caller) error {
	if b.Run.Kind != api.RunReview || b.Task.MR == nil && len(b.Task.Submitted) == 0 {
		return nil
	}
	diff, err := api.MRDiff.Call(ctx, c, api.MRDiffInput{Task: b.Run.Task})
	if err != nil {
		return optional(err)
	}
	b.Diff = &diff
	if verdict := b.LastVerdict(); verdict != nil {
		// Where the earlier revision can no longer be read, the whole change is shown.
		if rework, err := api.MRDiff.Call(ctx, c, api.MRDiffInput{Task: b.Run.Task, Since: verdict.Revision}); err == nil {
			b.Rework = &rework
		}
	}
	return nil
}

// optional lets a run go on without something that the member cannot see.
func optional(err error) error {
	if api.CodeOf(err) == api.CodeNotFound {
		return nil
	}
	return err
}

// Unseen drops from a conversation what is shown elsewhere in the prompt, or what a resumed session has read.
func (b Brief) Unseen(conversation []api.Event) []api.Event {
	return slices.DeleteFunc(slices.Clone(conversation), func(m api.Event) bool {
		return cmp.Or(m.Data.EditedAt, &m.At).Before(b.Since) ||
			slices.ContainsFunc(b.Messages, func(waiting api.Event) bool { return waiting.Seq == m.Seq || waiting.Data.Edits == m.Seq })
	})
}

// Current drops the messages and corrections that a later correction replaces, which takes over their files.
func Current(messages []api.Event) (current []api.Event) {
	for _, m := range messages {
		replaced := slices.IndexFunc(current, func(earlier api.Event) bool { return cmp.Or(earlier.Data.Edits, earlier.Seq) == m.Data.Edits })
		if replaced >= 0 {
			m.Data.Attachments = current[replaced].Data.Attachments
			current = slices.Delete(current, replaced, replaced+1)
		}
		current = append(current, m)
	}
	return current
}
