package member

import (
	"context"
	"regexp"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/budget"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/project"
	"uix.su/teamboard/server/internal/roster"
)

// newAgentRuns bounds an agent's day from the start, before anyone thinks of a budget.
const newAgentRuns = 200

var (
	namePattern = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9-]{0,31}$`)
	errBadName  = words.Invalid("name", "input.slug", "limit", 31)
)

func create(ctx context.Context, tx *call.Tx, in api.MemberCreateInput) (api.NewMember, error) {
	member, err := Create(ctx, tx, in)
	if err != nil {
		return api.NewMember{}, err
	}
	token, err := IssueToken(ctx, tx, member.Name, firstTokenLabel, false)
	made := api.NewMember{Member: member, Token: token.Token}
	if err == nil && in.LoginLink {
		made.LoginLink, err = personLink(ctx, tx, member.Name)
	}
	if err == nil && in.Responder {
		err = project.MakeResponder(ctx, tx, member)
	}
	return made, err
}

// Create adds a member that has no token yet.
func Create(ctx context.Context, tx *call.Tx, in api.MemberCreateInput) (api.Member, error) {
	m := api.Member{Name: strings.ToLower(in.Name), Kind: in.Kind, Level: api.LevelWorker, Capabilities: []string{}, Commands: []string{}}
	if old := tx.Roster.Members[m.Name]; old != nil && old.Deleted {
		if freed, err := roster.FreeName(ctx, tx.Tx, m.Name); err != nil {
			return m, err
		} else if !freed {
			return m, words.Refuse(api.CodeConflict, "erase.name_taken", "member", m.Name)
		}
		if err := tx.ReloadRoster(ctx); err != nil {
			return m, err
		}
	}
	switch {
	case !namePattern.MatchString(in.Name):
		return m, errBadName
	case tx.Roster.Members[m.Name] != nil:
		return m, words.Refuse(api.CodeConflict, "member.exists", "member", m.Name)
	case m.Kind == api.KindAgent:
		m.DailyBudget = api.Budget{Runs: new(newAgentRuns), Tasks: new(budget.DailyTasks)}
	}
	if err := applyFields(tx, &m, in.MemberFields); err != nil {
		return m, err
	}
	return save(ctx, tx, m, "")
}
