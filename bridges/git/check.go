package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"uix.su/teamboard/bridges/internal/found"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/forge"
)

var defaultBranchLine = regexp.MustCompile(`(?m)^ref: refs/heads/(\S+)\tHEAD$`)

func (r *repository) Check(ctx context.Context, baseBranch string) forge.Report {
	r.claim()
	report := forge.Report{BaseBranch: baseBranch}
	missing := func(code string, says words.Phrase) forge.Report {
		report.Missing = append(report.Missing, found.Finding(code, says))
		return report
	}
	if !r.gitIsRecent(ctx) {
		return missing("git_version", words.New("finding.git_version"))
	}
	if baseBranch != "" && !r.validBranch(ctx, baseBranch) {
		return missing("branch_name", words.New("finding.branch_name", "branch", baseBranch))
	}
	tips, err := r.Fetch(ctx)
	if err != nil {
		return missing("unreachable", whyUnreachable(err))
	}
	if why := r.whyUnwritable(ctx); why.Key != "" {
		return missing("no_write", why)
	}
	if baseBranch == "" {
		report.BaseBranch = r.defaultBranch(ctx, tips)
	}
	report.Empty = len(tips) == 0
	work := r.workingCopy(ctx)
	switch {
	case report.Empty && work != nil:
		return missing("no_commit", words.New("finding.no_commit"))
	case !report.Empty && tips[report.BaseBranch] == "":
		return missing("base_branch", words.New("finding.base_branch", "branch", report.BaseBranch))
	case tips["teamboard"] != "":
		return missing("branch_in_the_way", words.New("finding.branch_in_the_way"))
	case work != nil:
		report.Warnings = append(report.Warnings, found.Finding("working_copy", words.New("finding.working_copy", "branch", report.BaseBranch)))
	}
	report.Warnings = append(report.Warnings, r.needs(ctx, tips[report.BaseBranch])...)
	return report
}

// whyUnreachable says the usual causes in our own words, since git's are English. It quotes git for any other.
func whyUnreachable(err error) words.Phrase {
	if why, ours := errors.AsType[words.Phrase](err); ours {
		return why
	}
	said := strings.ToLower(err.Error())
	says := func(signs ...string) bool {
		return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(said, sign) })
	}
	switch {
	case says("does not appear to be a git repository", "repository not found", "' not found"):
		return words.New("finding.no_repository")
	case says("authentication failed", "could not read username", "permission denied (publickey"):
		return words.New("finding.denied")
	case says("could not resolve host", "connection refused", "failed to connect"):
		return words.New("finding.no_connection")
	}
	return words.New("finding.unreachable", "cause", err)
}

// gitIsRecent looks for the release that brought merge-tree --write-tree.
func (r *repository) gitIsRecent(ctx context.Context) bool {
	out, _ := r.git(ctx, "version")
	var major, minor int
	_, err := fmt.Sscanf(out, "git version %d.%d", &major, &minor)
	return err == nil && (major > 2 || major == 2 && minor >= 38)
}

func (r *repository) validBranch(ctx context.Context, name string) bool {
	_, err := r.git(ctx, "check-ref-format", "refs/heads/"+name)
	return err == nil && name != "HEAD" && !strings.HasPrefix(name, "-")
}

// defaultBranch falls back on custom, since a bare repository's HEAD often
// names a branch that nobody pushed.
func (r *repository) defaultBranch(ctx context.Context, tips map[string]string) string {
	out, _ := r.git(ctx, "ls-remote", "--symref", "--", r.url, "HEAD")
	if match := defaultBranchLine.FindStringSubmatch(out); match != nil {
		return match[1]
	}
	if len(tips) == 0 && r.remote.Host == "" {
		return cmp.Or(r.currentBranch(ctx, r.remote.Path), "main")
	}
	for branch := range tips {
		if len(tips) == 1 || branch == "master" && tips["main"] == "" {
			return branch
		}
	}
	return "main"
}
