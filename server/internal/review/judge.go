package review

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/ask"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/review/reviewdb"
	"uix.su/teamboard/server/internal/task"
)

// maxFruitless is how many runs for one purpose may end with no verdict before a person is asked.
const maxFruitless = 3

// judging is one look at a task in review.
type judging struct {
	tx       *call.Tx
	t        *task.Task
	policy   api.Policy
	live     []task.Run
	question *ask.Question
}

// judge goes through checks, agents' reviews and people's, stopping at the first that is missing.
func (r *Rules) judge(ctx context.Context, tx *call.Tx, t *task.Task) (_ *ask.Question, err error) {
	if t.Merging {
		awaitMerge(t)
		return nil, nil
	}
	j := &judging{tx: tx, t: t}
	if j.policy, err = task.Policy(ctx, tx, t); err != nil {
		return nil, err
	}
	// Advice is in review only for changes that it was not asked for, which may come before its workflow's gate.
	if t.Gated || t.Advice {
		j.policy.HumanApprovals = max(1, j.policy.HumanApprovals)
	}
	if j.live, err = task.LiveRuns(ctx, tx, t.Key); err != nil {
		return nil, err
	}
	for _, stage := range []func(context.Context) error{j.checks, j.approvals} {
		if err := stage(ctx); err != nil || len(t.WaitingFor) > 0 {
			return j.question, err
		}
	}
	return nil, tx.As(call.Tracker, func() error {
		// A policy that was eased leaves runs whose verdict would reach a task that has moved on.
		if len(j.live) > 0 {
			if err := r.tasks.StopRuns(ctx, tx, t, "the revision needs no more verdicts"); err != nil {
				return err
			}
		}
		return r.accept(ctx, tx, t)
	})
}

func (j *judging) checks(ctx context.Context) error {
	t := j.t
	// With a repository but no commits there is nothing to test, and nor is there in a plan.
	if !t.HasOpenMR() && (j.tx.Roster.Projects[t.Project].Repo != nil || t.Gated) {
		return nil
	}
	results, err := Checks(ctx, j.tx, t)
	if err != nil {
		return err
	}
	for _, name := range j.policy.Checks {
		if slices.ContainsFunc(results, func(c api.Check) bool { return c.Name == name && c.State == api.CheckPass && c.Head == head(t) }) {
			continue
		}
		t.Wait(api.Wait{Code: api.WaitCheck, Text: "Waits for the check " + name + ".", Subject: name})
		if j.count(func(m api.Member) bool { return m.Runner && slices.Contains(m.Commands, name) }) == 0 {
			j.ask("no_check", map[string]string{"check": name}, nil,
				"%s needs the check %s, which no runner offers. Add the command to a runner's configuration and mark its member as a runner, or change the policy.", t.Key, name)
		}
		j.want(task.WantCheck+name, 1)
	}
	if ci := t.Progress.CI; j.policy.CI && t.HasOpenMR() && !ci.Green {
		t.Wait(api.Wait{Code: api.WaitCI, Text: cmp.Or(ci.Text, "Waits for CI to report.")})
		if ci.Silent {
			j.ask("ci_silent", map[string]string{"head": t.MR.Head}, nil,
				"CI has not finished on %s, at commit %.10s. Start it again, or take ci out of the policy.", t.Key, t.MR.Head)
		}
	}
	return nil
}

func (j *judging) approvals(ctx context.Context) error {
	t := j.t
	given, err := reviewdb.New(j.tx).ReviewListApprovals(ctx, t.Key, t.Revision)
	if err != nil {
		return err
	}
	humans, agents, barred := j.policy.HumanApprovals, j.policy.AgentApprovals, map[string]bool{}
	for _, approval := range given {
		if barred[approval.Member] = true; approval.Human {
			humans--
		} else {
			agents--
		}
	}
	eligible := func(kind api.MemberKind) int {
		return j.count(func(m api.Member) bool {
			// An agent that has asked for no run yet may well turn out to review.
			reviews := kind == api.KindHuman || len(m.Takes) == 0 || slices.Contains(m.Takes, api.RunReview)
			return m.Kind == kind && reviews && !barred[m.Name] && mayApprove(m, t)
		})
	}
	switch {
	case agents > 0:
		t.Wait(api.Wait{Code: api.WaitAgentReview, Text: "Waits for an agent's review.", Subject: strconv.Itoa(agents)})
		if eligible(api.KindAgent) < agents {
			j.ask("no_reviewer", map[string]string{"kind": "agent"}, nil,
				"%s needs a review by an agent that did not work on it, and the team has too few. Add a reviewer, or change the policy.", t.Key)
		}
		j.want(task.WantReview, agents)
	case humans > 0:
		t.Wait(api.Wait{Code: api.WaitHumanReview, Text: "Waits for a person's review.", Subject: strconv.Itoa(humans)})
		if eligible(api.KindHuman) < humans {
			j.ask("no_reviewer", map[string]string{"kind": "human"}, nil,
				"%s needs more people's approvals than the team can give. Invite a person, or change the policy.", t.Key)
		}
	}
	return nil
}

// want offers runs for a purpose, until as many are live as verdicts are needed.
func (j *judging) want(purpose string, needed int) {
	for _, run := range j.live {
		if run.Kind != api.RunReply && task.Purpose(run) == purpose {
			needed--
		}
	}
	switch fruitless := j.t.Progress.Fruitless[purpose]; {
	case needed <= 0:
	case fruitless >= maxFruitless:
		j.ask("fruitless", map[string]string{"purpose": purpose}, []string{ask.Retry},
			"%d runs for the %s of %s ended with no verdict. Their transcripts say why; answer to try again.", fruitless, strings.Replace(purpose, ":", " ", 1), j.t.Key)
	case fruitless > 0 && j.t.WaitUntil(j.tx, j.t.BackoffUntil, api.WaitBackoff, "Tries again at "):
	default:
		j.t.Wants = append(j.t.Wants, purpose)
	}
}

// count counts the project's workers that match.
func (j *judging) count(match func(api.Member) bool) (n int) {
	for _, member := range j.tx.Roster.Members {
		if task.CanWork(member.Member, j.t.Project) && match(member.Member) {
			n++
		}
	}
	return n
}

// ask keeps the first question; the others come up when it is settled.
func (j *judging) ask(code string, args map[string]string, options []string, format string, values ...any) {
	if j.question == nil {
		// Other checks and reviews go on meanwhile.
		j.question = &ask.Question{Code: code, Args: args, Options: append(options, ask.Cancel), Text: fmt.Sprintf(format, values...), Aside: true}
	}
}

// accept queues a revision with commits for merging, and finishes any other.
func (r *Rules) accept(ctx context.Context, tx *call.Tx, t *task.Task) error {
	files, err := task.Files(ctx, tx, t, task.Submitted)
	if err != nil {
		return err
	}
	if len(files) > 0 {
		paths, err := r.Documents.Conflicts(ctx, tx, t, files)
		if err != nil {
			return err
		}
		if len(paths) > 0 {
			return r.Return(ctx, tx, t, "Conflict: these files have changed since this work began. Read their current versions, and write yours again:\n- "+strings.Join(paths, "\n- "), nil)
		}
	}
	if !t.HasOpenMR() {
		return r.finish(ctx, tx, t)
	}
	if t.AcceptedAt == nil {
		t.AcceptedAt = new(tx.Now())
	}
	awaitMerge(t)
	return nil
}

func awaitMerge(t *task.Task) {
	t.Wait(api.Wait{Code: api.WaitMerge, Text: cmp.Or(t.Progress.MergeWait, "Waits for its turn to merge."), Subject: t.Progress.MergeWait})
}

func (r *Rules) finish(ctx context.Context, tx *call.Tx, t *task.Task) error {
	files, err := task.Files(ctx, tx, t, task.Submitted)
	if err == nil && len(files) > 0 {
		err = r.Documents.Promote(ctx, tx, t, files)
	}
	if err != nil {
		return err
	}
	return r.tasks.Finish(ctx, tx, t)
}
