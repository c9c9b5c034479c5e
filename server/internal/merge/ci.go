package merge

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/forge"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/merge/mr"
	"uix.su/teamboard/server/internal/review"
	"uix.su/teamboard/server/internal/task"
)

// readCI judges the statuses on the exact head. Gitea itself would merge over a failure.
func (p *pass) readCI(ctx context.Context, m *request) error {
	if !m.policy.CI || m.Status() != api.StatusInReview {
		return nil
	}
	if p.hosted == nil {
		return p.setCI(ctx, m, awaiting(words.New("wait.no_ci"), true))
	}
	statuses, err := p.hosted.Statuses(ctx, m.MR.Head)
	if err != nil {
		return err
	}
	statuses = slices.DeleteFunc(statuses, func(s forge.Status) bool { return s.Context == forge.StatusContext })
	var failed []forge.Status
	var awaited []string
	for _, status := range statuses {
		if status.State == forge.Failure {
			failed = append(failed, status)
		} else if status.State != forge.Success {
			awaited = append(awaited, fmt.Sprintf("%s (%s)", status.Context, status.State))
		}
	}
	silent := p.pipeline.Now().Sub(m.state.Revision.HeadAt) > p.CIWait
	switch {
	case len(failed) > 0:
		return p.change(ctx, m, func(ctx context.Context, set *task.Set, t *task.Task) error {
			return review.Return(ctx, set, t, failures(failed), nil)
		})
	case len(statuses) == 0:
		return p.setCI(ctx, m, awaiting(words.New("wait.ci_nothing"), silent))
	case len(awaited) > 0:
		return p.setCI(ctx, m, awaiting(words.New("wait.ci_pending", "contexts", call.Clip(strings.Join(awaited, ", "), 500)), silent))
	}
	return p.setCI(ctx, m, mr.CI{Green: true})
}

func awaiting(says words.Phrase, silent bool) mr.CI {
	return mr.CI{Text: says.String(), Wording: says.Wording(), Silent: silent}
}

func (p *pass) setCI(ctx context.Context, m *request, ci mr.CI) error {
	if m.MR.CI == ci {
		return nil
	}
	return p.change(ctx, m, func(_ context.Context, _ *task.Set, t *task.Task) error {
		t.MR.CI = ci
		return nil
	})
}
