// Package merge keeps merge requests in step with their forges, and merges the
// accepted ones.
//
// A task's change, a webhook and the poll all start the same pass, which reads
// both sides afresh and does whatever is still undone. So a signal that is
// lost, repeated or late does no harm, and a crash needs no recovery of its own.
package merge

import (
	"net/http"
	"sync"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/file"
	"uix.su/teamboard/server/internal/repository"
	"uix.su/teamboard/server/internal/roster"
	"uix.su/teamboard/server/internal/store"
)

// Config holds the queue's deadlines, and who else hears of its webhook.
type Config struct {
	Turn, CIWait, Poll time.Duration
	// CISettle is left for more jobs to appear on a commit. BaseWait bounds the wait for those of the base. Either may be zero.
	CISettle, BaseWait time.Duration
	// Delivered is told of each project whose repository has sent a delivery.
	Delivered func(project string)
}

// Queue runs the passes of one server. It is also the http.Handler of the webhook.
type Queue struct {
	Config
	pipeline *call.Pipeline
	forges   *repository.Forges
	files    *file.Rules
	locks    *store.Locks
	// changed says that a merge request may be due, and wanting that pending has a project with no pass.
	changed, wanting chan struct{}

	mu sync.Mutex
	// pending holds, by project, the tasks for its next pass, and passing the projects whose passes are running here.
	pending map[string]map[string]bool
	passing map[string]bool
	// alarms holds, by task, when a timer will next ask for a pass.
	alarms map[string]time.Time
	// hosts bounds the passes that use each git host at once. One that hangs thus takes no other's turn.
	hosts map[string]chan struct{}
}

var _ http.Handler = (*Queue)(nil)

// Register adds mr.diff, task.revert and the background work to p.
func Register(p *call.Pipeline, forges *repository.Forges, files *file.Rules, config Config) *Queue {
	r := &Queue{
		Config: config, pipeline: p, forges: forges, files: files, locks: store.NewLocks(p.DB),
		changed: make(chan struct{}, 1), wanting: make(chan struct{}, 1),
		pending: map[string]map[string]bool{}, passing: map[string]bool{}, alarms: map[string]time.Time{}, hosts: map[string]chan struct{}{},
	}
	call.HandleSteps(p, api.MRDiff, r.diff)
	call.HandleSteps(p, api.TaskRevert, r.revert)
	p.Feed.Observe(r.observe)
	p.Go(r.schedule)
	return r
}

// projectsOn lists the projects whose repository has an ID.
func (r *Queue) projectsOn(team *roster.Roster, id string) (keys []string) {
	for key, project := range team.Projects {
		if project.Repo == nil {
			continue
		}
		if remote, err := r.forges.Open(*project.Repo); err == nil && remote.ID() == id {
			keys = append(keys, key)
		}
	}
	return keys
}
