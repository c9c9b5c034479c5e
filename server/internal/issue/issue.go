// Package issue makes tasks of the issues that linked members label in a forge, brings their comments, and closes them after the merge.
//
// A webhook, a change on the board and the poll all start the same pass, which reads both sides and does whatever is still undone.
package issue

import (
	"context"
	"slices"
	"sync"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/repository"
	"uix.su/teamboard/server/internal/roster"
	"uix.su/teamboard/server/internal/store"
)

const (
	// pollFactor makes issues wait longer for the poll than merge requests do, which hold up work.
	pollFactor = 3
	// passTimeout ends a pass whose forge hangs. The next one goes on from there.
	passTimeout = 2 * time.Minute
)

// Watcher runs the passes of one server.
type Watcher struct {
	pipeline *call.Pipeline
	forges   *repository.Forges
	locks    *store.Locks
	poll     time.Duration
	// wanting says that wanted is not empty.
	wanting chan struct{}

	mu     sync.Mutex
	wanted map[string]bool
}

// Register adds the background work to p. forgePoll is the interval at which merge requests are read.
func Register(p *call.Pipeline, forges *repository.Forges, forgePoll time.Duration) *Watcher {
	w := &Watcher{pipeline: p, forges: forges, locks: store.NewLocks(p.DB), poll: pollFactor * forgePoll, wanting: make(chan struct{}, 1), wanted: map[string]bool{}}
	p.Feed.Observe(w.observe)
	p.Go(w.schedule)
	return w
}

// Want asks for a pass over a project. A burst of calls costs one more pass.
func (w *Watcher) Want(project string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.wanted[project] = true
	wake(w.wanting)
}

func (w *Watcher) observe(event *api.Event) {
	changed := func(fields ...string) bool {
		return slices.ContainsFunc(event.Data.Changed, func(field string) bool { return slices.Contains(fields, field) })
	}
	switch project := event.Data.Project; {
	case event.Type == api.EventMRMerged && mayHaveIssues(w.pipeline.Roster().Projects[event.Project]),
		project != nil && project.Issues != nil && (event.Data.Created || changed("issues", "repo", "archived")):
		w.Want(event.Project)
	case event.Type == api.EventMemberUpdated && changed("identities", "level", "projects", "disabled"):
		w.wantAll()
	}
}

func (w *Watcher) wantAll() {
	for key, project := range w.pipeline.Roster().Projects {
		if mayHaveIssues(project) {
			w.Want(key)
		}
	}
}

func mayHaveIssues(project *roster.Project) bool {
	return project != nil && !project.Archived && project.Repo != nil && project.Repo.Forge != api.ForgeGit
}

// schedule gives each project a goroutine, so a slow repository holds up no other.
func (w *Watcher) schedule(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	followers := map[string]chan struct{}{}
	w.wantAll()
	for tick := time.Tick(w.poll); ; {
		select {
		case <-tick:
			w.wantAll()
		case <-w.wanting:
			for project := range w.takeWanted() {
				if followers[project] == nil {
					woken := make(chan struct{}, 1)
					followers[project] = woken
					running.Go(func() { w.follow(ctx, project, woken) })
				}
				wake(followers[project])
			}
		case <-ctx.Done():
			return
		}
	}
}

func (w *Watcher) takeWanted() (projects map[string]bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	projects, w.wanted = w.wanted, map[string]bool{}
	return projects
}

// follow rests after each pass, since every delivery wakes it, and those of CI come in crowds.
func (w *Watcher) follow(ctx context.Context, project string, woken <-chan struct{}) {
	kept := &memory{}
	for rest := time.After(0); ; rest = time.After(min(w.poll, time.Second)) {
		select {
		case <-rest:
		case <-ctx.Done():
			return
		}
		select {
		case <-woken:
			(&pass{Watcher: w, memory: kept, project: project}).run(ctx)
		case <-ctx.Done():
			return
		}
	}
}

func wake(sleeper chan<- struct{}) {
	select {
	case sleeper <- struct{}{}:
	default:
	}
}
