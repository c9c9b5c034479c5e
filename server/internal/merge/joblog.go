package merge

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"uix.su/teamboard/internal/excerpt"
	"uix.su/teamboard/internal/mask"
	"uix.su/teamboard/server/forge"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/contexts"
	"uix.su/teamboard/server/internal/review"
)

const (
	// The logs of maxLogs failed jobs are read, each to its last maxLogRead bytes. Their excerpts share maxLogsKept.
	maxLogs     = 4
	maxLogRead  = 1 << 20
	maxLogsKept = 24 << 10
	// logWait is the longest that a task's return waits for them.
	logWait = 5 * time.Second
)

// readLogs describes failed jobs, with those of their logs that can be had at once.
func (p *pass) readLogs(ctx context.Context, commit string, failed []forge.Status) []review.FailedJob {
	defer p.watchdog.rest()()
	ctx, cancel := context.WithTimeout(ctx, logWait)
	defer cancel()
	// A job is mostly cancelled because another has failed, and that one's log says why.
	failed = slices.Concat(
		slices.DeleteFunc(slices.Clone(failed), func(s forge.Status) bool { return s.Cancelled }),
		slices.DeleteFunc(slices.Clone(failed), func(s forge.Status) bool { return !s.Cancelled }))
	reader, able := p.hosted.(forge.JobReader)
	jobs := make([]review.FailedJob, len(failed))
	var reading sync.WaitGroup
	for i, status := range failed {
		jobs[i] = review.FailedJob{
			Context: contexts.Name(status.Context), URL: webPage(status.URL),
			Description: call.Clip(strings.Join(strings.Fields(mask.Likely(status.Description)), " "), 300),
		}
		if !able || i >= maxLogs {
			continue
		}
		reading.Go(func() {
			log, err := reader.JobLog(ctx, commit, status, maxLogRead)
			if err == nil {
				// Masking comes first, since an excerpt may cut a secret in two.
				jobs[i].Log = excerpt.Of(mask.Likely(excerpt.Plain(log)), maxLogsKept/min(len(failed), maxLogs))
			} else if !errors.Is(err, forge.ErrNoJob) {
				p.pipeline.Log.WarnContext(ctx, "a failed job's log was not read", "project", p.project, "job", jobs[i].Context, "error", err)
				jobs[i].Log = "The tracker could not read this job's log: " + call.Clip(mask.Likely(err.Error()), 500)
			}
		})
	}
	reading.Wait()
	return jobs
}

// webPage returns an address that is fit for a link, or "".
func webPage(address string) string {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || len(address) > 1000 {
		return ""
	}
	u.User = nil
	return u.String()
}
