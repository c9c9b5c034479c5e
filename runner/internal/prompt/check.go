package prompt

import (
	"fmt"
	"slices"
	"strings"

	"uix.su/teamboard/api"
)

const (
	// MaxCheckOutput is how much of a failing check's output a prompt quotes.
	MaxCheckOutput = 6000
	// CheckLogName is the evidence that holds a longer one whole.
	CheckLogName = "check-output.log"
)

// CheckLog returns the file with a check's whole output, if it has one.
func CheckLog(check api.Check) *api.File {
	if len(check.Evidence) > 0 && check.Evidence[0].Path == CheckLogName {
		return &check.Evidence[0]
	}
	return nil
}

// WithoutOutput returns a task's reviews with only the first line of the tracker's own rejections,
// where the rest is the output of a check that is shown by itself, or is about an earlier revision.
func WithoutOutput(task api.TaskDetail) []api.Review {
	reviews := slices.Clone(task.Reviews)
	for i, review := range reviews {
		if review.Member == "" && (review.Revision != task.Revision || checkFailed(task)) {
			first, _, _ := strings.Cut(review.Comment, "\n")
			reviews[i].Comment = strings.TrimSuffix(first, ":")
		}
	}
	return reviews
}

func checkFailed(task api.TaskDetail) bool {
	return slices.ContainsFunc(task.Checks, func(check api.Check) bool { return check.State == api.CheckFail })
}

// CheckFailed reports whether a check has failed on the latest submission.
func (b Brief) CheckFailed() bool { return checkFailed(*b.Task) }

// FailureUnheard reports whether the rejection for a failed check is news to the session.
func (b Brief) FailureUnheard() bool {
	return !b.Resumed() || slices.ContainsFunc(b.Task.Reviews, func(review api.Review) bool { return review.At.After(b.Since) })
}

// Judges lists what stands between a submission and its acceptance.
func (b Brief) Judges() string {
	var judges []string
	policy := b.Task.EffectivePolicy
	for _, name := range policy.Checks {
		judge := "the check " + name
		if does := b.Commands[name]; does != "" {
			judge += " (" + does + ")"
		}
		judges = append(judges, judge)
	}
	if policy.CI {
		judges = append(judges, "the repository's CI")
	}
	if policy.AgentApprovals > 0 {
		judges = append(judges, "review by "+count(policy.AgentApprovals, "agent", "agents"))
	}
	if policy.HumanApprovals > 0 {
		judges = append(judges, "review by "+count(policy.HumanApprovals, "person", "people"))
	}
	if last := len(judges) - 1; last > 0 {
		return strings.Join(judges[:last], ", ") + " and " + judges[last]
	}
	return strings.Join(judges, "")
}

func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprint(n, " ", many)
}
