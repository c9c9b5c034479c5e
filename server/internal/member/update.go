package member

import (
	"cmp"
	"context"
	"reflect"
	"slices"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/authority"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/dispatch"
	"uix.su/teamboard/server/internal/member/memberdb"
	"uix.su/teamboard/server/internal/roster"
)

func update(ctx context.Context, tx *call.Tx, in api.MemberUpdateInput) (api.Member, error) {
	before, err := find(ctx, tx, in.Member)
	if err != nil {
		return before, err
	}
	if err := authority.MayUpdateMember(tx.Actor, before, in); err != nil {
		return before, err
	}
	if err := call.Unchanged(in.Expect, in, roster.Shown(tx.Actor.Member, before)); err != nil {
		return before, err
	}
	paused := authority.Pause{On: before.Paused, By: tx.Roster.Members[before.Name].PausedBy}
	pause, err := authority.SetPause(tx.Actor, paused, in.Paused)
	if err != nil {
		return before, err
	}
	m := before
	in.Disabled.Apply(&m.Disabled)
	if err := applyFields(tx, &m, in.MemberFields); err != nil {
		return m, err
	}
	if err := applyOffer(&m, in, tx.Actor.Name == m.Name); err != nil {
		return m, err
	}
	if tx.Actor.Name == m.Name && in.Commands.Given {
		roster.DoubtTakes(tx.Tx, m.Name)
	}
	// A runner states its capabilities at every connection, and the feed should not hear of that.
	if reflect.DeepEqual(m, before) && pause == paused {
		return roster.Shown(tx.Actor.Member, m), nil
	}
	if isOwner(before) && !isOwner(m) {
		if owners(tx.Roster) == 1 {
			return m, words.Refuse(api.CodeConflict, "member.last_owner", "member", m.Name)
		}
		if err := keepAnOwnerIn(ctx, tx, m.Name); err != nil {
			return m, err
		}
	}
	return save(ctx, tx, m, pause.By)
}

// applyFields gives m new slices, since the roster shares the old ones.
func applyFields(tx *call.Tx, m *api.Member, in api.MemberFields) (err error) {
	m.Level = cmp.Or(in.Level, m.Level)
	if err := authority.MayHaveLevel(m.Kind, m.Level); err != nil {
		return err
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
		project, err := tx.Roster.Project(call.Tracker.Member, key)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(keys, project.Key) {
			keys = append(keys, project.Key)
		}
	}
	return keys, nil
}

// save stores a member, and follows the change through to runs and tasks.
func save(ctx context.Context, tx *call.Tx, m api.Member, pausedBy string) (_ api.Member, err error) {
	if m.Disabled {
		stopResponding(tx, m.Name)
		// Enabling the person again must not bring an old link or browser back to life.
		if _, err := endSignIns(ctx, memberdb.New(tx), m.Name, ""); err != nil {
			return m, err
		}
	}
	roster.PutMember(tx.Tx, m, pausedBy)
	if m, err = Announce(ctx, tx, m.Name); err != nil {
		return m, err
	}
	return m, dispatch.Reconcile(ctx, tx)
}

func isOwner(m api.Member) bool { return m.Level == api.LevelOwner && !m.Disabled }

func owners(team *roster.Roster) (count int) {
	for _, m := range team.Members {
		if isOwner(m.Member) {
			count++
		}
	}
	return count
}
