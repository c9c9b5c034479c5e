// Package overview sums the board up: what needs a member, a digest to be read
// aloud, a report, and figures. It changes nothing but read marks.
package overview

import (
	"context"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/task"
)

// Register adds the operations to p.
func Register(p *call.Pipeline, attendance *task.Attendance) {
	call.Handle(p, api.InboxList, inbox)
	call.Handle(p, api.BoardDigest, digest)
	call.Handle(p, api.BoardReport, func(ctx context.Context, tx *call.Tx, in api.BoardReportInput) (api.Report, error) {
		return report(ctx, tx, attendance, in)
	})
	call.Handle(p, api.BoardInsights, insights)
	call.HandleUnlocked(p, api.InboxRead, markRead)
}

// scope makes a bridge read as the member that identity names, and returns the
// projects to sum up: the one asked for, or the team room and all that the reader sees but the archived.
func scope(tx *call.Tx, identity, project string) ([]string, error) {
	if identity != "" {
		if tx.Actor.Kind != api.KindBridge {
			return nil, words.Refuse(api.CodeForbidden, "rights.on_behalf")
		}
		if tx.Actor = call.ActingFor(tx.Roster, tx.Actor, identity); tx.Actor.Guest {
			return nil, words.Refuse(api.CodeForbidden, "rights.guest", "identity", identity)
		}
	}
	if project != "" {
		key, err := tx.ProjectFilter(project)
		return []string{key}, err
	}
	projects := []string{""}
	for key := range tx.Roster.Projects {
		if tx.Actor.Sees(key) && !tx.Roster.Archived(key) {
			projects = append(projects, key)
		}
	}
	return projects, nil
}
