package task

import (
	"context"
	"reflect"
	"slices"
	"strings"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
)

// setFields checks and applies the fields that concern no other task. An empty title keeps the old one.
func setFields(tx *call.Tx, t *Task, title string, in api.TaskFields) (err error) {
	if title != "" {
		if t.Title = strings.Join(strings.Fields(title), " "); t.Title == "" {
			return api.Invalid("title", "must not be blank")
		}
	}
	in.Description.Apply(&t.Description)
	in.Acceptance.Apply(&t.Acceptance)
	in.Gated.Apply(&t.Gated)
	t.PlanApproved = t.PlanApproved && t.Gated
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
	if in.NotBefore.Given {
		if t.NotBefore = nil; in.NotBefore.Has() {
			t.NotBefore = new(in.NotBefore.Value.UTC().Truncate(time.Microsecond))
			if year := t.NotBefore.Year(); year < 1970 || year > 9998 {
				return api.Invalid("not_before", "must lie between the years 1970 and 9998")
			}
		}
	}
	if in.Command.Given {
		if t.Command = nil; in.Command.Has() {
			t.Command = &api.Command{Name: in.Command.Value.Name, Args: append([]string{}, in.Command.Value.Args...)}
		}
	}
	if err := setPolicy(t, in.Policy); err != nil {
		return err
	}
	if in.Assignee.Given {
		return setAssignee(tx, t, in.Assignee.Value)
	}
	return nil
}

func setPolicy(t *Task, patch api.Patch[api.PolicyPatch]) (err error) {
	if !patch.Given {
		return nil
	}
	var policy api.PolicyPatch
	if t.Policy != nil && !patch.Null {
		policy = *t.Policy
	}
	if policy = policy.Merged(patch.Value); policy.Checks.Has() {
		policy.Checks.Value, err = call.Names("policy.checks", policy.Checks.Value)
	}
	if t.Policy = &policy; reflect.ValueOf(policy).IsZero() {
		t.Policy = nil
	}
	return err
}

func setAssignee(tx *call.Tx, t *Task, name string) error {
	name = strings.ToLower(name)
	switch member := tx.Roster.Members[name]; {
	case name == "" || name == t.Assignee:
	case member == nil:
		return api.Invalid("assignee", "there is no member %.40q", name)
	case !CanWork(member.Member, t.Project):
		return api.Invalid("assignee", "%s cannot work in project %s; check its level and projects", name, t.Project)
	}
	t.Assignee = name
	return nil
}

// findRelative loads the task that a field names.
func findRelative(ctx context.Context, tx *call.Tx, field, key string) (*Task, error) {
	t, err := Find(ctx, tx, key)
	if api.CodeOf(err) == api.CodeNotFound {
		problem := api.Errorf(api.CodeNotFound, "%s: there is no task or ref %.40q", field, key)
		problem.Field = field
		return nil, problem
	}
	return t, err
}

// setAncestors follows the parents up from t.
func setAncestors(ctx context.Context, tx *call.Tx, t *Task) error {
	ancestors := []string{}
	for key := t.Parent; key != ""; {
		if key == t.Key || slices.Contains(ancestors, key) {
			return api.Errorf(api.CodeConflict, "parent: that makes a cycle, since %s would be its own ancestor", key)
		}
		found, err := LoadAll(ctx, tx, []string{key})
		if err != nil {
			return err
		}
		if found[0].Project != t.Project {
			return api.Invalid("parent", "%s is in another project", key)
		}
		ancestors, key = append(ancestors, key), found[0].Parent
	}
	if len(ancestors) >= api.MaxTaskDepth {
		return api.Invalid("parent", "tasks nest at most %d deep", api.MaxTaskDepth)
	}
	slices.Reverse(ancestors)
	t.Ancestors = ancestors
	return nil
}
