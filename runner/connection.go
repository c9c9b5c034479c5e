package runner

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/runner/internal/checkout"
	"uix.su/teamboard/runner/internal/host"
	"uix.su/teamboard/runner/internal/member"
	"uix.su/teamboard/runner/internal/run"
	"uix.su/teamboard/runner/internal/service"
)

// connection is what a member holds while it works: its link to the tracker, and the lock on its checkouts.
type connection struct {
	http   *client.Client
	socket *client.Socket
	live   *run.Live
	self   *member.Self
	store  *checkout.Store
	unlock func()
	// leave withdraws the sign by which the installer knows that the member has connected.
	leave func()

	anchors anchors
	// view is the latest, for the parts that outlast a reload.
	view atomic.Pointer[agentView]
	// unfit carries a run's finding that the program can no longer be made to ask.
	unfit chan error
}

// connect refuses whatever would fail every run, and tells the tracker what the agent offers.
func connect(ctx context.Context, p agentView, problems []api.RunnerProblem) (_ *connection, err error) {
	if err := checkHost(ctx, p); err != nil {
		return nil, err
	}
	c := &connection{live: &run.Live{}, unfit: make(chan error, 1)}
	defer func() {
		if err != nil {
			c.close()
		}
	}()
	c.view.Store(&p)
	if c.anchors, err = p.anchors(); err != nil {
		return nil, err
	}
	c.http = client.New(c.anchors.url, c.anchors.token)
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
	// A sandbox must hide the credentials that a reload adds, from git as well.
	c.store.Exec = func(ctx context.Context, command checkout.Command) error {
		return c.view.Load().host().GitExec()(ctx, command)
	}
	if c.unlock, err = host.LockStore(c.store); err != nil {
		return nil, err
	}
	if program := p.program(); program != nil {
		if err := program.CheckAsking(ctx, c.store); err != nil {
			return nil, err
		}
	}
	offer := p.offer()
	offer.Problems = api.Set(slices.DeleteFunc(problems, func(problem api.RunnerProblem) bool { return problem.Agent == p.name }))
	if me, err = member.Announce(ctx, c.socket, me, offer); err != nil {
		return nil, err
	}
	if len(offer.Commands) > 0 && !me.Runner {
		p.log.Info("it will run no checks or commands until an owner ticks “May run checks and commands” on its page", "member", me.Name)
	}
	c.self = member.NewSelf(me)
	if err := c.store.RemoveScratch(ctx); err != nil {
		return nil, err
	}
	// Only the installer reads it, so a disk that cannot hold it must not stop the agent.
	c.leave, _ = service.Hold(p.config.connectedFile(me.Name))
	return c, nil
}

// checkHost comes before the dial, which waits for a tracker that is away.
func checkHost(ctx context.Context, p agentView) error {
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

func (c *connection) suspend(why error) {
	select {
	case c.unfit <- why:
	default: // another run has said so
	}
}

func (c *connection) close() {
	if c.socket != nil {
		_ = c.socket.Close() // it cannot fail
	}
	if c.leave != nil {
		c.leave()
	}
	if c.unlock != nil {
		c.unlock()
	}
}

// anchors are the settings that a connection and its live runs stand on. Any other can change under them.
type anchors struct {
	url, token, gitToken, workDir string
	sandbox                       bool
	ssh                           SSH
}

func (p agentView) anchors() (a anchors, err error) {
	a = anchors{url: cmp.Or(p.config.URL, DefaultURL), workDir: p.config.workDir(), sandbox: p.agent.Sandbox, ssh: *cmp.Or(p.agent.SSH, &SSH{})}
	if a.token, err = p.config.token(p.agent); err == nil {
		a.gitToken, err = p.host().GitToken()
	}
	return a, err
}
