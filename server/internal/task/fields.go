package task

import (
	"context"
	"slices"
	"strings"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/roster"
)

// setFields checks and applies the fields that concern no other task, which the policy does. An empty title keeps the old one.
func setFields(tx *call.Tx, t *Task, title string, in api.TaskFields) (err error) {
	if title != "" {
		if t.Title = strings.Join(strings.Fields(title), " "); t.Title == "" {
			return words.Invalid("title", "input.blank")
		}
	}
	in.Description.Apply(&t.Description)
	in.Acceptance.Apply(&t.Acceptance)
	in.Gated.Apply(&t.Gated)
	t.PlanApproved = t.PlanApproved && t.Gated
	in.Feature.Apply(&t.Feature)
	if in.Priority.Given {
		t.Priority = in.Priority.Or(api.DefaultPriority)
	}
	if in.Labels.Given {
		if t.Labels, err = call.Names("labels", in.Labels.Value); err != nil {
			return err
		}
	}
	if in.Capabilities.Given {
		if t.Capabilities, err = call.Names("capabilities", api.FoldCapabilities(in.Capabilities.Value)); err != nil {
			return err
		}
	}
	if in.Profile.Given {
		if t.Profile = strings.ToLower(strings.TrimSpace(in.Profile.Value)); t.Profile != "" && !api.ValidProfile(t.Profile) {
			return words.Invalid("profile", "input.profile")
		}
	}
	if in.NotBefore.Given {
		if t.NotBefore = nil; in.NotBefore.Has() {
			t.NotBefore = new(in.NotBefore.Value.UTC().Truncate(time.Microsecond))
			if year := t.NotBefore.Year(); year < 1970 || year > 9998 {
				return words.Invalid("not_before", "task.year")
			}
		}
	}
	if in.Command.Given {
		if t.Command = nil; in.Command.Has() {
			t.Command = &api.Command{Name: in.Command.Value.Name, Args: append([]string{}, in.Command.Value.Args...)}
		}
	}
	if t.Feature && t.Command != nil {
		return words.Invalid("feature", "task.command_feature")
	}
	if in.Assignee.Given {
		return setAssignee(tx, t, in.Assignee.Value)
	}
	return nil
}

func setAssignee(tx *call.Tx, t *Task, name string) error {
	name = strings.ToLower(name)
	switch member := tx.Roster.Members[name]; {
	case name == "" || name == t.Assignee:
	case member == nil || !roster.Knows(tx.Actor.Member, member.Member):
		return words.Invalid("assignee", "member.not_found", "member", name)
	case !roster.CanWork(member.Member, t.Project):
		return words.Invalid("assignee", "task.assignee_unfit", "member", name, "project", t.Project)
	}
	t.Assignee = name
	return nil
}

// preload loads, in one query, the tasks that fields are about to name.
func (s *Set) preload(ctx context.Context, names []string) error {
	keys := make([]string, len(names))
	for i, name := range names {
		keys[i] = normal(name)
	}
	_, err := s.Load(ctx, keys)
	return err
}

// relative loads the task that a field names.
func (s *Set) relative(ctx context.Context, field, name string) (*Task, error) {
	found, err := s.Load(ctx, []string{normal(name)})
	if err != nil {
		return nil, err
	}
	if len(found) == 0 || !s.Tx.Actor.Sees(found[0].Project) {
		return nil, words.New("task.no_relative", "task", call.Clip(name, 40)).Refusal(api.CodeNotFound, field)
	}
	return found[0], nil
}

// setAncestors follows the parents up from t, all of which are in the set.
func (s *Set) setAncestors(t *Task) error {
	var ancestors []string
	for key := t.Parent; key != ""; key = s.byKey[key].Parent {
		switch {
		case key == t.Key || slices.Contains(ancestors, key):
			return words.New("task.own_ancestor", "task", nameOf(key)).Refusal(api.CodeConflict, "parent")
		case s.byKey[key].Project != t.Project:
			return words.Invalid("parent", "task.parent_elsewhere", "task", key)
		case len(ancestors) > api.MaxTaskDepth:
			return errTooDeep
		}
		ancestors = append(ancestors, key)
	}
	if len(ancestors) >= api.MaxTaskDepth {
		return errTooDeep
	}
	slices.Reverse(ancestors)
	t.Ancestors = ancestors
	return nil
}

var errTooDeep = words.Invalid("parent", "task.too_deep", "limit", api.MaxTaskDepth)
