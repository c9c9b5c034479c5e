package merge

import (
	"context"
	"errors"
	"slices"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/forge"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/merge/mr"
	"uix.su/teamboard/server/internal/roster"
)

const passTimeout = 15 * time.Minute

// pass is one look at a project's repository, under that repository's lock.
type pass struct {
	*Queue
	wanted map[string]bool
	// next is the task for which another pass should follow, after pause.
	next  string
	pause time.Duration

	project string
	roster  *roster.Roster
	repo    api.Repo
	// id is the same for every project that has the repository.
	id       string
	remote   forge.Repository
	hosted   forge.Hosted // nil for a plain remote
	tips     map[string]string
	watchdog *watchdog
}

func (p *pass) run(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, passTimeout)
	defer cancel()
	var project *roster.Project
	err := p.pipeline.SystemRead(ctx, func(tx *call.Tx) error {
		project = tx.Roster.Projects[p.project]
		return nil
	})
	if err != nil || project == nil || project.Archived {
		return err
	}
	repo := project.Repo
	if repo == nil {
		return mr.SettleProject(ctx, p.pipeline.DB, p.project)
	}
	p.repo = *repo
	var unreachable error
	p.id = repo.URL
	if p.remote, unreachable = p.forges.Open(p.repo); unreachable == nil {
		p.id = p.remote.ID()
		p.hosted, _ = p.remote.(forge.Hosted)
	}
	var stop func()
	p.watchdog, stop = watch(func() { _ = p.setStalled(ctx, true) }) // the next pass that waits tries again
	defer stop()
	leave, err := p.awaitHost(ctx, repo.URL)
	if err != nil {
		return err
	}
	defer leave()
	// Waiting for another pass is no stall. If that one hangs, it tells this project's tasks too.
	resume := p.watchdog.rest()
	unlock, err := p.locks.Lock(ctx, "repository "+p.id)
	resume()
	if err != nil {
		return err
	}
	defer unlock()

	// Tasks are read before branches, so that every submitted head is among the commits fetched.
	var requests []*request
	err = p.pipeline.SystemRead(ctx, func(tx *call.Tx) (err error) {
		if now := tx.Roster.Projects[p.project]; now == nil || now.Archived || now.Repo == nil || *now.Repo != p.repo {
			p.next = everyTask
			return errChanged
		}
		p.roster = tx.Roster
		requests, err = loadRequests(ctx, tx, p.project)
		return err
	})
	if err != nil {
		return err
	}
	if unreachable == nil {
		unreachable = p.fetch(ctx)
	}
	if unreachable != nil {
		if errors.Is(ctx.Err(), context.Canceled) {
			return nil
		}
		return p.showFault(ctx, unreachable, requests...)
	}
	err = p.visit(ctx, requests)
	// Only a whole pass with no long wait takes the word back, or it would come and go with each.
	if stop(); !p.watchdog.fired.Load() && slices.ContainsFunc(requests, func(m *request) bool { return m.MR.Open() && m.MR.Stalled }) {
		err = errors.Join(err, p.setStalled(ctx, false))
	}
	return err
}

func (p *pass) visit(ctx context.Context, requests []*request) error {
	// Each target has a queue of its own. The base's comes first, since a feature's request there moves the branch that its parts target.
	queues := map[string][]*request{}
	targets := []string{p.repo.BaseBranch}
	for _, m := range requests {
		if target := p.target(m); queues[target] == nil && target != p.repo.BaseBranch {
			targets = append(targets, target)
		}
		queues[p.target(m)] = append(queues[p.target(m)], m)
	}
	for _, target := range targets {
		for _, m := range queues[target] {
			if p.wants(m) && m.MR.Open() || p.baseMoved(m) || p.behind(m) {
				p.attend(ctx, m, p.follow)
			}
		}
		p.keepStanding(ctx, queues[target])
		p.advance(ctx, queues[target])
	}
	for _, m := range requests {
		switch {
		case m.failed:
		case !m.MR.Open() && (m.followed || p.wants(m)):
			p.attend(ctx, m, p.tidy)
		case m.followed && !m.state.Fault.IsZero() && !m.MR.Merging:
			m.state.Fault = api.Wording{}
			p.attend(ctx, m, p.show)
		}
	}
	if p.hosted == nil || !p.wanted[everyTask] {
		return nil
	}
	p.watchdog.reset()
	p.forges.WatchOnce(ctx, p.repo.Forge, p.hosted)
	_, err := p.noteTip(ctx)
	return errors.Join(err, p.adoptPulls(ctx, requests), p.watchBase(ctx))
}

func (p *pass) wants(m *request) bool { return p.wanted[everyTask] || p.wanted[m.Key] }

func (p *pass) fetch(ctx context.Context) error {
	tips, err := p.remote.Fetch(ctx)
	if err != nil {
		return err
	}
	if p.tips = tips; p.trunk() == "" {
		return words.New("merge.base_gone", "branch", p.repo.BaseBranch)
	}
	return nil
}

// trunk is the tip of the project's base branch.
func (p *pass) trunk() string { return p.tips[p.repo.BaseBranch] }

// target is the branch that a request merges into, and base its tip.
func (p *pass) target(m *request) string {
	if m.MR.IntoFeature() {
		return m.MR.BaseBranch
	}
	return p.repo.BaseBranch
}

func (p *pass) base(m *request) string { return p.tips[p.target(m)] }

func (p *pass) push(ctx context.Context, branch, to string) error {
	err := p.remote.Push(ctx, branch, p.tips[branch], to)
	if err == nil {
		p.tips[branch] = to
	}
	return err
}

// attend runs one step for m. A failure is m's alone: its task says what went
// wrong, and the rest of the pass leaves it out.
func (p *pass) attend(ctx context.Context, m *request, step func(context.Context, *request) error) {
	p.watchdog.reset()
	fault := step(ctx, m)
	m.failed = fault != nil
	if fault == nil || errors.Is(fault, errChanged) || errors.Is(ctx.Err(), context.Canceled) {
		return
	}
	// What the step had meant to store is void.
	if m.reload(ctx, p.pipeline) == nil {
		_ = p.showFault(ctx, fault, m) // the next poll meets the same fault
	}
}
