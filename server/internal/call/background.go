package call

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
)

// Go runs loop on every server, from Start until its context ends.
func (p *Pipeline) Go(loop func(ctx context.Context)) { p.loops = append(p.loops, loop) }

// Every runs fn on every server at an interval, and logs its errors.
func (p *Pipeline) Every(name string, interval time.Duration, fn func(ctx context.Context) error) {
	p.Go(func(ctx context.Context) {
		ticker := time.NewTicker(interval)
		defer ticker.Stop()
		for failing := false; ; {
			err := fn(ctx)
			if err != nil && !failing && ctx.Err() == nil {
				p.Log.Warn("background work failed", "work", name, "error", err)
			}
			failing = err != nil
			select {
			case <-ctx.Done():
				return
			case <-ticker.C:
			}
		}
	})
}

// Daily runs a clean-up on the leader, when it is elected and then every day.
func (p *Pipeline) Daily(name string, fn func(ctx context.Context) error) {
	job := chore{name}
	river.AddWorkerArgs(p.Workers, job, river.WorkFunc(func(ctx context.Context, _ *river.Job[chore]) error { return fn(ctx) }))
	p.periodic = append(p.periodic, river.NewPeriodicJob(river.PeriodicInterval(24*time.Hour),
		func() (river.JobArgs, *river.InsertOpts) { return job, &river.InsertOpts{MaxAttempts: 3} },
		&river.PeriodicJobOpts{RunOnStart: true}))
}

type chore struct{ name string }

func (c chore) Kind() string { return "clean_" + c.name }

// Start begins the background work. stop ends it and waits.
func (p *Pipeline) Start(ctx context.Context) (stop func(), err error) {
	p.jobs, err = river.NewClient(riverpgxv5.New(p.DB.Pool), &river.Config{
		Queues:               map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: 16}},
		Workers:              p.Workers,
		PeriodicJobs:         p.periodic,
		FetchCooldown:        20 * time.Millisecond,
		JobTimeout:           10 * time.Minute,
		RescueStuckJobsAfter: 11 * time.Minute,
		Logger:               slog.New(warningsOnly{p.Log.Handler()}),
	})
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	if err := p.jobs.Start(ctx); err != nil {
		cancel()
		return nil, err
	}
	var loops sync.WaitGroup
	for _, loop := range p.loops {
		loops.Go(func() { loop(ctx) })
	}
	return func() {
		cancel()
		loops.Wait()
		<-p.jobs.Stopped()
	}, nil
}

// warningsOnly keeps River's routine reports out of the log.
type warningsOnly struct{ slog.Handler }

func (h warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}
