package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/runner/internal/checkout"
)

const tidyInterval = 10 * time.Minute

// Sweep lists the checkouts, and says which can go because all their work is
// merged or pushed. It removes those only if remove is set.
func Sweep(ctx context.Context, config Config, remove bool, out io.Writer) error {
	workers, err := config.workers()
	var failures []error
	for _, w := range workers {
		failures = append(failures, w.blame(w.sweep(ctx, remove, out)))
	}
	return errors.Join(err, errors.Join(failures...))
}

func (w *worker) sweep(ctx context.Context, remove bool, out io.Writer) error {
	defer w.close()
	if err := w.visit(ctx); err != nil {
		return err
	}
	if err := w.openStore(ctx); err != nil {
		return err
	}
	if remove {
		if err := w.claimStore(ctx); err != nil {
			return fmt.Errorf("%w, and it removes checkouts by itself", err)
		}
		if err := w.store.RemoveScratch(ctx); err != nil {
			return err
		}
	}
	records, err := w.store.Records()
	report := ""
	for _, record := range records {
		line, failed := w.tidy(ctx, w.client, record.Task, tidying{preview: !remove})
		if failed != nil {
			line = "keep: " + failed.Error()
		}
		if line != "" {
			report += fmt.Sprintf("%s/tasks/%s\t%s\n", w.store.Root, record.Task, line)
		}
	}
	if report == "" {
		report = w.store.Root + " has no checkouts\n"
	}
	_, unwritten := io.WriteString(out, report)
	return errors.Join(err, unwritten)
}

// visit reaches the tracker over HTTP, for a command that must not wait for it.
func (w *worker) visit(ctx context.Context) error {
	if err := w.newClient(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	return w.identify(ctx, w.client)
}

// markUntidy may drop a task when many wait, since the next round finds it.
func (w *worker) markUntidy(task string) {
	select {
	case w.untidy <- task:
	default:
	}
}

// keepTidy removes a checkout when its task closes or it has long been idle.
// Each round also pushes what a killed runner or a failed push left behind.
func (w *worker) keepTidy(ctx context.Context) {
	tidy := func(task string, how tidying) {
		how.keepIdle = w.config.KeepIdle.or(defaultKeepIdle)
		if _, err := w.tidy(ctx, w.socket, task, how); err != nil && ctx.Err() == nil {
			w.log.Warn("a checkout is kept", "task", task, "error", err)
		}
	}
	round := time.NewTimer(0)
	defer round.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case task := <-w.untidy:
			tidy(task, tidying{})
		case <-round.C:
			records, _ := w.store.Records() // what cannot be listed is left alone
			for _, record := range records {
				tidy(record.Task, tidying{push: true})
			}
			round.Reset(tidyInterval)
		}
	}
}

type tidying struct {
	preview, push bool
	// keepIdle spares an open task's checkout, whose next run then needs no setup.
	keepIdle time.Duration
}

// tidy removes one checkout if nothing would be lost, and says what it did.
func (w *worker) tidy(ctx context.Context, caller api.Caller, key string, how tidying) (string, error) {
	c, err := w.store.Idle(key)
	if errors.Is(err, checkout.ErrInUse) || errors.Is(err, os.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	defer c.Close()
	task, err := api.TaskGet.Call(ctx, caller, api.TaskInput{Task: key})
	if err != nil && api.CodeOf(err) != api.CodeNotFound {
		return "", err
	}
	record := c.Record()
	ours := task.CreatedAt.Equal(record.Created)
	open := ours && !task.Status.Closed()
	if open && task.Holder == w.store.Member && !how.push {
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
		if how.push && ours {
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
	return line, c.Forget()
}
