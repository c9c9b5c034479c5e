package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/runner/internal/checkout"
	"uix.su/teamboard/runner/internal/role"
	"uix.su/teamboard/runner/internal/sandbox"
)

// worker is one configured agent: a member, its connection and its checkouts.
type worker struct {
	config Config
	name   string
	agent  Agent
	role   role.Role
	log    *slog.Logger

	client *client.Client
	socket *client.Socket
	me     atomic.Pointer[api.Member]
	store  *checkout.Store
	lock   *os.File
	// untidy names tasks whose checkouts may have become needless.
	untidy chan string
	// misfires counts the failures in a row to start the agent.
	misfires atomic.Int32

	mu   sync.Mutex
	runs map[string]*run
}

func newWorker(config Config, name string) (*worker, error) {
	w := &worker{config: config, name: name, agent: config.Agents[name], runs: map[string]*run{}, untidy: make(chan string, 1024)}
	w.log = cmp.Or(config.Logger, slog.Default()).With("agent", name)
	var err error
	w.role, err = config.role(cmp.Or(w.agent.Role, DefaultRole))
	return w, err
}

func (w *worker) blame(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("agent %s: %w", w.name, err)
}

// start refuses whatever would fail every run, and tells the tracker what the agent offers.
func (w *worker) start(ctx context.Context) error {
	if w.agent.Sandbox {
		if err := sandbox.Check(ctx); err != nil {
			return err
		}
	}
	if _, err := w.servers(); err != nil {
		return err
	}
	for _, step := range []func(context.Context) error{w.findProgram, w.dial, w.openStore, w.claimStore, w.announce} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return w.store.RemoveScratch(ctx)
}

func (w *worker) close() {
	if w.socket != nil {
		_ = w.socket.Close() // it cannot fail
	}
	if w.lock != nil {
		_ = w.lock.Close() // nothing was written
	}
}

func (w *worker) dial(ctx context.Context) (err error) {
	if err := w.newClient(); err != nil {
		return err
	}
	w.socket, err = w.client.Dial(ctx, client.SocketOptions{
		KeepTrying:   true,
		OnConnect:    func(context.Context, *client.Socket) { w.eachRun((*run).catchUp) },
		OnDisconnect: func(err error) { w.log.Warn("no link to the tracker; trying again", "error", err) },
	})
	if err != nil {
		return err
	}
	return w.identify(ctx, w.socket)
}

func (w *worker) newClient() error {
	token, err := w.config.token(w.agent)
	w.client = client.New(cmp.Or(w.config.URL, DefaultURL), token)
	return err
}

// identify refuses a person's token, with which a model could approve as that person.
func (w *worker) identify(ctx context.Context, caller api.Caller) error {
	me, err := api.MemberMe.Call(ctx, caller, api.Empty{})
	switch {
	case err != nil:
		return err
	case me.Kind != api.KindAgent:
		return fmt.Errorf("the token belongs to %s, who is a %s: add an agent on the board, and use its token", me.Name, me.Kind)
	case !me.Level.AtLeast(api.LevelWorker):
		return errors.New(me.Name + " is only a viewer: make it a worker on the board")
	}
	w.me.Store(&me)
	return nil
}

// announce keeps the capabilities that were set on the board, unless the configuration lists its own.
func (w *worker) announce(ctx context.Context) error {
	me := w.me.Load()
	capabilities := w.agent.Capabilities
	if capabilities == nil {
		capabilities = append([]string{}, slices.Concat(me.Capabilities, w.role.Capabilities)...)
		slices.Sort(capabilities)
	}
	commands := w.config.commandNames()
	updated, err := api.MemberUpdate.Call(ctx, w.socket, api.MemberUpdateInput{Member: me.Name,
		MemberFields: api.MemberFields{Capabilities: api.Set(slices.Compact(slices.Clone(capabilities))), Commands: api.Set(commands)}})
	if err != nil {
		return err
	}
	w.me.Store(&updated)
	if len(commands) > 0 && !updated.Runner {
		w.log.Info("it will run no checks or commands until an owner marks it as a runner", "member", me.Name)
	}
	return nil
}

func (w *worker) eachRun(visit func(*run)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, r := range w.runs {
		visit(r)
	}
}
