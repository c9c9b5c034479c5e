package work

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"uix.su/teamboard/internal/inert"
	"uix.su/teamboard/runner/internal/checkout"
	"uix.su/teamboard/runner/internal/run"
	"uix.su/teamboard/runner/internal/transcript"
	"uix.su/teamboard/runner/internal/wait"
)

// saver pushes a run's checkout to the run's ref. It implements tools.Work.
type saver struct {
	run      *run.Run
	checkout *checkout.Checkout
}

// saveEvery saves in the background until the run is over or stop is called, which waits for it.
func (s saver) saveEvery(ctx context.Context, interval time.Duration) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var saving sync.WaitGroup
	saving.Go(func() {
		for wait.Sleep(ctx, interval) && !s.run.Lease.Over() {
			s.Save(ctx)
		}
	})
	return func() {
		cancel()
		saving.Wait()
	}
}

// Save pushes unfinished work. After a failure the next save tries again.
func (s saver) Save(ctx context.Context) {
	if err := s.checkout.Save(ctx); err != nil && ctx.Err() == nil {
		s.run.Log.Warn("cannot save the work", "error", s.run.Reason(err.Error()))
		s.run.Transcript.Note("The work could not be saved: " + err.Error())
	}
}

// Commit commits what is left and pushes it, for a submission.
func (s saver) Commit(ctx context.Context, result string, include []string) (string, error) {
	if s.run.Lease.Over() {
		return "", run.ErrOver
	}
	if err := s.checkout.Include(ctx, include); err != nil {
		return "", err
	}
	title := strings.Join(strings.Fields(s.run.Mask.Text(s.run.Subject.Title)), " ")
	head, err := s.checkout.Commit(ctx, inert.Text(fmt.Sprintf("%s: %s\n\n%s\n", s.run.Task, title, transcript.Clip(result, 2000))))
	if _, ok := errors.AsType[*checkout.PushError](err); ok {
		s.run.Transcript.Note("The push failed: " + err.Error())
	}
	return head, err
}
