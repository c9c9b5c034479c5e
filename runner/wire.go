package runner

import (
	"time"

	"uix.su/teamboard/runner/internal/conversation"
	"uix.su/teamboard/runner/internal/executor"
	"uix.su/teamboard/runner/internal/kind/check"
	"uix.su/teamboard/runner/internal/kind/command"
	"uix.su/teamboard/runner/internal/kind/reply"
	"uix.su/teamboard/runner/internal/kind/review"
	"uix.su/teamboard/runner/internal/kind/work"
	"uix.su/teamboard/runner/internal/loop"
	"uix.su/teamboard/runner/internal/run"
	"uix.su/teamboard/runner/internal/sweep"
	"uix.su/teamboard/runner/internal/wait"
	"uix.su/teamboard/runner/internal/workspace"
)

// assemble builds one member's work loop, which lasts as long as its connection.
func assemble(p agentView, c *connection, sleep wait.Sleeper) loop.Loop {
	keepIdle := func() time.Duration { return c.view.Load().config.KeepIdle.or(defaultKeepIdle) }
	janitor := sweep.NewJanitor(c.socket, c.store, keepIdle, p.log)
	return loop.Loop{
		Socket: c.socket, Self: c.self, Duties: loop.NewDuties(duty(p, c, janitor, sleep)), Janitor: janitor, Log: p.log,
		Follower:    loop.NewFollower(c.live, c.self, janitor),
		Whereabouts: []any{"member", c.store.Member, "tracker", c.http.URL(), "work_dir", c.store.Root},
	}
}

// duty builds what a reload replaces, from the bottom up. Each part knows only parts above it on this page.
func duty(p agentView, c *connection, janitor *sweep.Janitor, sleep wait.Sleeper) loop.Duty {
	tracker := c.socket
	starts := wait.NewBackoff(sleep)
	workspaces := workspace.NewOpener(c.store, p.host(), p.config.repoURL, c.http, tracker, sleep)
	commands := executor.New(p.host(), p.commands)

	kinds := loop.Kinds{Check: check.New(tracker, workspaces, commands), Command: command.New(tracker, workspaces, commands)}
	if p.agent.hasModel() {
		model := conversation.NewModel(tracker, c.self, p.conversation(), starts)
		kinds.Review = review.New(workspaces, commands, model)
		kinds.Reply = reply.New(tracker, workspaces, model)
		kinds.Work = map[string]run.Kind{}
		for _, profile := range append(p.profileNames(), "") {
			model := conversation.NewModel(tracker, c.self, p.under(profile).conversation(), starts)
			kinds.Work[profile] = work.New(tracker, workspaces, commands, model, janitor, p.config.SaveInterval.or(defaultSaveInterval))
		}
	}
	return loop.Duty{Wants: p.wants(), Slots: max(p.agent.Slots, 1), Starts: starts, Kinds: kinds,
		Keeper: run.NewKeeper(tracker, c.live, run.Settings{Secrets: p.secrets, RepoURL: p.config.repoURL, Agent: p.describe, Suspend: c.suspend}, p.log)}
}
