package review

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/excerpt"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/ask"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/contexts"
	"uix.su/teamboard/server/internal/merge/mr"
	"uix.su/teamboard/server/internal/review/reviewdb"
	"uix.su/teamboard/server/internal/task"
)

const (
	// jobPrefix keeps a job's name apart from those of the policy's checks.
	jobPrefix = "CI: "
	// maxFailedJobs are listed for one revision, and maxAsked patterns in one Ask.
	maxFailedJobs = 20
	maxAsked      = 100
	// nextLine goes on in a Markdown code block, where text stays as it is.
	nextLine = "\n    "
)

// awaitsCI holds the head against the policy. Skipped jobs are judged here, so that a change to ci_optional counts at once.
func (j *judging) awaitsCI() bool {
	t, ci := j.t, j.t.MR.CI
	var names, patterns []string
	for _, job := range ci.Skipped {
		if ci.Green && contexts.Match(j.policy.CIOptional, job[0]) {
			continue
		}
		names = append(names, job[0])
		for _, name := range job {
			patterns = append(patterns, contexts.Exactly(name))
		}
	}
	skipped := call.Clip(strings.Join(names, ", "), 500)
	switch {
	case !j.policy.CI || !t.MR.Open() || ci.Green && len(names) == 0:
		return false
	case ci.Green:
		slices.Sort(patterns)
		patterns = slices.Compact(patterns)
		listed := strings.Join(patterns[:min(len(patterns), maxAsked)], nextLine)
		t.Wait(words.New("wait.ci_skipped", "contexts", skipped).Wait(api.Wait{Code: api.WaitCI}))
		j.ask(ask.SkippedCI, fmt.Sprintf("%.16x", sha256.Sum256([]byte(listed))), words.New("notice.ci_skipped", "patterns", listed), api.Allow)
	case len(ci.Skipped) > 0:
		// No list of optional jobs makes an untested change green, and each such change gets its own decision.
		t.Wait(words.New("wait.ci_untested", "contexts", skipped).Wait(api.Wait{Code: api.WaitCI}))
		j.ask(ask.UntestedCI, t.Key, words.New("notice.ci_untested", "task", t.Key), ask.Waive)
	case ci.Text == "":
		t.Wait(words.New("wait.ci").Wait(api.Wait{Code: api.WaitCI}))
	default:
		says := words.From(ci.Wording, ci.Text)
		// Clients know both questions by one code, and read the head of the task that has raised it.
		if t.Wait(says.Wait(api.Wait{Code: api.WaitCI})); says.Key == "wait.no_ci" {
			j.ask(ask.SilentCI, api.ForgeGit, words.New("notice.no_ci", "head", t.MR.Head, "forge", api.ForgeGit), ask.Waive)
		} else if ci.Silent {
			j.ask(ask.SilentCI, "", words.New("notice.ci_silent", "head", t.MR.Head), ask.Wait, ask.Waive)
		}
	}
	return true
}

// SkipsAsked returns the patterns that an Ask about skipped jobs has shown, which are exactly what its answer adds.
func SkipsAsked(a api.Ask) []string { return strings.Split(a.Args["patterns"], nextLine) }

// WaitOnForCI gives CI its whole time again.
func WaitOnForCI(set *task.Set, tasks []*task.Task) {
	for _, t := range tasks {
		t.MR.Silent, t.MR.Since, t.MR.Stale = false, new(set.Tx.Now()), nil
	}
}

// WaiveCI takes CI out of the tasks' own policies.
func WaiveCI(ctx context.Context, set *task.Set, tasks []*task.Task) error {
	for _, t := range tasks {
		if err := set.Update(ctx, t, api.TaskUpdateInput{TaskFields: api.TaskFields{Policy: api.Set(api.PolicyPatch{CI: api.Set(false)})}}); err != nil {
			return err
		}
	}
	return nil
}

// FailedJob is a red status. Its texts are bounded and masked, and Log is empty if the forge keeps none.
type FailedJob struct{ Context, Description, URL, Log string }

// ReturnForCI returns a revision for its failed jobs. Each is stored as a failed check, which is where runners and people look for output.
func ReturnForCI(ctx context.Context, set *task.Set, t *task.Task, failed []FailedJob) error {
	var lines []string
	var log words.Phrase
	for _, job := range failed[:min(len(failed), maxFailedJobs)] {
		summary := strings.TrimSpace(job.Description + " " + job.URL)
		lines = append(lines, strings.TrimSpace("- "+job.Context+": "+summary))
		if quoted := strings.TrimSpace(excerpt.Of(job.Log, maxQuotedOutput/2)); quoted != "" && log.Key == "" {
			log = words.New("returned.ci_log", "job", job.Context, "output", strings.ReplaceAll(quoted, "\n", nextLine))
		}
		err := reviewdb.New(set.Tx.Later()).JobInsert(ctx, reviewdb.JobInsertParams{
			Task: t.Key, Revision: t.Revision, Head: t.MR.Head, Name: jobPrefix + job.Context, Job: job.Context, Url: job.URL,
			Output: strings.TrimSpace(summary + "\n\n" + job.Log),
		})
		if err != nil {
			return err
		}
	}
	t.MR.CI = mr.CI{}
	return returnFailed(ctx, set, t, words.Join("\n\n", words.New("returned.ci", "failures", strings.Join(lines, "\n")), log))
}
