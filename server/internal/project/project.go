// Package project keeps projects and the board's own settings.
package project

import (
	"context"
	"maps"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/repository"
	"uix.su/teamboard/server/internal/roster"
)

type rules struct{ forges *repository.Forges }

// Register adds the operations to p. A project's repository is connected through forges.
func Register(p *call.Pipeline, forges *repository.Forges) {
	r := rules{forges}
	call.HandleSteps(p, api.ProjectCreate, r.create)
	call.HandleSteps(p, api.ProjectUpdate, r.update)
	call.Handle(p, api.ProjectGet, get)
	call.Handle(p, api.ProjectList, list)
	call.Handle(p, api.BoardGet, getBoard)
	call.Handle(p, api.BoardUpdate, updateBoard)
}

func get(_ context.Context, tx *call.Tx, in api.ProjectInput) (api.Project, error) {
	project, err := tx.Project(in.Project)
	if err != nil {
		return api.Project{}, err
	}
	return project.Project, nil
}

func list(_ context.Context, tx *call.Tx, in api.ProjectListInput) (api.List[api.Project], error) {
	after, err := call.After[string](tx, in.Page)
	if err != nil {
		return api.List[api.Project]{}, err
	}
	var items []api.Project
	for _, key := range slices.Sorted(maps.Keys(tx.Roster.Projects)) {
		if tx.Actor.Sees(key) && (in.Archived || !tx.Roster.Archived(key)) && (after == nil || key > *after) {
			items = append(items, tx.Roster.Projects[key].Project)
		}
	}
	return call.List(tx, in.Page, items, func(i int) string { return items[i].Key })
}

// siblings resolves the projects whose code another's runs get to read.
func siblings(tx *call.Tx, names []string, project string) (keys []string, err error) {
	for _, name := range names {
		switch sibling, err := tx.Project(name); {
		case strings.EqualFold(name, project):
			return nil, words.Invalid("siblings", "project.own_sibling", "project", project)
		case err != nil:
			return nil, words.Invalid("siblings", "project.not_found", "project", name)
		default:
			keys = append(keys, sibling.Key)
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys), nil
}

// responder resolves the agent that is to answer in a project, or in the team room.
func responder(tx *call.Tx, name, project string) (string, error) {
	if name == "" {
		return "", nil
	}
	switch member := tx.Roster.Members[strings.ToLower(name)]; {
	case member == nil || member.Deleted || member.Kind != api.KindAgent:
		return "", words.Invalid("responder", "project.no_agent", "member", name)
	case member.Disabled:
		return "", words.Invalid("responder", "erase.responder_disabled", "member", member.Name)
	case !roster.Sees(member.Member, project):
		return "", words.Invalid("responder", "project.unseen", "member", member.Name, "project", project)
	default:
		return member.Name, nil
	}
}
