package merge

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/riverqueue/river"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/merge/mergedb"
)

// everyTask asks a pass to look at the whole repository.
const everyTask = "*"

// syncJob asks for a pass. It is tried once, since the poll is its retry.
type syncJob struct {
	Project string `json:"project"`
	Task    string `json:"task"`
}

func (syncJob) Kind() string { return "merge_sync" }

func (syncJob) InsertOpts() river.InsertOpts { return river.InsertOpts{MaxAttempts: 1} }

// ownChange keys the task that a pass itself is changing, which needs no job.
type ownChange struct{}

// scheduledTasks have a job from this transaction.
type scheduledTasks []string

func schedule(ctx context.Context, tx *call.Tx, event api.Event) error {
	plain := event.Type == api.EventTaskUpdated && event.Data.Task.MR == nil
	scheduled := call.Local[scheduledTasks](tx)
	if plain || ctx.Value(ownChange{}) == event.Task || slices.Contains(*scheduled, event.Task) {
		return nil
	}
	*scheduled = append(*scheduled, event.Task)
	if err := mergedb.New(tx).MergeUnsettle(ctx, event.Task, event.Project); err != nil {
		return err
	}
	return tx.Enqueue(ctx, syncJob{Project: event.Project, Task: event.Task}, nil)
}

// poll runs on every server, and at once when one starts, which is what resumes
// a merge after a crash. A slow repository holds up no other.
func (r *Rules) poll(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	for tick := time.Tick(r.Poll); ; {
		for _, project := range r.polled(ctx) {
			running.Go(func() { r.sync(ctx, project, everyTask) })
		}
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
	}
}

// polled includes Gitea projects with nothing open, for pull requests made by hand.
func (r *Rules) polled(ctx context.Context) []string {
	projects, err := mergedb.New(r.pipeline.DB).MergeListProjects(ctx)
	if err != nil {
		return nil // the database is away, which others report
	}
	for key, project := range r.pipeline.Roster().Projects {
		if project.Repo != nil && project.Repo.Forge == api.ForgeGitea && !slices.Contains(projects, key) {
			projects = append(projects, key)
		}
	}
	return projects
}

// sync runs passes until none is wanted. If this server is at the project
// already it only leaves word, so a burst of signals costs one more pass.
func (r *Rules) sync(ctx context.Context, project, task string) {
	if !r.want(project, task) {
		return
	}
	for tasks := r.takeWanted(project); tasks != nil; tasks = r.takeWanted(project) {
		p := &pass{Rules: r, project: project, wanted: tasks}
		if err := p.run(ctx); err != nil && !errors.Is(err, errChanged) && ctx.Err() == nil {
			r.pipeline.Log.WarnContext(ctx, "merge requests were not synchronised", "project", project, "error", err)
		}
		if p.next != "" {
			select {
			case <-time.After(p.pause):
				r.want(project, p.next)
			case <-ctx.Done():
			}
		}
	}
}

func (r *Rules) want(project, task string) (first bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if first = r.pending[project] == nil; first {
		r.pending[project] = map[string]bool{}
	}
	r.pending[project][task] = true
	return first
}

func (r *Rules) takeWanted(project string) map[string]bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	tasks := r.pending[project]
	if r.pending[project] = map[string]bool{}; len(tasks) == 0 {
		delete(r.pending, project)
		return nil
	}
	return tasks
}
