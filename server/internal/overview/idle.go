package overview

import (
	"context"
	"slices"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/task"
)

// idle is the work that could start now, and that nobody is about to start.
type idle struct {
	// holds are the reviews, checks, merges and queues of ready tasks that nobody is there for.
	holds []hold
	// busy names the queues that only wait their turn.
	busy   []string
	queues map[string]*api.Unattended
}

func findIdle(ctx context.Context, tx *call.Tx, attendance *task.Attendance, projects []string) (found idle, err error) {
	away, err := absences(ctx, tx)
	if err != nil {
		return found, err
	}
	for name, wait := range away {
		if wait == nil {
			away[name] = &api.Wait{Code: api.WaitCode(api.UnattendedOffline), Subject: name}
		}
	}
	if found.holds, err = holdsGiven(ctx, tx, projects, away); err != nil {
		return found, err
	}
	// A ready task gets the reason that its card shows.
	found.holds = slices.DeleteFunc(found.holds, func(h hold) bool { return h.Queue != "" })
	found.queues, err = attendance.Queues(ctx, tx)
	for name, why := range found.queues {
		if why.Code == api.UnattendedBusy {
			found.busy = append(found.busy, name)
		} else {
			found.holds = append(found.holds, hold{demand{Queue: name}, api.Wait{Code: api.WaitCode(why.Code)}})
		}
	}
	return found, err
}

// reasons says, by key, why nobody takes those of the items that are ready.
func (found idle) reasons(ctx context.Context, tx *call.Tx, items []api.DigestItem) (map[string]*api.Unattended, error) {
	tasks, err := task.Open(tx).Load(ctx, keysOf(items))
	why := map[string]*api.Unattended{}
	for _, t := range tasks {
		why[t.Key] = found.queues[t.ReadyQueue()]
	}
	return why, err
}
