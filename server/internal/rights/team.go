package rights

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/authority"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/exchange"
	"uix.su/teamboard/server/internal/file"
	"uix.su/teamboard/server/internal/roster"
)

func get(_ context.Context, tx *call.Tx, _ api.Empty) (api.Rights, error) {
	rights := api.Rights{
		DeleteAnyMessage: tx.Actor.MayCall(api.ChatDelete.Spec) == nil && authority.MayDeleteMessage(tx.Actor, api.Event{}) == nil,
		Board:            allowed(tx, "", boardActions, api.Empty{}), Workers: []string{},
		Projects: map[string]api.ProjectRights{}, Members: map[string]api.MemberRights{},
	}
	for _, spec := range api.Operations() {
		if tx.Actor.MayCall(spec) == nil {
			rights.Operations = append(rights.Operations, spec.Name)
		}
	}
	for key, project := range tx.Roster.Projects {
		if tx.Actor.Sees(key) {
			rights.Projects[key] = api.ProjectRights{May: allowed(tx, key, projectActions, project.Project)}
		}
	}
	for name, member := range tx.Roster.Members {
		if !roster.Knows(tx.Actor.Member, member.Member) {
			continue
		}
		rights.Members[name] = api.MemberRights{May: allowed(tx, "", memberActions, member.Member)}
		if roster.CanWork(member.Member, "") {
			rights.Workers = append(rights.Workers, name)
		}
	}
	slices.Sort(rights.Workers)
	return rights, nil
}

var boardActions = []action[api.Empty]{
	{"create_project", api.ProjectCreate.Spec, func(tx *call.Tx, _ api.Empty) error { return authority.MayCreateProject(tx.Actor) }},
	{"pause", api.BoardUpdate.Spec, updatingBoard(api.BoardUpdateInput{Paused: api.Set(true)})},
	{"name_responder", api.BoardUpdate.Spec, updatingBoard(api.BoardUpdateInput{Responder: api.Set("")})},
}

func updatingBoard(in api.BoardUpdateInput) func(*call.Tx, api.Empty) error {
	return func(tx *call.Tx, _ api.Empty) error { return authority.MayUpdateBoard(tx.Actor, in) }
}

var projectActions = []action[api.Project]{
	{"create_task", api.TaskCreate.Spec, placing(api.Task{Status: api.StatusBacklog})},
	{"create_ready_task", api.TaskCreate.Spec, placing(api.Task{Status: api.StatusTodo})},
	{"create_assigned_task", api.TaskCreate.Spec, placing(api.Task{Status: api.StatusBacklog, Assignee: "somebody"})},
	{"start_workflow", api.TemplateStart.Spec, nil},
	{"talk", api.ChatSend.Spec, nil},
	{"write_files", file.PutSpec, nil},
	{"import", exchange.ImportSpec, nil},
	{"pause", api.ProjectUpdate.Spec, updatingProject(api.ProjectFields{Paused: api.Set(true)})},
	{"edit", api.ProjectUpdate.Spec, updatingProject(api.ProjectFields{Instructions: api.Set("")})},
	{"archive", api.ProjectUpdate.Spec, archiving(true)},
	{"restore", api.ProjectUpdate.Spec, archiving(false)},
	{"delete", api.ProjectDelete.Spec, func(_ *call.Tx, p api.Project) error { return authority.MayDeleteProject(p) }},
}

func placing(t api.Task) func(*call.Tx, api.Project) error {
	return func(tx *call.Tx, _ api.Project) error {
		return authority.MayPlace(tx.Actor, authority.Subject{Task: authority.Task{Task: t}})
	}
}

func updatingProject(fields api.ProjectFields) func(*call.Tx, api.Project) error {
	return func(tx *call.Tx, p api.Project) error {
		return cmp.Or(authority.MayUpdateProject(tx.Actor, api.ProjectUpdateInput{ProjectFields: fields}), authority.MayWriteTo(tx.Roster, p.Key))
	}
}

var errNoChange = errors.New("it is so already")

func archiving(archived bool) func(*call.Tx, api.Project) error {
	return func(tx *call.Tx, p api.Project) error {
		if p.Archived == archived {
			return errNoChange
		}
		return authority.MayUpdateProject(tx.Actor, api.ProjectUpdateInput{Archived: api.Set(archived)})
	}
}

var memberActions = []action[api.Member]{
	{"pause", api.MemberUpdate.Spec, updatingMember(api.MemberFields{Paused: api.Set(true)})},
	{"edit", api.MemberUpdate.Spec, updatingMember(api.MemberFields{Level: api.LevelWorker})},
	{"make_owner", api.MemberUpdate.Spec, func(tx *call.Tx, m api.Member) error {
		return cmp.Or(updatingMember(api.MemberFields{Level: api.LevelOwner})(tx, m), authority.MayHaveLevel(m.Kind, api.LevelOwner))
	}},
	{"delete", api.MemberDelete.Spec, func(_ *call.Tx, m api.Member) error { return authority.MayDeleteMember(m) }},
	{"login_link", api.MemberLoginLink.Spec, func(tx *call.Tx, m api.Member) error { return authority.MayMakeLoginLink(tx.Actor, m.Name) }},
	{"unlink_account", api.SignInUnlink.Spec, func(tx *call.Tx, m api.Member) error { return authority.MayManageSignIn(tx.Actor, m.Name) }},
}

func updatingMember(fields api.MemberFields) func(*call.Tx, api.Member) error {
	return func(tx *call.Tx, m api.Member) error {
		return authority.MayUpdateMember(tx.Actor, m, api.MemberUpdateInput{MemberFields: fields})
	}
}
