package runner

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/runner/internal/agent"
	"uix.su/teamboard/runner/internal/checkout"
	"uix.su/teamboard/runner/internal/prompt"
	"uix.su/teamboard/runner/internal/tools"
)

// startTimeout bounds an agent's start, the first of which may download parts of it.
const startTimeout = 3 * time.Minute

var docs = []string{"AGENTS.md", "CLAUDE.md", "README.md", "CONTRIBUTING.md", "docs", "doc"}

func (r *run) brief(ctx context.Context) (*prompt.Brief, error) {
	brief := &prompt.Brief{Member: *r.w.me.Load(), Role: r.w.role.Prompt, Run: r.Run}
	if err := brief.Gather(ctx, r.w.socket); err != nil {
		return nil, fmt.Errorf("read from the tracker: %w", err)
	}
	return brief, nil
}

// conversation is one agent process, with the tools that it calls.
type conversation struct {
	*run
	session  *agent.Session
	endpoint *tools.Endpoint
	// heard is set once the agent has shown that it read a prompt.
	heard atomic.Bool
	// spent is the time that counts against the run's time-out.
	spent time.Duration
}

// converse starts the agent in the run's directory, prompts it until the run is over, and ends all its processes.
func (r *run) converse(ctx context.Context, brief *prompt.Brief) (err error) {
	ctx, stop := context.WithCancel(ctx)
	var listener sync.WaitGroup
	defer listener.Wait()
	defer stop()

	c := &conversation{run: r}
	c.endpoint, err = tools.Serve(ctx, tools.Options{Caller: r.w.socket, Level: brief.Member.Level, Run: r.Run,
		Hooks: r, Mask: r.mask, Token: r.token, ReplyTo: r.replyTo()})
	if err != nil {
		return err
	}
	defer c.endpoint.Close()
	if err := c.start(ctx); err != nil {
		r.w.misfires.Add(1)
		return fmt.Errorf("start the agent: %w", err)
	}
	r.w.misfires.Store(0)
	defer func() { c.close(err != nil && ctx.Err() == nil && agent.Cause(err) == "") }()

	if c.session.Resumed() {
		brief.Since = r.checkout.Record().Session.Since
	}
	brief.Messages = append(r.messages, r.takeUnread(ctx, true)...)
	listener.Go(func() { r.listen(ctx) })
	pictures, err := r.placeAttachments(ctx, brief)
	if err != nil {
		return err
	}
	if r.Git != nil && !brief.Resumed() {
		if brief.Docs, err = r.dir.Existing(ctx, docs...); err != nil {
			return err
		}
	}
	text, err := brief.Text()
	if err != nil {
		return err
	}
	return c.turns(ctx, text, pictures)
}

func (c *conversation) start(ctx context.Context) error {
	servers, err := c.w.servers()
	if err != nil {
		return err
	}
	config := c.w.launch(c.dir.Path, c.Kind != api.RunReply)
	config.Servers = append(servers, agent.Server{Name: tools.ServerName, URL: c.endpoint.URL, Headers: bearer(c.token)})
	config.OnUsage, config.Permit = c.transcript.SetUsage, c.permit
	var session atomic.Pointer[agent.Session]
	config.OnEntry = func(entry api.Entry) {
		c.transcript.Add(entry)
		// From here on the session knows its task, and is worth resuming even if the runner is killed.
		if s := session.Load(); s != nil && entry.Kind != api.EntryNote && !c.heard.Swap(true) {
			c.bookmark(s)
		}
	}
	if c.checkout != nil {
		earlier := c.checkout.Record().Session
		config.Resume = agent.Bookmark{Session: earlier.ID, Cost: earlier.Cost}
	}
	ctx, cancel := context.WithTimeoutCause(ctx, startTimeout, fmt.Errorf("it did not answer within %s", startTimeout))
	defer cancel()
	c.session, err = agent.Start(ctx, config)
	session.Store(c.session)
	return err
}

func (c *conversation) close(failed bool) {
	c.session.Close()
	switch {
	case c.heard.Load() || c.endpoint.Wrote():
		c.bookmark(c.session)
	case failed:
		// A session that fails before it says a word, as an overfull one does, would fail every time.
		c.remember(func(record *checkout.Record) { record.Session = checkout.Session{} })
	}
}

func (c *conversation) bookmark(session *agent.Session) {
	mark := session.Bookmark()
	c.remember(func(record *checkout.Record) {
		record.Session = checkout.Session{ID: mark.Session, Cost: mark.Cost, Since: c.StartedAt}
	})
}
