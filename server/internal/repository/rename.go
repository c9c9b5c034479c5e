package repository

import (
	"context"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/forge"
)

// Rename holds the IDs that one repository has at two addresses.
type Rename struct{ From, To string }

// Renamed asks the host whether two different addresses lead to one repository. It returns nil unless the host says so.
func (r *Forges) Renamed(ctx context.Context, from, to *api.Repo) *Rename {
	if from == nil || to == nil || from.URL == to.URL || from.Forge != to.Forge {
		return nil
	}
	oldID, was := r.identify(ctx, *from)
	newID, is := r.identify(ctx, *to)
	if was == "" || was != is {
		return nil
	}
	return &Rename{oldID, newID}
}

// identify returns no lasting id for plain git, or for a host that does not answer.
func (r *Forges) identify(ctx context.Context, repo api.Repo) (id, lasting string) {
	remote, _ := r.Open(repo)
	tracker, hosted := remote.(forge.IssueTracker)
	if !hosted {
		return "", ""
	}
	lasting, _ = tracker.LastingID(ctx)
	return remote.ID(), lasting
}
