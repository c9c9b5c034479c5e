package sweep

import (
	"context"
	"errors"
	"os"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/runner/internal/checkout"
)

// keepDormant is how long the session of a task that is done can still answer for it.
const keepDormant = 14 * 24 * time.Hour

// tidier decides about one checkout at a time, for the command and for the Janitor alike.
type tidier struct {
	tracker api.Caller
	store   *checkout.Store
}

type tidyOptions struct {
	// preview only says what could go.
	preview bool
	// push first saves what a killed runner or a failed push left behind.
	push bool
	// keepIdle spares an open task's checkout, whose next run then needs no setup.
	keepIdle time.Duration
}

// tidy removes one checkout if nothing would be lost, and says what it did.
func (t tidier) tidy(ctx context.Context, key string, how tidyOptions) (string, error) {
	c, err := t.store.Idle(key)
	if errors.Is(err, checkout.ErrInUse) || errors.Is(err, os.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	defer c.Close()
	if record := c.Record(); record.Dormant && time.Since(record.UsedAt) < keepDormant {
		return "", nil
	}
	task, err := api.TaskGet.Call(ctx, t.tracker, api.TaskInput{Task: key})
	if err != nil && api.CodeOf(err) != api.CodeNotFound {
		return "", err
	}
	record := c.Record()
	sameTask := task.CreatedAt.Equal(record.Created)
	open := sameTask && !task.Status.Closed()
	if open && task.Holder == t.store.Member && !how.push {
		return "keep: a run is using it", nil
	}
	spared := open && time.Since(record.UsedAt) < how.keepIdle
	if spared && !how.push {
		return "", nil
	}
	present, err := c.Present(ctx)
	if err != nil {
		return "", err
	}
	line := ""
	if present {
		if how.push && sameTask {
			if err := c.Save(ctx); err != nil || spared {
				return "", err
			}
		}
		if unsaved, err := c.Unsaved(ctx); err != nil || unsaved != "" {
			return "keep: it has " + unsaved, err
		}
		if how.preview {
			return "can go: its work is merged or pushed", nil
		}
		if err := c.Remove(ctx); err != nil {
			return "", err
		}
		line = "removed"
	}
	if open || how.preview {
		return line, nil // its session may yet be resumed
	}
	if sameTask && task.Status == api.StatusDone && record.Session.ID != "" && !record.Dormant {
		return line, c.Update(func(r *checkout.Record) { r.Dormant = true })
	}
	return line, c.Forget()
}
