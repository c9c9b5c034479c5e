package checkout

import (
	"cmp"
	"context"
	"time"

	"uix.su/teamboard/api"
)

// revisitPatience bounds the wait for a run that is still leaving the checkout.
const revisitPatience = 30 * time.Second

// Revisit takes the checkout of a task that was submitted from it, and puts it at the commit that git names, to be read. An agent
// resumes a session only where it began. It returns nil if there is no session to resume, or if the directory has work to lose.
func (s *Store) Revisit(ctx context.Context, task api.Task, git *api.RunGit) (*Checkout, error) {
	d, err := s.taskDir(task.Key)
	if err != nil {
		return nil, err
	}
	waiting, cancel := context.WithTimeout(ctx, revisitPatience)
	defer cancel()
	c := &Checkout{Dir: d}
	if c.unlock, err = s.lock(waiting, task.Key); err != nil {
		return nil, context.Cause(ctx)
	}
	if ready, err := c.revisit(ctx, task, git); err != nil || !ready {
		c.unlock()
		return nil, err
	}
	return c, nil
}

func (c *Checkout) revisit(ctx context.Context, task api.Task, git *api.RunGit) (ready bool, err error) {
	remote := ""
	if git != nil {
		remote = c.store.mirror(git.URL).url
	}
	c.record, _ = c.store.record(task.Key)
	if c.record.Session.ID == "" || !c.record.Created.Equal(task.CreatedAt) || c.record.URL != remote {
		return false, nil
	}
	if c.record.Branch != "" {
		c.mirror = c.store.mirror(remote)
	}
	if present, err := c.exists(ctx); err != nil {
		return false, err
	} else if !present {
		c.forgetContents()
	} else if git != nil {
		if unsaved, err := c.Unsaved(ctx); err != nil || unsaved != "" {
			return false, err
		}
	}
	if err := c.Update(func(r *Record) { r.Dormant = false }); err != nil {
		return false, err
	}
	if err := c.create(ctx); err != nil || git == nil {
		return true, err
	}
	c.mirror = c.store.mirror(git.URL)
	branches, err := c.mirror.fetch(ctx, trunk(git))
	commit := cmp.Or(git.Head, branches[git.Start])
	if err != nil || commit == "" {
		return false, err
	}
	// Once a feature has landed, the repository may no longer have its parts' commits. Their author's mirror still does.
	if mr := task.MR; mr != nil && mr.State == api.MRMerged && mr.MergeCommit != commit {
		if _, err := c.mirror.revList(ctx, []string{mr.Head}, "--max-count=1"); err == nil {
			commit = mr.Head
		}
	}
	if err := c.fill(ctx, git, branches, commit); err != nil {
		return false, err
	}
	// This leaves no branch on record, so nothing that the directory now holds is ever saved as work.
	return true, c.reset(ctx, commit)
}
