package merge

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/forge"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/merge/mergedb"
)

const (
	passTimeout = 15 * time.Minute
	faultPrefix = "Trouble with the repository: "
	faultLife   = 10 * time.Minute
)

// pass is one look at a project's repository, under that repository's lock.
type pass struct {
	*Rules
	wanted map[string]bool
	// next is the task for which another pass should follow, after pause.
	next  string
	pause time.Duration

	project string
	roster  *call.Roster
	repo    api.Repo
	remote  forge.Repository
	hosted  forge.Hosted // nil for a plain remote
	tips    map[string]string
}

func (p *pass) run(ctx context.Context) error {
	select {
	case p.slots <- struct{}{}:
		defer func() { <-p.slots }()
	case <-ctx.Done():
		return ctx.Err()
	}
	ctx, cancel := context.WithTimeout(ctx, passTimeout)
	defer cancel()
	var repo *api.Repo
	err := p.pipeline.SystemRead(ctx, func(tx *call.Tx) error {
		repo = tx.Roster.Projects[p.project].Repo
		return nil
	})
	if err != nil {
		return err
	}
	if repo == nil {
		return mergedb.New(p.pipeline.DB).MergeSettleProject(ctx, p.project)
	}
	p.repo = *repo
	id, unreachable := repo.URL, error(nil)
	if p.remote, unreachable = p.open(p.repo); unreachable == nil {
		id = p.remote.ID()
		p.hosted, _ = p.remote.(forge.Hosted)
	}
	unlock, err := p.lock(ctx, id)
	if err != nil {
		return err
	}
	defer unlock()

	// Tasks are read before branches, so that every submitted head is among the commits fetched.
	var requests []*request
	err = p.pipeline.SystemRead(ctx, func(tx *call.Tx) (err error) {
		if now := tx.Roster.Projects[p.project].Repo; now == nil || *now != p.repo {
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
		for _, m := range requests {
			p.attend(ctx, m, func(context.Context, *request) error { return unreachable })
		}
		return nil
	}
	return p.visit(ctx, requests)
}

func (p *pass) visit(ctx context.Context, requests []*request) error {
	for _, m := range requests {
		if p.wants(m) && m.HasOpenMR() {
			p.attend(ctx, m, p.follow)
		}
	}
	p.advance(ctx, requests)
	for _, m := range requests {
		switch {
		case m.failed:
		case !m.HasOpenMR() && (m.followed || p.wants(m)):
			p.attend(ctx, m, p.tidy)
		case m.followed && m.state.Fault != "" && !m.Merging:
			m.state.Fault = ""
			p.attend(ctx, m, p.show)
		}
	}
	if p.hosted == nil || !p.wanted[everyTask] {
		return nil
	}
	if _, tried := p.watched.Load(p.hosted.ID()); !tried {
		_ = p.watch(ctx, p.hosted) // the poll stands in, and repo.check gives the reason
	}
	return p.adoptPulls(ctx, requests)
}

func (p *pass) wants(m *request) bool { return p.wanted[everyTask] || p.wanted[m.Key] }

// lock takes the repository for this pass, on every server. It has a
// connection of its own, so that it ends with its holder however that ends.
func (p *pass) lock(ctx context.Context, id string) (unlock func(), err error) {
	conn, err := pgx.ConnectConfig(ctx, p.pipeline.DB.Config().ConnConfig)
	if err != nil {
		return nil, err
	}
	unlock = func() { _ = conn.Close(context.WithoutCancel(ctx)) }
	// The keep-alives free the lock of a host that has vanished without closing its sockets.
	_, err = conn.Exec(ctx, `select set_config('tcp_keepalives_idle', '30', false), set_config('tcp_keepalives_interval', '5', false),
		pg_advisory_lock(hashtextextended('repository ' || $1, 0))`, id)
	if err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}

func (p *pass) fetch(ctx context.Context) error {
	tips, err := p.remote.Fetch(ctx)
	if err != nil {
		return err
	}
	if p.tips = tips; p.base() == "" {
		return fmt.Errorf("the base branch %s is gone", p.repo.BaseBranch)
	}
	return nil
}

func (p *pass) base() string { return p.tips[p.repo.BaseBranch] }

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
	fault := step(ctx, m)
	m.failed = fault != nil
	if fault == nil || errors.Is(fault, errChanged) || errors.Is(ctx.Err(), context.Canceled) {
		return
	}
	// What the step had meant to store is void.
	if m.reload(ctx, p.pipeline) == nil {
		_ = p.showFault(ctx, m, fault) // the next poll meets the same fault
	}
}

// showFault keeps a fault's first wording for a while, since some vary with each
// try. The feed hears only of one that outlasts a few polls, and only once.
func (p *pass) showFault(ctx context.Context, m *request, fault error) error {
	s := &m.state
	switch age := time.Since(s.FaultAt); {
	case s.Fault == "":
		p.pipeline.Log.WarnContext(ctx, "a merge request waits for its repository", "task", m.Key, "error", fault)
		s.Fault, s.FaultAt, s.FaultNoticed = faultPrefix+fault.Error(), time.Now(), false
	case !s.FaultNoticed && age > 3*p.Poll:
		s.FaultNoticed = true
		return p.notice(ctx, m, "repository_fault", map[string]string{"error": fault.Error()}, "%s%v", faultPrefix, fault)
	case age > faultLife:
		s.Fault, s.FaultAt = faultPrefix+fault.Error(), time.Now()
	case m.Progress.MergeWait == s.Fault:
		return nil
	}
	return p.show(ctx, m)
}
