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
	p.EveryOrWhen(name, interval, nil, fn)
}

// EveryOrWhen is Every for work that a signal on wake may also start.
func (p *Pipeline) EveryOrWhen(name string, interval time.Duration, wake <-chan struct{}, fn func(ctx context.Context) error) {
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
			case <-wake:
			}
		}
	})
}

// Daily runs a clean-up on the leader, when it is elected and then every day.
func (p *Pipeline) Daily(name string, fn func(ctx context.Context) error) { p.chores[chore{name}] = fn }

type chore struct{ name string }

func (c chore) Kind() string { return "clean_" + c.name }

const statisticsInterval = time.Second

// analyzeAfterGrowth looks at the tables' sizes whenever the log has grown by as much as a large write adds.
func (p *Pipeline) analyzeAfterGrowth() func(context.Context) error {
	var seen int64
	return func(ctx context.Context) error {
		head := p.Feed.Position().Head
		if head >= seen && head < seen+largeWrite {
			return nil
		}
		seen = head
		return p.DB.AnalyzeGrown(ctx)
	}
}

// Start begins the background work. stop ends it and waits.
func (p *Pipeline) Start(ctx context.Context) (stop func(), err error) {
	config := &river.Config{
		Queues: map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: 8}}, Workers: river.NewWorkers(),
		// No clean-up is urgent, and listening would take a connection.
		PollOnly:             true,
		JobTimeout:           10 * time.Minute,
		RescueStuckJobsAfter: 11 * time.Minute,
		Logger:               slog.New(warningsOnly{p.Log.Handler()}),
	}
	for job, fn := range p.chores {
		river.AddWorkerArgs(config.Workers, job, river.WorkFunc(func(ctx context.Context, _ *river.Job[chore]) error { return fn(ctx) }))
		config.PeriodicJobs = append(config.PeriodicJobs, river.NewPeriodicJob(river.PeriodicInterval(24*time.Hour),
			func() (river.JobArgs, *river.InsertOpts) { return job, &river.InsertOpts{MaxAttempts: 3} },
			&river.PeriodicJobOpts{RunOnStart: true}))
	}
	jobs, err := river.NewClient(riverpgxv5.New(p.DB.Pool), config)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	if err := jobs.Start(ctx); err != nil {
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
		<-jobs.Stopped()
	}, nil
}

// warningsOnly keeps River's routine reports out of the log.
type warningsOnly struct{ slog.Handler }

func (h warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}
