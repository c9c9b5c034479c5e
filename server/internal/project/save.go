package project

import (
	"cmp"
	"context"
	"reflect"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/authority"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/contexts"
	"uix.su/teamboard/server/internal/dispatch"
	"uix.su/teamboard/server/internal/feed"
	"uix.su/teamboard/server/internal/merge/mr"
	"uix.su/teamboard/server/internal/repository"
	"uix.su/teamboard/server/internal/review"
	"uix.su/teamboard/server/internal/roster"
)

const (
	defaultMaxAttempts = 5
	defaultMaxWakes    = 6
)

func (r rules) create(ctx context.Context, c *call.Call, in api.ProjectCreateInput) (api.Project, error) {
	project := api.Project{
		Key: strings.ToUpper(in.Key), Name: in.Name,
		Policy: api.DefaultPolicy(), MaxAttempts: defaultMaxAttempts, MaxWakes: defaultMaxWakes,
	}
	if err := authority.MayCreateProject(c.Actor); err != nil {
		return project, err
	}
	if c.Roster.Archived(project.Key) {
		return project, words.Refuse(api.CodeConflict, "archive.key_taken", "project", project.Key)
	}
	if c.Roster.Projects[project.Key] != nil {
		return project, words.Refuse(api.CodeConflict, "project.exists", "project", project.Key)
	}
	if err := r.setRepo(ctx, &project, in.Repo); err != nil {
		return project, err
	}
	return call.Commit(ctx, c, call.Exclusive, func(tx *call.Tx) (api.Project, error) {
		tx.Queue("create sequence if not exists " + roster.TaskNumbers(project.Key))
		return save(ctx, tx, project, in.ProjectFields)
	})
}

func (r rules) update(ctx context.Context, c *call.Call, in api.ProjectUpdateInput) (api.Project, error) {
	old, err := c.Roster.Project(c.Actor.Member, in.Project)
	if err != nil {
		return api.Project{}, err
	}
	project := old.Project
	if err := authority.MayUpdateProject(c.Actor, in); err != nil {
		return project, err
	}
	if err := call.Unchanged(in.Expect, in, project); err != nil {
		return project, err
	}
	if err := mayChange(c, project, in); err != nil {
		return project, err
	}
	in.Archived.Apply(&project.Archived)
	project.Name = cmp.Or(in.Name, project.Name)
	if err := r.setRepo(ctx, &project, in.Repo); err != nil {
		return project, err
	}
	rename := r.forges.Renamed(ctx, old.Repo, project.Repo)
	return call.Commit(ctx, c, call.Exclusive, func(tx *call.Tx) (api.Project, error) {
		if !reflect.DeepEqual(project.Repo, old.Repo) {
			if err := moveMergeRequests(ctx, tx, project.Key, old.Repo, project.Repo, rename); err != nil {
				return project, err
			}
		}
		saved, err := save(ctx, tx, project, in.ProjectFields)
		if err != nil || saved.Archived == old.Archived {
			return saved, err
		}
		return saved, followArchive(ctx, tx, saved.Key)
	})
}

// moveMergeRequests lets open merge requests follow to another base branch or another address, but not to another repository.
func moveMergeRequests(ctx context.Context, tx *call.Tx, key string, from, to *api.Repo, rename *repository.Rename) error {
	if rename != nil {
		if err := mr.RenameRepository(ctx, tx, key, rename.From, rename.To); err != nil {
			return err
		}
	}
	open, err := mr.OpenIn(ctx, tx, key)
	if err != nil || len(open) == 0 {
		return err
	}
	if from == nil || to == nil || from.URL != to.URL && rename == nil || from.Forge != to.Forge {
		return words.Refuse(api.CodeConflict, "project.open_requests", "tasks", strings.Join(open[:min(len(open), 5)], ", "))
	}
	return review.Retarget(ctx, tx, open, to.BaseBranch)
}

func (r rules) setRepo(ctx context.Context, project *api.Project, patch api.Patch[api.RepoPatch]) error {
	if !patch.Has() {
		if patch.Given {
			project.Repo = nil
		}
		return nil
	}
	var old api.Repo
	if project.Repo != nil {
		old = *project.Repo
	}
	repo := api.Repo{
		URL:        cmp.Or(strings.TrimSpace(patch.Value.URL), old.URL),
		BaseBranch: cmp.Or(patch.Value.BaseBranch, old.BaseBranch),
		Forge:      cmp.Or(patch.Value.Forge, old.Forge),
	}
	if repo.URL == "" {
		return words.Invalid("repo.url", "input.required")
	}
	if repo == old {
		return nil
	}
	// A new address may lead to a forge, unless plain git was chosen for that very forge before.
	if patch.Value.Forge == "" && old.Forge != "" && repo.URL != old.URL {
		if kind := r.forges.KindOf(ctx, repo.URL); kind != "" && kind != r.forges.KindOf(ctx, old.URL) {
			repo.Forge = kind
		}
	}
	repo, err := r.forges.Connect(ctx, repo)
	project.Repo = &repo
	return err
}

func save(ctx context.Context, tx *call.Tx, project api.Project, in api.ProjectFields) (_ api.Project, err error) {
	if strings.TrimSpace(project.Name) == "" {
		return project, words.Invalid("name", "input.blank")
	}
	in.Instructions.Apply(&project.Instructions)
	old := cmp.Or(tx.Roster.Projects[project.Key], &roster.Project{})
	pause, err := authority.SetPause(tx.Actor, authority.Pause{On: old.Paused, By: old.PausedBy}, in.Paused)
	if err != nil {
		return project, err
	}
	project.Paused = pause.On
	if in.MaxAttempts.Given {
		project.MaxAttempts = in.MaxAttempts.Or(defaultMaxAttempts)
	}
	if in.MaxWakes.Given {
		project.MaxWakes = in.MaxWakes.Or(defaultMaxWakes)
	}
	if in.Responder.Given {
		if project.Responder, err = responder(tx, in.Responder.Value, project.Key); err != nil {
			return project, err
		}
	}
	if in.Siblings.Given {
		if project.Siblings, err = siblings(tx, in.Siblings.Value, project.Key); err != nil {
			return project, err
		}
	}
	if project.Issues, err = patchIssues(project, in.Issues); err != nil {
		return project, err
	}
	if project.Policy, err = patchPolicy(project.Policy, in.Policy); err != nil {
		return project, err
	}
	budget := in.DailyBudget.Value.Over(*cmp.Or(project.DailyBudget, &api.Budget{}))
	if project.DailyBudget = &budget; in.DailyBudget.Null || budget == (api.Budget{}) {
		project.DailyBudget = nil
	}
	if reflect.DeepEqual(old.Project, project) && pause.By == old.PausedBy {
		return project, nil
	}
	roster.PutProject(tx.Tx, project, pause.By)
	data := api.EventData{Project: &project, Created: old.Key == ""}
	if !data.Created {
		data.Changed = feed.Changed(old.Project, project)
	}
	tx.Emit(api.Event{Type: api.EventProjectUpdated, Project: project.Key, Data: data})
	return project, dispatch.Reconcile(ctx, tx)
}

// patchPolicy returns a cleared field, or a cleared policy, to its default.
func patchPolicy(old api.Policy, patch api.Patch[api.PolicyPatch]) (policy api.Policy, err error) {
	if patch.Null {
		return api.DefaultPolicy(), nil
	}
	whole := api.PolicyPatch{
		HumanApprovals: api.Set(old.HumanApprovals), AgentApprovals: api.Set(old.AgentApprovals),
		Checks: api.Set(old.Checks), CI: api.Set(old.CI), CIOptional: api.Set(old.CIOptional), Merge: api.Set(old.Merge),
	}
	policy = whole.Merged(patch.Value).Over(api.DefaultPolicy())
	if policy.CIOptional, err = contexts.Patterns(policy.CIOptional); err != nil {
		return policy, err
	}
	policy.Checks, err = call.Names("policy.checks", policy.Checks)
	return policy, err
}
