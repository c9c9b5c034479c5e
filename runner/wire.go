package runner

import (
	"context"

	"uix.su/teamboard/api/client"
	"uix.su/teamboard/runner/internal/checkout"
	"uix.su/teamboard/runner/internal/conversation"
	"uix.su/teamboard/runner/internal/executor"
	"uix.su/teamboard/runner/internal/host"
	"uix.su/teamboard/runner/internal/kind/check"
	"uix.su/teamboard/runner/internal/kind/command"
	"uix.su/teamboard/runner/internal/kind/reply"
	"uix.su/teamboard/runner/internal/kind/review"
	"uix.su/teamboard/runner/internal/kind/work"
	"uix.su/teamboard/runner/internal/loop"
	"uix.su/teamboard/runner/internal/member"
	"uix.su/teamboard/runner/internal/run"
	"uix.su/teamboard/runner/internal/sweep"
	"uix.su/teamboard/runner/internal/wait"
	"uix.su/teamboard/runner/internal/workspace"
)

// assemble builds one member's work loop from the bottom up. Each part knows only parts above it on this page.
func assemble(p profile, c *connection, sleep wait.Sleeper) loop.Loop {
	tracker := c.socket
	starts := wait.NewBackoff(sleep)
	janitor := sweep.NewJanitor(tracker, c.store, p.config.KeepIdle.or(defaultKeepIdle), p.log)
	workspaces := workspace.NewOpener(c.store, p.host(), p.config.repoURL, c.http, tracker, sleep)
	commands := executor.New(p.host(), p.commands)

	kinds := loop.Kinds{Check: check.New(tracker, workspaces, commands), Command: command.New(tracker, workspaces, commands)}
	queues := []loop.Queue{loop.Tasks(tracker, c.self, p.wants(), max(p.agent.Slots, 1), starts)}
	if p.agent.hasModel() {
		model := conversation.NewModel(tracker, c.self, p.conversation(), starts)
		kinds.Work = work.New(tracker, workspaces, commands, model, janitor, p.config.SaveInterval.or(defaultSaveInterval))
		kinds.Review = review.New(workspaces, commands, model)
		kinds.Reply = reply.New(tracker, workspaces, model)
		queues = append(queues, loop.Replies(tracker))
	}
	return loop.Loop{
		Socket: c.socket, Queues: queues, Kinds: kinds, Janitor: janitor, Log: p.log,
		Keeper:      run.NewKeeper(tracker, c.live, run.Settings{Secrets: p.config.secrets, RepoURL: p.config.repoURL}, p.log),
		Follower:    loop.NewFollower(c.live, c.self, janitor),
		Whereabouts: []any{"member", c.store.Member, "tracker", c.http.URL(), "work_dir", c.store.Root},
	}
}

// connection is what a member holds while it works: its link to the tracker, and the lock on its checkouts.
type connection struct {
	http   *client.Client
	socket *client.Socket
	live   *run.Live
	self   *member.Self
	store  *checkout.Store
	unlock func()
}

// connect refuses whatever would fail every run, and tells the tracker what the agent offers.
func connect(ctx context.Context, p profile) (_ *connection, err error) {
	if err := checkHost(ctx, p); err != nil {
		return nil, err
	}
	c := &connection{live: &run.Live{}}
	defer func() {
		if err != nil {
			c.close()
		}
	}()
	if c.http, err = p.newClient(); err != nil {
		return nil, err
	}
	c.socket, err = c.http.Dial(ctx, client.SocketOptions{
		KeepTrying:   true,
		OnConnect:    func(context.Context, *client.Socket) { c.live.CatchUp() },
		OnDisconnect: func(err error) { p.log.Warn("no link to the tracker; trying again", "error", err) },
	})
	if err != nil {
		return nil, err
	}
	me, err := member.Identify(ctx, c.socket)
	if err != nil {
		return nil, err
	}
	if c.store, err = p.host().OpenStore(ctx, me.Name); err != nil {
		return nil, err
	}
	if c.unlock, err = host.LockStore(c.store); err != nil {
		return nil, err
	}
	offer := member.Offer{Capabilities: p.agent.Capabilities, RoleCapabilities: p.role.Capabilities, Commands: p.config.commandNames()}
	if me, err = member.Announce(ctx, c.socket, me, offer); err != nil {
		return nil, err
	}
	if len(offer.Commands) > 0 && !me.Runner {
		p.log.Info("it will run no checks or commands until an owner marks it as a runner", "member", me.Name)
	}
	c.self = member.NewSelf(me)
	return c, c.store.RemoveScratch(ctx)
}

// checkHost comes before the dial, which waits for a tracker that is away.
func checkHost(ctx context.Context, p profile) error {
	if err := p.host().CheckSandbox(ctx); err != nil {
		return err
	}
	if _, err := p.servers(); err != nil {
		return err
	}
	if program := p.program(); program != nil {
		return program.Find()
	}
	return nil
}

func (c *connection) close() {
	if c.socket != nil {
		_ = c.socket.Close() // it cannot fail
	}
	if c.unlock != nil {
		c.unlock()
	}
}
