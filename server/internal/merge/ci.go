package merge

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/forge"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/contexts"
	"uix.su/teamboard/server/internal/merge/mr"
	"uix.su/teamboard/server/internal/repository"
	"uix.su/teamboard/server/internal/review"
	"uix.su/teamboard/server/internal/task"
)

// staleFor is how long a job that was started again may go on showing its earlier result.
const staleFor = 2 * time.Minute

// readCI judges the statuses on the exact head. A forge itself may merge over a failure.
func (p *pass) readCI(ctx context.Context, m *request) error {
	if !m.policy.CI || m.Status() != api.StatusInReview {
		return nil
	}
	if p.hosted == nil {
		return p.setCI(ctx, m, awaiting(mr.CI{}, words.New("wait.no_ci"), true))
	}
	jobs, err := repository.Jobs(ctx, p.hosted, m.MR.Head)
	if err != nil {
		return err
	}
	var ci mr.CI
	if ci.Reruns, err = p.followReruns(ctx, m, jobs); err != nil {
		return err
	}
	var failed, skipped []forge.Status
	var awaited []string
	for _, job := range jobs {
		switch job.State {
		case forge.Success:
		case forge.Failure:
			failed = append(failed, job)
		case forge.Skipped:
			skipped = append(skipped, job)
		default:
			awaited = append(awaited, fmt.Sprintf("%s (%s)", job.Context, job.State))
		}
	}
	settling, err := p.settling(ctx, m, jobs)
	if err != nil {
		return err
	}
	now := p.pipeline.Now()
	silent := now.Sub(m.state.Revision.HeadAt) > p.CIWait && (ci.Since == nil || now.Sub(*ci.Since) > p.CIWait)
	switch {
	case len(failed) > 0:
		logged := p.readLogs(ctx, m.MR.Head, failed)
		return p.changeCI(ctx, m, func(ctx context.Context, set *task.Set, t *task.Task) error {
			return review.ReturnForCI(ctx, set, t, logged)
		})
	case len(jobs) == 0:
		ci = awaiting(ci, words.New("wait.ci_nothing"), silent)
	case len(awaited) > 0:
		// Skipped jobs can wait too: a failure would make the question moot, and more of them may follow.
		ci = awaiting(ci, words.New("wait.ci_pending", "contexts", call.Clip(strings.Join(awaited, ", "), 500)), silent)
	case settling > 0:
		ci = awaiting(ci, words.New("wait.ci_settling"), false)
		p.wakeAfter(m, settling)
	default:
		ci.Green, ci.Skipped = len(skipped) < len(jobs), p.names(skipped)
	}
	return p.setCI(ctx, m, ci)
}

// settling returns the time that is left for more jobs to appear on the head, so that an early green one does not pass for all of CI.
// It counts from the first job and not from the push, since a forge that is slow to start one workflow is slow to start them all.
func (p *pass) settling(ctx context.Context, m *request, jobs []forge.Status) (time.Duration, error) {
	revision := &m.state.Revision
	if p.CISettle == 0 || len(jobs) == 0 || m.MR.Green || len(m.MR.Skipped) > 0 {
		return 0, nil
	}
	if revision.JobsOn != m.MR.Head {
		revision.JobsOn, revision.JobsAt = m.MR.Head, p.pipeline.Now()
		return p.CISettle, p.remember(ctx, m)
	}
	return p.CISettle - p.pipeline.Now().Sub(revision.JobsAt), nil
}

// followReruns shows as pending those of the jobs that a person has had started again, and returns what is left to remember of that.
func (p *pass) followReruns(ctx context.Context, m *request, jobs []forge.Status) (mr.Reruns, error) {
	asked, now := m.MR.Reruns, p.pipeline.Now()
	left := mr.Reruns{Since: asked.Since}
	for i, job := range jobs {
		if attempt := mr.Attempt(job); slices.Contains(asked.Stale, attempt) && now.Sub(*asked.Since) < staleFor {
			left.Stale, jobs[i].State = append(left.Stale, attempt), forge.Pending
		}
	}
	for i, job := range jobs {
		if job.State != forge.Failure || !slices.Contains(asked.Owed, job.Context) {
			continue
		}
		if slices.ContainsFunc(jobs, func(other forge.Status) bool { return other.State == forge.Pending }) {
			left.Owed, jobs[i].State = append(left.Owed, job.Context), forge.Pending
			continue
		}
		err := repository.Rerun(ctx, p.hosted, m.MR.Head, job)
		if refusal, refused := errors.AsType[*forge.Refusal](err); refused && !refusal.Transient || errors.Is(err, forge.ErrNoJob) {
			continue // its failure stands
		} else if err != nil {
			return left, err
		}
		left.Since, left.Stale, jobs[i].State = new(now.Truncate(time.Second)), append(left.Stale, mr.Attempt(job)), forge.Pending
	}
	return left, nil
}

// names lists each job's context, followed by its twins.
func (p *pass) names(jobs []forge.Status) (all [][]string) {
	for _, job := range jobs {
		names := []string{contexts.Name(job.Context)}
		if namer, able := p.hosted.(forge.JobNamer); able {
			for _, twin := range namer.Twins(job.Context) {
				names = append(names, contexts.Name(twin))
			}
		}
		all = append(all, names)
	}
	return all
}

func awaiting(ci mr.CI, says words.Phrase, silent bool) mr.CI {
	ci.Text, ci.Wording, ci.Silent = says.String(), says.Wording(), silent
	return ci
}

func (p *pass) setCI(ctx context.Context, m *request, ci mr.CI) error {
	if m.MR.SameCI(ci) {
		return nil
	}
	return p.changeCI(ctx, m, func(_ context.Context, _ *task.Set, t *task.Task) error {
		t.MR.CI = ci
		return nil
	})
}

// changeCI is change, unless a person has had a job started again, or has waived CI, since the statuses were read.
func (p *pass) changeCI(ctx context.Context, m *request, edit edit) error {
	return p.change(ctx, m, func(ctx context.Context, set *task.Set, t *task.Task) error {
		if !t.MR.SameCI(m.MR.CI) || !set.Policy(t).CI {
			p.next = m.Key
			return errChanged
		}
		return edit(ctx, set, t)
	})
}
