package issue

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/stranger"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/forge"
	"uix.su/teamboard/server/internal/authority"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/issue/issuedb"
	"uix.su/teamboard/server/internal/outside"
	"uix.su/teamboard/server/internal/plan"
	"uix.su/teamboard/server/internal/repository"
	"uix.su/teamboard/server/internal/roster"
	"uix.su/teamboard/server/internal/store"
	"uix.su/teamboard/server/internal/task"
)

// take makes a task of a labelled issue, if its labeller may. One that is refused is judged again by each pass, since rights change.
func (p *pass) take(ctx context.Context, issue forge.Issue, seen *sighting) (made link, err error) {
	if !seen.current() {
		began := time.Now()
		if seen.labeller, err = p.tracker.Labeller(ctx, issue.Number, p.rule.Label); err != nil {
			return made, err
		}
		seen.readAt = began
	}
	if seen.labeller == "" {
		return made, nil
	}
	identity := repository.Identity(p.repo.Forge, seen.labeller)
	if home, _ := p.home(p.team, identity); home == "" {
		says := refusal(p.team.Linked(identity), identity, issue)
		return made, p.tellOnce(ctx, says.Code()+" "+strings.ToLower(identity), "", says)
	} else if home != p.project {
		return made, nil
	}
	err = p.write(ctx, func(tx *call.Tx) (err error) {
		made, err = p.create(ctx, tx, issue, identity)
		return err
	})
	seen.readAt = time.Time{} // its comments are yet to be read
	return made, err
}

func refusal(member *roster.Member, identity string, issue forge.Issue) words.Phrase {
	if member == nil {
		return words.New("notice.issue_unlinked", "identity", identity, "url", issue.URL)
	}
	return words.New("notice.issue_refused", "identity", identity, "url", issue.URL)
}

// home returns the project that takes an issue with this pass's label, and the status of its task there. Of several
// on one repository it is the first by key in which the labeller may make a task, so every server chooses alike.
func (p *pass) home(team *roster.Roster, identity string) (string, api.Status) {
	member := team.Linked(identity)
	if member == nil || member.Kind != api.KindHuman {
		return "", ""
	}
	for _, key := range slices.Sorted(maps.Keys(team.Projects)) {
		rule := team.Projects[key].Issues
		if rule == nil || !strings.EqualFold(rule.Label, p.rule.Label) || !roster.CanWork(member.Member, key) {
			continue
		}
		if remote := p.remoteOf(team.Projects[key]); remote == nil || remote.ID() != p.name {
			continue
		}
		// A label starts no work that its member could not start on the board.
		if authority.MayPlace(call.Actor{Member: member.Member}, authority.Subject{Task: authority.Task{Task: api.Task{Status: rule.Status}}}) != nil {
			return key, api.StatusBacklog
		}
		return key, rule.Status
	}
	return "", ""
}

// create holds the board's lock, under which it asks again whether the labeller may, and whether another pass was first.
func (p *pass) create(ctx context.Context, tx *call.Tx, issue forge.Issue, identity string) (made link, err error) {
	home, status := p.home(tx.Roster, identity)
	if _, err := issuedb.New(tx).IssueGet(ctx, p.id, issue.Number); !store.Missing(err) {
		return made, err
	} else if home != p.project {
		return made, nil
	}
	text := outside.Text{Title: issue.Title, Body: issue.Body}
	origin := fmt.Sprintf("from [issue #%d](%s), which the account `%s` wrote and %s labelled",
		issue.Number, issue.URL, stranger.Line(repository.Identity(p.repo.Forge, issue.Author)), tx.Roster.Linked(identity).Name)
	planned := api.PlannedTask{Title: text.Heading(fmt.Sprintf("Issue #%d", issue.Number)),
		TaskFields: api.TaskFields{Description: api.Set(text.Description(origin)), Labels: api.Set([]string{p.rule.Label})}}
	err = tx.As(outside.Actor(via(issue.Number)), func() error {
		tasks, err := plan.Create(ctx, task.Open(tx), task.Graph{Project: p.project, Status: status, Tasks: []task.New{{PlannedTask: planned}}})
		if err != nil {
			return err
		}
		made = link{Number: issue.Number, Task: tasks[0].Key, Project: p.project, Status: string(status)}
		return issuedb.New(tx).IssueInsert(ctx, issuedb.IssueInsertParams{Repository: p.id, Number: issue.Number, Task: made.Task, Url: issue.URL})
	})
	return made, err
}

func via(number int64) string { return fmt.Sprintf("issue #%d", number) }
