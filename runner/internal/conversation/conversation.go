// Package conversation gives a run to a model. It starts the agent in the run's
// workspace with the tracker's tools, and prompts it until the run is over.
package conversation

import (
	"context"
	"slices"
	"sync"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/runner/internal/access"
	"uix.su/teamboard/runner/internal/agent"
	"uix.su/teamboard/runner/internal/host"
	"uix.su/teamboard/runner/internal/inbox"
	"uix.su/teamboard/runner/internal/member"
	"uix.su/teamboard/runner/internal/permission"
	"uix.su/teamboard/runner/internal/prompt"
	"uix.su/teamboard/runner/internal/run"
	"uix.su/teamboard/runner/internal/tools"
	"uix.su/teamboard/runner/internal/wait"
	"uix.su/teamboard/runner/internal/workspace"
)

// maxRenewals bounds the new sessions of one run, since a model may fill each in the same way.
const maxRenewals = 2

const afterRenewal = "You take over from a session whose context filled up. What it did is still in the working directory and the " +
	"tracker: look at that first, and do not repeat it. Read large files and long output in parts."

var docs = []string{"AGENTS.md", "CLAUDE.md", "README.md", "CONTRIBUTING.md", "docs", "doc"}

// Settings is what an agent's configuration and role say about its conversations.
type Settings struct {
	Program    *host.Program
	RolePrompt string
	// Policy lacks the directories, which are each run's own.
	Policy access.Policy

	Timeout, StallTimeout, PermissionTimeout time.Duration
}

// Terms is what differs between the kinds of run.
type Terms struct {
	// Goal completes "the agent ended its turn without".
	Goal words.Phrase
	// ReadOnly lets the agent change nothing, and ask nobody for more.
	ReadOnly bool
	// Work is set where the agent's changes are kept.
	Work tools.Work
	// AfterTurn, if set, gets the final text of each turn that was not cancelled, and reports whether the goal is met.
	AfterTurn func(ctx context.Context, endpoint *tools.Endpoint, text string) (done bool, err error)
}

// Model holds the conversations of one member, each with an agent process of its own.
type Model struct {
	tracker  api.Caller
	self     *member.Self
	settings Settings
	starts   *wait.Backoff
}

// NewModel returns a Model that tells starts whether each agent process could be started.
func NewModel(tracker api.Caller, self *member.Self, settings Settings, starts *wait.Backoff) *Model {
	return &Model{tracker: tracker, self: self, settings: settings, starts: starts}
}

// Brief reads from the tracker what the first prompt is made of. A kind of run may add to it before Converse.
func (m *Model) Brief(ctx context.Context, r *run.Run) (*prompt.Brief, error) {
	brief := &prompt.Brief{Member: m.self.Get(), Role: m.settings.RolePrompt, Run: r.Run, Timeout: m.settings.Timeout}
	if err := brief.Gather(ctx, m.tracker); err != nil {
		return nil, words.Error("runner.read", "cause", err)
	}
	for _, fault := range brief.Library.Faults {
		r.Transcript.Note(fault)
	}
	return brief, nil
}

// Converse starts the agent, prompts it until the run is over, and ends all its processes.
func (m *Model) Converse(ctx context.Context, w *workspace.Workspace, brief *prompt.Brief, terms Terms) (err error) {
	ctx, stop := context.WithCancel(ctx)
	var listener sync.WaitGroup
	defer listener.Wait()
	defer stop()

	r := w.Run
	messages := inbox.New(m.tracker, r)
	gate := permission.NewGate(m.tracker, r, m.policy(w, terms), m.settings.PermissionTimeout)
	endpoint, err := tools.Serve(ctx, tools.Options{Caller: m.tracker, Level: brief.Member.Level, Run: r.Run,
		Files: w, Inbox: messages, Lease: r.Lease, Work: terms.Work, Mask: r.Mask, Token: r.ToolToken, ReplyTo: r.ReplyTo(),
		Question: prompt.Question(r.Messages), Adviser: brief.Adviser()})
	if err != nil {
		return err
	}
	defer endpoint.Close()

	session, err := startSession(ctx, m.settings.Program, w, endpoint, gate, !terms.ReadOnly)
	if err != nil {
		m.starts.Failed()
		if agent.CannotAsk(err) {
			return err // the board shows it as the reason why the agent is stopped
		}
		return words.Error("runner.start_agent", "cause", err)
	}
	m.starts.Succeeded()
	defer func() {
		session.close(endpoint.Wrote(), err != nil && ctx.Err() == nil && agent.Cause(err) == "", agent.Full(err))
	}()

	whole := *brief

	if session.agent.Resumed() {
		brief.Since = w.Record().Session.Since
	}
	brief.Messages = prompt.Current(append(r.Messages, messages.TakeAll(ctx)...))
	listener.Go(func() { messages.Listen(ctx) })
	text, pictures, err := firstPrompt(ctx, w, brief)
	if err != nil {
		return err
	}
	t := &turns{run: r, terms: terms, agent: session.agent, endpoint: endpoint, inbox: messages, gate: gate,
		watchdog: watchdog{timeout: m.settings.Timeout, stallTimeout: m.settings.StallTimeout}}
	err = t.play(ctx, text, pictures)
	for renewals := 0; agent.Full(err) && renewals < maxRenewals && session.outgrown(); renewals++ {
		r.Transcript.Note("The context is full, so a new session takes over. The agent said: " + r.Reason(err.Error()))
		if err := session.renew(ctx); err != nil {
			return err
		}
		whole.Messages = prompt.Current(slices.Concat(r.Messages, messages.History(ctx)))
		if text, pictures, err = m.promptAnew(ctx, w, whole); err != nil {
			return err
		}
		err = t.play(ctx, text, pictures)
	}
	return err
}

// promptAnew words the whole history for a session that takes over in the middle of a run.
func (m *Model) promptAnew(ctx context.Context, w *workspace.Workspace, brief prompt.Brief) (string, []agent.Picture, error) {
	now, err := m.Brief(ctx, w.Run)
	if err != nil {
		return "", nil, err
	}
	brief.Task, brief.Children, brief.Asks, brief.Thread, brief.Notes = now.Task, now.Children, now.Asks, now.Thread, now.Notes
	brief.Remarks = append(slices.Clip(brief.Remarks), afterRenewal)
	return firstPrompt(ctx, w, &brief)
}

func (m *Model) policy(w *workspace.Workspace, terms Terms) access.Policy {
	policy := m.settings.Policy
	policy.Dir, policy.Temp, policy.Siblings = w.Dir.Path, w.Space.Temp.Path, w.Space.Siblings.Path
	if terms.ReadOnly {
		policy.Mode, policy.Max, policy.ReadGit = access.ReadOnly, access.ReadOnly, &access.Shell{}
	}
	return policy
}

// firstPrompt completes the brief with what lies in the workspace, and words it.
func firstPrompt(ctx context.Context, w *workspace.Workspace, brief *prompt.Brief) (string, []agent.Picture, error) {
	pictures, err := w.PlaceAttachments(ctx, brief)
	if err != nil {
		return "", nil, err
	}
	if w.Run.Git != nil && !brief.Resumed() {
		if brief.Docs, err = w.Dir.Existing(ctx, docs...); err != nil {
			return "", nil, err
		}
	}
	brief.Remarks = slices.Concat(brief.Remarks, w.Remarks, w.Dir.Gaps)
	text, err := brief.Text()
	return text, pictures, err
}
