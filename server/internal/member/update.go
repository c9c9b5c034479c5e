package member

import (
	"cmp"
	"context"
	"encoding/json"
	"reflect"
	"slices"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/member/memberdb"
)

func update(ctx context.Context, tx *call.Tx, in api.MemberUpdateInput) (api.Member, error) {
	before, err := find(ctx, tx, in.Member)
	if err != nil {
		return before, err
	}
	if err := mayUpdate(tx.Actor, before, in); err != nil {
		return before, err
	}
	m := before
	in.Disabled.Apply(&m.Disabled)
	if err := applyFields(tx, &m, in.MemberFields); err != nil {
		return m, err
	}
	// A runner states its capabilities at every connection, and the feed should not hear of that.
	if reflect.DeepEqual(m, before) {
		return m, nil
	}
	if isOwner(before) && !isOwner(m) && owners(tx.Roster) == 1 {
		return m, api.Errorf(api.CodeConflict, "%s is the last owner; make another person an owner first", m.Name)
	}
	if err := save(ctx, memberdb.New(tx), m); err != nil {
		return m, err
	}
	return Announce(ctx, tx, m.Name)
}

func mayUpdate(actor call.Actor, target api.Member, in api.MemberUpdateInput) error {
	self := actor.Name == target.Name
	offers := in.Capabilities.Given || in.Commands.Given
	switch {
	case in.Level != "" || in.Projects.Given || in.Runner.Given || in.DailyBudget.Given || in.Disabled.Given:
		return actor.Need(api.LevelOwner, "change a member's rights or budget")
	case offers && (!self || actor.Via != ""):
		return actor.Need(api.LevelOwner, "change another member's capabilities or commands")
	case !in.Paused.Given:
		return nil
	case actor.Kind == api.KindBridge:
		return api.Errorf(api.CodeForbidden, "a bridge pauses only for a linked account; send on_behalf_of")
	case self && !actor.Person() && !in.Paused.Value:
		return api.Errorf(api.CodeForbidden, "an agent cannot resume itself; ask a person")
	case actor.Level != api.LevelOwner && target.Projects != nil && !self && actor.Projects != nil && !slices.ContainsFunc(target.Projects, actor.Sees):
		return api.Errorf(api.CodeForbidden, "%s works in none of your projects; ask an owner", target.Name)
	}
	return actor.Need(api.LevelManager, "pause or resume a member")
}

// applyFields gives m new slices, since the roster shares the old ones.
func applyFields(tx *call.Tx, m *api.Member, in api.MemberFields) (err error) {
	m.Level = cmp.Or(in.Level, m.Level)
	if m.Level == api.LevelOwner && m.Kind != api.KindHuman {
		return api.Invalid("level", "only a human can be an owner; use manager")
	}
	in.Runner.Apply(&m.Runner)
	in.Paused.Apply(&m.Paused)
	if in.DailyBudget.Null {
		m.DailyBudget = api.Budget{}
	}
	m.DailyBudget = in.DailyBudget.Value.Over(m.DailyBudget)
	if in.Projects.Given {
		if m.Projects, err = projectKeys(tx, in.Projects); err != nil {
			return err
		}
	}
	if in.Capabilities.Given {
		if m.Capabilities, err = call.Names("capabilities", api.FoldCapabilities(in.Capabilities.Value)); err != nil {
			return err
		}
	}
	if in.Commands.Given {
		m.Commands, err = call.Names("commands", in.Commands.Value)
	}
	return err
}

// projectKeys keeps nil, which is every project, apart from the empty list.
func projectKeys(tx *call.Tx, in api.Patch[[]string]) ([]string, error) {
	if in.Null {
		return nil, nil
	}
	keys := []string{}
	for _, key := range in.Value {
		project, err := tx.Roster.Project(call.Tracker, key)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(keys, project.Key) {
			keys = append(keys, project.Key)
		}
	}
	return keys, nil
}

func save(ctx context.Context, db *memberdb.Queries, m api.Member) error {
	budget, err := json.Marshal(m.DailyBudget)
	if err != nil {
		return err
	}
	if m.Disabled {
		// Enabling the person again must not bring an old link or browser back to life.
		if _, err := endSignIns(ctx, db, m.Name, ""); err != nil {
			return err
		}
	}
	return db.MemberUpdate(ctx, memberdb.MemberUpdateParams{
		Name: m.Name, Level: string(m.Level), Projects: m.Projects, Capabilities: m.Capabilities, Runner: m.Runner,
		Commands: m.Commands, Paused: m.Paused, Disabled: m.Disabled, DailyBudget: budget,
	})
}

func isOwner(m api.Member) bool { return m.Level == api.LevelOwner && !m.Disabled }

func owners(roster *call.Roster) (count int) {
	for _, m := range roster.Members {
		if isOwner(m.Member) {
			count++
		}
	}
	return count
}
