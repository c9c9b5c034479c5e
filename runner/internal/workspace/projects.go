package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"uix.su/teamboard/api"
	"uix.su/teamboard/runner/internal/checkout"
)

const (
	// siblingsLink is a link rather than a folder, so that tools which crawl the checkout pass it by.
	siblingsLink = ".teamboard/projects"
	// replyPatience keeps one git server that hangs from holding up an answer about another's code.
	replyPatience = 2 * time.Minute
	fetchesAtOnce = 4
)

// placeProjects adds the code of other projects: in the team room of all that the member sees, and elsewhere of the siblings.
func (o *Opener) placeProjects(ctx context.Context, w *Workspace) error {
	if w.Run.Project == "" {
		projects, err := o.visibleProjects(ctx)
		if err != nil {
			return err
		}
		return o.checkOutAll(ctx, w, projects, w.Dir, ".")
	}
	siblings, err := o.siblings(ctx, w)
	if err != nil || len(siblings) == 0 {
		return err
	}
	if w.Space.Siblings, err = o.store.Scratch(ctx, nil, true); err != nil {
		return err
	}
	if err := o.checkOutAll(ctx, w, siblings, w.Space.Siblings, siblingsLink); err != nil {
		return err
	}
	return errors.Join(w.Space.Siblings.Seal(ctx), w.ignoreOwnFiles(ctx), w.Dir.Link(ctx, siblingsLink, w.Space.Siblings.Path))
}

func (o *Opener) visibleProjects(ctx context.Context) (all []api.Project, err error) {
	for in := (api.ProjectListInput{Page: api.Page{Limit: api.MaxLimit}}); ; {
		page, err := api.ProjectList.Call(ctx, o.transfers.socket, in)
		if all, in.Cursor = append(all, page.Items...), page.NextCursor; err != nil || in.Cursor == "" {
			return all, err
		}
	}
}

func (o *Opener) siblings(ctx context.Context, w *Workspace) (all []api.Project, err error) {
	own, err := api.ProjectGet.Call(ctx, o.transfers.socket, api.ProjectInput{Project: w.Run.Project})
	if err != nil {
		return nil, err
	}
	for _, key := range own.Siblings {
		sibling, err := api.ProjectGet.Call(ctx, o.transfers.socket, api.ProjectInput{Project: key})
		switch {
		case api.CodeOf(err) == api.CodeNotFound:
			w.Dir.Gaps = append(w.Dir.Gaps, fmt.Sprintf("The code of %s is not available: %s does not see that project.", key, w.Run.Member))
		case err != nil:
			return nil, err
		default:
			all = append(all, sibling)
		}
	}
	return all, nil
}

// checkOutAll puts each project's base branch under its key in dir, which the run knows as shown. It goes on without one that it cannot have.
func (o *Opener) checkOutAll(ctx context.Context, w *Workspace, projects []api.Project, dir checkout.Dir, shown string) error {
	fetching := ctx
	if w.Run.Kind == api.RunReply {
		var cancel context.CancelFunc
		fetching, cancel = context.WithTimeout(ctx, replyPatience)
		defer cancel()
	}
	var group errgroup.Group
	group.SetLimit(fetchesAtOnce)
	failures := make([]error, len(projects))
	for i, project := range projects {
		if repo := project.Repo; repo != nil {
			git := &api.RunGit{URL: cmp.Or(o.repoURL(project.Key), repo.URL), Start: repo.BaseBranch, BaseBranch: repo.BaseBranch}
			group.Go(func() error {
				failures[i] = awaitGitServer(fetching, w.Run, o.sleep, func() error { return dir.AddProject(fetching, project.Key, git) })
				return nil
			})
		}
	}
	_ = group.Wait() // each failure is noted by itself
	var placed []string
	for i, project := range projects {
		if failures[i] != nil {
			w.Dir.Gaps = append(w.Dir.Gaps, fmt.Sprintf("The code of %s is not available: %s.", project.Key, w.Run.Reason(failures[i].Error())))
		} else if project.Repo != nil {
			placed = append(placed, fmt.Sprintf("%s in %s/", project.Key, path.Join(shown, project.Key)))
		}
	}
	if len(placed) > 0 {
		w.Remarks = append(w.Remarks, "Your working directory has the code of these projects, to read and not to change: "+strings.Join(placed, ", ")+".")
	}
	return ctx.Err()
}
