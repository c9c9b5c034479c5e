package issue

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/forge"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/issue/issuedb"
	"uix.su/teamboard/server/internal/roster"
)

// patience is how many passes in a row may fail before people are told.
const patience = 3

// pass is one look at a project's issues.
type pass struct {
	*Watcher
	*memory
	project string

	team *roster.Roster
	repo api.Repo
	// rule is nil if the project takes no new issues. Those that it has are still followed.
	rule *api.IssueRule
	// name is the repository as the project's URL has it, and id as the forge knows it under any name. Issues are stored by id.
	name, id string
	tracker  forge.IssueTracker
	// told holds the subjects of the notices that were given.
	told []string
}

// link is an issue that is a task.
type link = issuedb.IssueListRow

func (p *pass) run(server context.Context) {
	ctx, cancel := context.WithTimeout(server, passTimeout)
	defer cancel()
	if !p.open(ctx) {
		return // there are no issues to read, or the database is away, which others report
	}
	err := p.synchronise(ctx)
	if err == nil {
		p.failures = 0
		err = p.forget(server, "failing")
	} else if p.failures++; p.failures >= patience && server.Err() == nil {
		err = cmp.Or(p.tellOnce(server, "failing", "", words.New("notice.issues_failing", "cause", call.Clip(err.Error(), 300))), err)
	}
	if err != nil && p.failures <= 1 && server.Err() == nil {
		p.pipeline.Log.WarnContext(ctx, "issues were not synchronised", "project", p.project, "error", err)
	}
}

func (p *pass) open(ctx context.Context) bool {
	err := p.pipeline.SystemRead(ctx, func(tx *call.Tx) (err error) {
		p.team = tx.Roster
		p.told, err = issuedb.New(tx).NoticeList(ctx, p.project)
		return err
	})
	if err != nil {
		return false
	}
	remote := p.remoteOf(p.team.Projects[p.project])
	if p.tracker, _ = remote.(forge.IssueTracker); p.tracker == nil {
		return false
	}
	project := p.team.Projects[p.project]
	p.repo, p.rule, p.name = *project.Repo, project.Issues, remote.ID()
	return true
}

func (p *pass) synchronise(ctx context.Context) (err error) {
	if p.rule == nil {
		// A project that has no use for issues costs the forge nothing.
		if followed, err := issuedb.New(p.pipeline.DB).IssueAnyFollowed(ctx, p.project); !followed {
			return err
		}
	}
	if p.id, err = p.tracker.LastingID(ctx); err != nil {
		return err
	}
	p.turnTo(p.id + " " + cmp.Or(p.rule, &api.IssueRule{}).Label)
	return errors.Join(p.read(ctx), p.closeLanded(ctx))
}

// remoteOf returns the repository of a project that is at work, or nil.
func (p *pass) remoteOf(project *roster.Project) forge.Repository {
	if !mayHaveIssues(project) {
		return nil
	}
	remote, err := p.forges.Open(*project.Repo)
	if err != nil {
		return nil // repo.check says why
	}
	return remote
}

// read takes the new issues and the new comments. One issue that fails holds up no other.
func (p *pass) read(ctx context.Context) (err error) {
	var listed []forge.Issue
	if p.rule != nil {
		if listed, err = p.tracker.LabelledIssues(ctx, p.rule.Label); err != nil {
			return err
		}
	}
	numbers := make([]int64, len(listed))
	for i, issue := range listed {
		numbers[i] = issue.Number
	}
	rows, err := issuedb.New(p.pipeline.DB).IssueList(ctx, p.id, numbers, p.project)
	if err != nil {
		return err
	}
	links := map[int64]link{}
	for _, row := range rows {
		links[row.Number] = row
	}
	maps.DeleteFunc(p.issues, func(number int64, _ *sighting) bool {
		return links[number].Task == "" && !slices.Contains(numbers, number)
	})
	for _, issue := range listed {
		err = errors.Join(err, p.readListed(ctx, issue, links[issue.Number]))
		delete(links, issue.Number)
	}
	p.readUnlisted(ctx, slices.Collect(maps.Values(links)))
	return err
}

func (p *pass) readListed(ctx context.Context, issue forge.Issue, l link) (err error) {
	seen := p.see(issue)
	if l.Task == "" {
		if l, err = p.take(ctx, issue, seen); err != nil {
			return err
		}
	} else if seen.current() {
		return nil
	}
	if l.Project != p.project || l.Status == string(api.StatusCancelled) || issue.Comments == 0 {
		return nil
	}
	return p.readComments(ctx, l)
}

// write is a transaction that does nothing if the project has been archived, deleted or given another repository since the pass began.
func (p *pass) write(ctx context.Context, fn func(tx *call.Tx) error) error {
	return p.pipeline.System(ctx, func(tx *call.Tx) error {
		if remote := p.remoteOf(tx.Roster.Projects[p.project]); remote == nil || remote.ID() != p.name {
			return nil
		}
		return fn(tx)
	})
}

func (p *pass) tellOnce(ctx context.Context, subject, task string, says words.Phrase) error {
	if slices.Contains(p.told, subject) {
		return nil
	}
	p.told = append(p.told, subject)
	return p.write(ctx, func(tx *call.Tx) error {
		added, err := issuedb.New(tx).NoticeAdd(ctx, p.project, subject)
		if added > 0 {
			tx.Notice(p.project, task, says)
		}
		return err
	})
}

// forget lets a notice be given again, once its cause has gone.
func (p *pass) forget(ctx context.Context, subject string) error {
	if !slices.Contains(p.told, subject) {
		return nil
	}
	return issuedb.New(p.pipeline.DB).NoticeDelete(ctx, p.project, subject)
}
