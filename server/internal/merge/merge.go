// Package merge keeps merge requests in step with their forges, and merges the
// accepted ones.
//
// A task's change, a webhook and the poll all start the same pass, which reads
// both sides afresh and does whatever is still undone. So a signal that is
// lost, repeated or late does no harm, and a crash needs no recovery of its own.
package merge

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/riverqueue/river"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/forge"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/review"
	"uix.su/teamboard/server/internal/task"
)

// Config holds the forges and the queue's deadlines.
type Config struct {
	Forges             map[string]forge.Forge
	Turn, CIWait, Poll time.Duration
}

// Rules serves merge requests. It is also the http.Handler of WebhookPath.
type Rules struct {
	Config
	pipeline *call.Pipeline
	tasks    *task.Rules
	reviews  *review.Rules
	// slots bounds the passes of this server, each of which holds a connection.
	slots chan struct{}
	// watched holds the IDs of the repositories whose webhook this server has tried to install.
	watched sync.Map

	mu sync.Mutex
	// pending has an entry for each project whose passes are running here: the tasks for the next one.
	pending map[string]map[string]bool
}

var _ http.Handler = (*Rules)(nil)

const maxPasses = 8

// Register adds the operations and the background work to p.
func Register(p *call.Pipeline, tasks *task.Rules, reviews *review.Rules, config Config) *Rules {
	r := &Rules{
		Config: config, pipeline: p, tasks: tasks, reviews: reviews,
		slots: make(chan struct{}, maxPasses), pending: map[string]map[string]bool{},
	}
	call.Handle(p, api.MRList, list)
	call.HandleSteps(p, api.MRDiff, r.diff)
	call.HandleSteps(p, api.ForgeGet, r.connection)
	call.HandleSteps(p, api.RepoCheck, r.check)
	call.HandleSteps(p, api.RepoProtect, r.protect)
	p.React(schedule, api.EventTaskUpdated, api.EventMRCreated, api.EventMRUpdated, api.EventMRApproved, api.EventMRRejected)
	river.AddWorker(p.Workers, river.WorkFunc(func(ctx context.Context, job *river.Job[syncJob]) error {
		r.sync(ctx, job.Args.Project, job.Args.Task)
		return nil
	}))
	p.Go(r.poll)
	return r
}

func (r *Rules) open(repo api.Repo) (forge.Repository, error) {
	f := r.Forges[repo.Forge]
	if f == nil {
		return nil, fmt.Errorf("the tracker is not connected to %s; start it with TEAMBOARD_GITEA_URL and TEAMBOARD_GITEA_TOKEN", repo.Forge)
	}
	return f.Open(repo.URL)
}

// host returns the connected Gitea, or nil.
func (r *Rules) host() forge.Host {
	host, _ := r.Forges[api.ForgeGitea].(forge.Host)
	return host
}

// identity is how a member's account on the host is linked.
func identity(account string) string { return api.ForgeGitea + ":" + account }

// contains reports whether commit is tip or one of its ancestors.
func contains(ctx context.Context, repo forge.Repository, tip, commit string) (bool, error) {
	if tip == "" || commit == "" {
		return false, nil
	}
	base, err := repo.MergeBase(ctx, tip, commit)
	return base == commit, err
}
