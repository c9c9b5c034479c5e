// Package sweep removes the checkouts whose work is merged or pushed: by itself
// while a runner works, and on command while none does.
package sweep

import (
	"context"
	"errors"
	"fmt"
	"io"

	"uix.su/teamboard/api"
	"uix.su/teamboard/runner/internal/host"
	"uix.su/teamboard/runner/internal/member"
)

// Run lists the checkouts of the member that tracker calls as, and says which can go. It removes those only if remove is set.
func Run(ctx context.Context, tracker api.Caller, h host.Host, remove bool, out io.Writer) error {
	me, err := member.IdentifyPromptly(ctx, tracker)
	if err != nil {
		return err
	}
	store, err := h.OpenStore(ctx, me.Name)
	if err != nil {
		return err
	}
	if remove {
		unlock, err := host.LockStore(store)
		if err != nil {
			return fmt.Errorf("%w, and it removes checkouts by itself", err)
		}
		defer unlock()
		if err := store.RemoveScratch(ctx); err != nil {
			return err
		}
	}
	records, err := store.Records()
	report := ""
	for _, record := range records {
		line, failed := tidier{tracker, store}.tidy(ctx, record.Task, tidyOptions{preview: !remove})
		if failed != nil {
			line = "keep: " + failed.Error()
		}
		if line != "" {
			report += fmt.Sprintf("%s/tasks/%s\t%s\n", store.Root, record.Task, line)
		}
	}
	if report == "" {
		report = store.Root + " has no checkouts\n"
	}
	_, unwritten := io.WriteString(out, report)
	return errors.Join(err, unwritten)
}
