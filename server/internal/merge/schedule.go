package merge

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/merge/mr"
)

// everyTask asks a pass to look at the whole repository.
const everyTask = "*"

func (r *Queue) observe(event *api.Event) {
	if t := event.Data.Task; event.Data.MR != nil || (t != nil && t.MR != nil) {
		signal(r.changed)
	}
	if project := event.Data.Project; project != nil && project.Repo != nil && slices.Contains(event.Data.Changed, "archived") {
		r.want(project.Key, everyTask) // its requests have rested
	}
}

// schedule runs on every server. It polls at once when one starts, which is what
// resumes a merge after a crash. Each project has passes of its own, so a slow repository holds up no other.
func (r *Queue) schedule(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	r.poll(ctx)
	for tick := time.Tick(r.Poll); ; {
		select {
		case <-tick:
			r.poll(ctx)
		case <-r.changed:
			due, _ := mr.ClaimDue(ctx, r.pipeline.DB) // the poll covers a failure
			for project, tasks := range due {
				r.want(project, tasks...)
			}
		case <-r.wanting:
			for _, project := range r.begin() {
				running.Go(func() { r.passes(ctx, project) })
			}
		case <-ctx.Done():
			return
		}
	}
}

// poll includes hosted repositories with nothing open, for pull requests made by hand.
func (r *Queue) poll(ctx context.Context) {
	projects, err := mr.UnsettledProjects(ctx, r.pipeline.DB)
	if err != nil {
		return // the database is away, which others report
	}
	for key, project := range r.pipeline.Roster().Projects {
		if project.Repo != nil && r.forges.Host(project.Repo.Forge) != nil {
			projects = append(projects, key)
		}
	}
	for _, project := range projects {
		r.want(project, everyTask)
	}
}

// want asks for a pass. If this server is at the project already it only leaves word, so a burst of signals costs one more pass.
func (r *Queue) want(project string, tasks ...string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.pending[project] == nil {
		r.pending[project] = map[string]bool{}
	}
	for _, task := range tasks {
		r.pending[project][task] = true
	}
	signal(r.wanting)
}

// wakeAfter asks for a pass once a wait of m's has run out, which no delivery would tell of. A longer wait is left to the poll.
func (r *Queue) wakeAfter(m *request, wait time.Duration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	project, key, at := m.Project, m.Key, time.Now().Add(wait)
	if set, found := r.alarms[key]; wait <= 0 || wait >= r.Poll || found && set.Before(at.Add(time.Second)) {
		return
	}
	r.alarms[key] = at
	time.AfterFunc(wait, func() {
		r.mu.Lock()
		delete(r.alarms, key)
		r.mu.Unlock()
		r.want(project, key)
	})
}

// begin returns the projects that want a pass and have none running.
func (r *Queue) begin() (projects []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for project := range r.pending {
		if !r.passing[project] {
			r.passing[project], projects = true, append(projects, project)
		}
	}
	return projects
}

// passes runs passes over a project until none is wanted.
func (r *Queue) passes(ctx context.Context, project string) {
	for tasks := r.takeWanted(project); tasks != nil && ctx.Err() == nil; tasks = r.takeWanted(project) {
		p := &pass{Queue: r, project: project, wanted: tasks}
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

func (r *Queue) takeWanted(project string) map[string]bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	tasks := r.pending[project]
	if delete(r.pending, project); tasks == nil {
		delete(r.passing, project)
	}
	return tasks
}

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
