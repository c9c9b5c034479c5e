package prompt

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"uix.su/teamboard/api"
)

const (
	maxTeammates = 40
	maxSiblings  = 30
)

// Teammates returns the other members of the project. In a large team, agents and those who decide come first.
func (b Brief) Teammates() []api.Member {
	team := slices.DeleteFunc(slices.Clone(b.Team), func(m api.Member) bool { return !m.Level.AtLeast(api.LevelWorker) })
	rank := func(m api.Member) int {
		if m.Kind == api.KindAgent || m.Level.AtLeast(api.LevelManager) {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(team, func(a, b api.Member) int { return cmp.Compare(rank(a), rank(b)) })
	return team[:min(len(team), maxTeammates)]
}

// duty words a member's role from what the tracker knows: its level, the runs that it asks for, and what it offers.
func duty(m api.Member) string {
	var does []string
	add := func(applies bool, text string) {
		if applies {
			does = append(does, text)
		}
	}
	takes := func(kind api.RunKind) bool { return slices.Contains(m.Takes, kind) }
	// A runner that offers commands asks for work whatever its role, and one with no model never replies.
	onlyCommands := m.Runner && len(m.Commands) > 0 && (takes(api.RunReview) || !takes(api.RunReply))
	add(m.Level == api.LevelOwner, "owns the board")
	add(m.Level == api.LevelManager, "plans and assigns work")
	add(m.Kind == api.KindHuman && m.Level == api.LevelWorker, "works on the project")
	add(takes(api.RunWork) && !onlyCommands, "does tasks")
	add(takes(api.RunReview), "reviews")
	add(takes(api.RunCheck) && m.Runner, "runs checks")
	add(len(m.Capabilities) > 0, "capabilities: "+strings.Join(m.Capabilities, ", "))
	add(len(m.Profiles) > 0, "profiles: "+strings.Join(m.Profiles, ", "))
	add(m.Paused, "is paused")
	add(m.Kind == api.KindAgent && !m.Online, "is offline")
	return cmp.Or(strings.Join(does, "; "), "has taken no work yet")
}

// Siblings has a line for each other subtask of the task's parent, the open ones first. A resumed session gets those that have changed.
func (b Brief) Siblings() (lines []string) {
	if len(b.Ancestors) == 0 {
		return nil
	}
	var open, closed []string
	for _, task := range b.Ancestors[0].Children {
		if task.Key == b.Task.Key || task.UpdatedAt.Before(b.Since) {
			continue
		}
		state := string(task.Status)
		if task.Holder != "" {
			state += ", by " + task.Holder
		}
		if slices.Contains(task.DependsOn, b.Task.Key) {
			state += ", waits for this task"
		}
		if entry := fmt.Sprintf("%s (%s): %s", task.Key, state, task.Title); task.Status.Closed() {
			closed = append(closed, entry)
		} else {
			open = append(open, entry)
		}
	}
	if lines = append(open, closed...); len(lines) > maxSiblings {
		lines = append(lines[:maxSiblings], fmt.Sprintf("and more, which `task_list` shows with `parent: %q`", b.Task.Parent))
	}
	return lines
}
