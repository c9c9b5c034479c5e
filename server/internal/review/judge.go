package review

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/ask"
	"uix.su/teamboard/server/internal/authority"
	"uix.su/teamboard/server/internal/review/reviewdb"
	"uix.su/teamboard/server/internal/roster"
	"uix.su/teamboard/server/internal/task"
)

// maxFruitless is how many runs for one purpose may end with no verdict before a person is asked.
const maxFruitless = 3

// judging is one look at a task in review.
type judging struct {
	*standing
	set    *task.Set
	t      *task.Task
	policy api.Policy
	// stage and wants are what it comes to. wants has a purpose once for each run.
	stage string
	wants []string
}

// judge adds the waits of tasks in review, and accepts those that lack nothing.
func judge(ctx context.Context, set *task.Set, tasks []*task.Task) error {
	if len(tasks) == 0 {
		return nil
	}
	if err := revise(ctx, set.Tx, slices.DeleteFunc(slices.Clone(tasks), func(t *task.Task) bool { return !t.Outdated() })...); err != nil {
		return err
	}
	found, err := standings(ctx, set.Tx, tasks...)
	if err != nil {
		return err
	}
	judged := make([]*judging, len(tasks))
	for i, t := range tasks {
		j := &judging{standing: found[t.Key], set: set, t: t, policy: set.Policy(t)}
		j.askIfStuck()
		judged[i], j.stage = j, j.decide()
		if troubled(t) && j.stage != stageAccepted {
			t.Wait(mergeWait(t))
		}
	}
	if err := record(ctx, set, judged); err != nil {
		return err
	}
	return accept(ctx, set, slices.DeleteFunc(judged, func(j *judging) bool { return j.stage != stageAccepted }))
}

// decide goes through checks, agents' reviews and people's, stopping at the first that is missing.
func (j *judging) decide() (stage string) {
	t := j.t
	// Advice is in review only for changes that it was not asked for, which may come before its workflow's gate.
	if t.Gated || t.Advice {
		j.policy.HumanApprovals = max(1, j.policy.HumanApprovals)
	}
	agents, humans := j.policy.AgentApprovals-len(j.Agents), j.policy.HumanApprovals-len(j.Humans)
	if j.Mechanical {
		agents = 0
	}
	switch {
	case t.MR.Merging:
	case t.MR.Unread() || j.awaitsChecks():
		return stageChecks
	case agents > 0:
		t.Wait(words.New("wait.agent_review").Wait(api.Wait{Code: api.WaitAgentReview, Subject: strconv.Itoa(agents)}))
		if j.eligible(api.KindAgent) < agents {
			j.ask(ask.NoReviewer, "agent", words.New("notice.no_agent", "kind", "agent"))
		}
		j.want(purposeReview, agents)
		return stageAgentReview
	case humans > 0:
		t.Wait(words.New("wait.human_review").Wait(api.Wait{Code: api.WaitHumanReview, Subject: strconv.Itoa(humans)}))
		if j.eligible(api.KindHuman) < humans {
			j.ask(ask.NoReviewer, "human", words.New("notice.no_person", "kind", "human"))
		}
		return stageHumanReview
	}
	return stageAccepted
}

func (j *judging) awaitsChecks() (waits bool) {
	t := j.t
	// With a repository but no commits there is nothing to test, and nor is there in a plan.
	if !t.MR.Open() && (j.set.Tx.Roster.Projects[t.Project].Repo != nil || t.Gated) {
		return false
	}
	for _, name := range j.policy.Checks {
		if at, passed := j.passed[name]; passed && at == head(t) {
			continue
		}
		waits = true
		t.Wait(words.New("wait.check", "check", name).Wait(api.Wait{Code: api.WaitCheck, Subject: name}))
		if !j.set.MayRunCheck(t, name) {
			j.ask(ask.UnnamedCheck, name, words.New("notice.unnamed_check", "check", name), api.Allow, ask.Skip)
			continue
		}
		if j.count(func(m api.Member) bool { return slices.Contains(roster.Commands(m), name) }) == 0 {
			j.ask(ask.NoCheck, name, words.New("notice.no_check", "check", name))
		}
		j.want(purposeCheck+name, 1)
	}
	return j.awaitsCI() || waits
}

// eligible counts the members of a kind whose approval could still count.
func (j *judging) eligible(kind api.MemberKind) int {
	return j.count(func(m api.Member) bool {
		// An agent that has asked for no run yet may well turn out to review.
		reviews := kind == api.KindHuman || len(m.Takes) == 0 || slices.Contains(m.Takes, api.RunReview)
		return m.Kind == kind && reviews && !j.approvedBy(m.Name) && authority.CanApprove(m, j.Authors)
	})
}

func (s *standing) approvedBy(name string) bool {
	return slices.Contains(s.Humans, name) || slices.Contains(s.Agents, name)
}

// count counts the project's workers that match.
func (j *judging) count(match func(api.Member) bool) (n int) {
	for _, member := range j.set.Tx.Roster.Members {
		if roster.CanWork(member.Member, j.t.Project) && match(member.Member) {
			n++
		}
	}
	return n
}

// want offers runs for a purpose, until as many are live as verdicts are needed.
func (j *judging) want(purpose string, needed int) {
	for _, live := range j.Live {
		if live == purpose {
			needed--
		}
	}
	switch fruitless := j.fruitless[purpose]; {
	case needed <= 0:
	case fruitless >= maxFruitless:
		j.ask(ask.Fruitless, purpose, words.New("notice.fruitless", "purpose", purpose), ask.Retry)
	case fruitless > 0 && j.set.WaitUntil(j.t, j.t.BackoffUntil, api.WaitBackoff, "wait.retry"):
	default:
		j.wants = append(j.wants, slices.Repeat([]string{purpose}, needed)...)
	}
}

func (j *judging) ask(code, subject string, says words.Phrase, options ...string) {
	// Other checks and reviews go on meanwhile.
	j.t.Ask(&ask.Question{Code: code, Subject: subject, Says: says, Options: append(options, ask.Cancel), Aside: true})
}

// record stores the stages and the wanted runs that have changed.
func record(ctx context.Context, set *task.Set, judged []*judging) (err error) {
	var revisions revisionRows
	var cleared, tasks, purposes []string
	for _, j := range judged {
		// With nothing to merge, an accepted revision leaves review at once.
		if j.stage != j.Stage && (j.stage != stageAccepted || j.t.MR.Open()) {
			revisions.add(j.t, j.stage)
		}
		slices.Sort(j.wants)
		if slices.Sort(j.Wanted); !slices.Equal(j.wants, j.Wanted) {
			if len(j.Wanted) > 0 {
				err = set.Tx.NeedExclusive() // a take may be claiming one
			}
			j.t.Announce() // wanted runs are not shown, but the event is what wakes a waiting reviewer
			cleared, purposes = append(cleared, j.t.Key), append(purposes, j.wants...)
			tasks = append(tasks, slices.Repeat([]string{j.t.Key}, len(j.wants))...)
		}
	}
	if db := reviewdb.New(set.Tx.Later()); len(cleared) > 0 {
		err = cmp.Or(err, db.WantedClear(ctx, cleared), db.WantedAdd(ctx, tasks, purposes))
	}
	return cmp.Or(err, revisions.store(ctx, set.Tx))
}
