package sweep

import (
	"context"
	"log/slog"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/runner/internal/checkout"
)

const roundInterval = 10 * time.Minute

// Janitor removes a working runner's checkout when its task closes or it has long been idle.
type Janitor struct {
	tidier   tidier
	keepIdle func() time.Duration
	log      *slog.Logger
	// candidates names tasks whose checkouts may have become needless.
	candidates chan string
}

// NewJanitor returns a Janitor that spares an open task's checkout for keepIdle after its last run.
func NewJanitor(tracker api.Caller, store *checkout.Store, keepIdle func() time.Duration, log *slog.Logger) *Janitor {
	return &Janitor{tidier: tidier{tracker, store}, keepIdle: keepIdle, log: log, candidates: make(chan string, 1024)}
}

// Consider has a task's checkout looked at soon. It may drop a task when many wait, since the next round finds it.
func (j *Janitor) Consider(task string) {
	select {
	case j.candidates <- task:
	default:
	}
}

// Run works until ctx ends. Each round over all checkouts also pushes what was left unpushed.
func (j *Janitor) Run(ctx context.Context) {
	round := time.NewTimer(0)
	defer round.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case task := <-j.candidates:
			j.tidy(ctx, task, tidyOptions{keepIdle: j.keepIdle()})
		case <-round.C:
			records, _ := j.tidier.store.Records() // what cannot be listed is left alone
			for _, record := range records {
				j.tidy(ctx, record.Task, tidyOptions{keepIdle: j.keepIdle(), push: true})
			}
			round.Reset(roundInterval)
		}
	}
}

func (j *Janitor) tidy(ctx context.Context, task string, how tidyOptions) {
	if _, err := j.tidier.tidy(ctx, task, how); err != nil && ctx.Err() == nil {
		j.log.Warn("a checkout is kept", "task", task, "error", err)
	}
}
