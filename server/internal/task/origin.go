package task

import (
	"context"
	"fmt"
	"strconv"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/store"
	"uix.su/teamboard/server/internal/task/taskdb"
)

// maxOriginTasks is how many tasks agents may make because of one message or task of a person's.
const maxOriginTasks = 50

// originLimit refuses tasks past the limit.
type originLimit struct {
	run    call.Fence
	member string
}

func (l *originLimit) Error() string { return l.Unwrap().Error() }

func (*originLimit) Unwrap() error {
	return api.Errorf(api.CodeForbidden, "one request may lead to at most %d tasks made by agents; make fewer, or ask a person", maxOriginTasks)
}

// charge counts an agent's new tasks against the origin of its run, and returns that origin.
func charge(ctx context.Context, tx *call.Tx, run *call.Fence, count int) (string, error) {
	if tx.Actor.Kind != api.KindAgent {
		return "", nil
	}
	if run == nil { // leaving out the run does not escape the count
		live, err := taskdb.New(tx).RunLatestLiveOf(ctx, tx.Actor.Name)
		if store.Missing(err) {
			return "", nil
		} else if err != nil {
			return "", err
		}
		run = &call.Fence{Project: live.Project, Task: live.Task, Origin: live.Origin}
	}
	total, err := taskdb.New(tx).OriginAddTasks(ctx, run.Origin, count)
	if err == nil && total > maxOriginTasks {
		err = &originLimit{*run, tx.Actor.Name}
	}
	return run.Origin, err
}

func (l *originLimit) report(ctx context.Context, tx *call.Tx) error {
	// A row of its own keeps this apart from the limit on wakes.
	first, err := taskdb.New(tx).OriginStop(ctx, l.run.Origin+"/tasks")
	if first > 0 {
		tx.Notice(l.run.Project, l.run.Task, "task_limit",
			fmt.Sprintf("%s was refused more tasks: one request may lead to at most %d made by agents.", l.member, maxOriginTasks),
			map[string]string{"member": l.member, "limit": strconv.Itoa(maxOriginTasks)})
	}
	return err
}
