package task

import (
	"context"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/ask"
	"uix.su/teamboard/server/internal/authority"
)

func projectOf(key string) string {
	project, _, _ := strings.Cut(key, "-")
	return project
}

// TouchForArchive follows the archiving or the restoring of a project. What waits for its tasks from elsewhere is
// looked at again, and so are its own open tasks once it is back, since nothing was asked about them meanwhile.
func (s *Set) TouchForArchive(ctx context.Context, project string) error {
	dependents, err := s.loadOutsideDependents(ctx, project)
	if err != nil {
		return err
	}
	below, err := s.Descendants(ctx, dependents...)
	if s.Touch(slices.Concat(dependents, below)...); err != nil || s.Tx.Roster.Archived(project) {
		return err
	}
	open, err := s.load(ctx, brief, "t.project = $1 and t.status in ('backlog', 'todo', 'rejected', 'in_review') order by t.id", project)
	s.Touch(open...)
	return err
}

func (s *Set) loadOutsideDependents(ctx context.Context, project string) ([]*Task, error) {
	return s.load(ctx, brief, `t.project <> $1 and t.key in (
		select d.task from dependencies d join tasks awaited on awaited.key = d.depends_on where awaited.project = $1) order by t.id`, project)
}

// shelved reports a dependency that cannot be met while its project is archived.
func (s *Set) shelved(d Dependency) bool {
	return s.statusOf(d) != done && s.Tx.Roster.Archived(projectOf(d.Key))
}

func (s *Set) archivedDependency(t *Task) *ask.Question {
	for _, owner := range s.lineage(t) {
		if owner != t && owner.takeable() {
			continue // it asks for everything under it
		}
		if at := slices.IndexFunc(owner.Dependencies, s.shelved); at >= 0 {
			project := projectOf(owner.Dependencies[at].Key)
			return &ask.Question{
				Code: ask.DependencyArchived, Subject: project, Options: []string{ask.Continue, ask.Cancel},
				Says: words.New("notice.dependency_archived", "project", project),
			}
		}
	}
	return nil
}

// DropArchived removes, from the tasks and their ancestors, their unmet dependencies on an archived project.
func (s *Set) DropArchived(ctx context.Context, tasks []*Task, project string) error {
	for _, t := range tasks {
		for _, owner := range s.lineage(t) {
			rest := State{Dependencies: slices.DeleteFunc(slices.Clone(owner.Dependencies), func(d Dependency) bool {
				// A part that is done still waits for its feature, which is in the same project.
				return projectOf(d.Key) == project && (s.shelved(d) || slices.ContainsFunc(owner.Dependencies, func(d Dependency) bool { return d.Implied && s.shelved(d) }))
			})}
			if len(rest.Dependencies) == len(owner.Dependencies) {
				continue
			}
			if err := s.may(ctx, authority.DropDependency, owner); err != nil {
				return err
			}
			if err := s.Update(ctx, owner, api.TaskUpdateInput{TaskFields: api.TaskFields{DependsOn: api.Set(rest.DependsOn())}}); err != nil {
				return err
			}
		}
	}
	return nil
}
