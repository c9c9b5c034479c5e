package git

import (
	"context"
	"slices"
	"strings"

	"uix.su/teamboard/bridges/internal/found"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/forge"
)

func (r *repository) Push(ctx context.Context, branch, from, to string) error {
	args := []string{forceWithLease(branch, from)}
	if work := r.workingCopy(ctx); work != nil && work.branch == branch {
		if err := r.refuseHarm(ctx, work, from, to); err != nil {
			return err
		}
		args = append(args, "--receive-pack=git -c receive.denyCurrentBranch=updateInstead receive-pack")
	}
	return r.push(ctx, args, to+":refs/heads/"+branch)
}

func (r *repository) Delete(ctx context.Context, tips map[string]string) error {
	if len(tips) == 0 {
		return nil
	}
	var leases, refspecs []string
	for branch, tip := range tips {
		leases, refspecs = append(leases, forceWithLease(branch, tip)), append(refspecs, ":refs/heads/"+branch)
	}
	return r.push(ctx, leases, refspecs...)
}

func forceWithLease(branch, tip string) string {
	return "--force-with-lease=refs/heads/" + branch + ":" + tip
}

func (r *repository) push(ctx context.Context, options []string, refspecs ...string) error {
	out, err := r.git(ctx, slices.Concat(
		[]string{"push", "--porcelain", "--no-verify", "--no-follow-tags", "--no-signed"}, options, []string{"--", r.url}, refspecs)...)
	if err == nil {
		return nil
	}
	if why := r.whyUnwritable(ctx); why.Key != "" {
		return found.Refusal(why, false)
	}
	for line := range strings.Lines(out) {
		fields := strings.SplitN(line, "\t", 3)
		if len(fields) < 3 || fields[0] != "!" {
			continue
		}
		switch summary := r.printable(fields[2]); {
		case strings.Contains(summary, "stale info"):
			return found.Refusal(words.New("merge.moved"), true)
		case strings.Contains(summary, "Working directory has"):
			return r.busyError("copy.uncommitted")
		case strings.Contains(summary, "rejected]"):
			return &forge.Refusal{Reason: summary + ": " + err.Error()}
		}
	}
	if deniedAccess(err) {
		return &forge.Refusal{Reason: err.Error()}
	}
	return err
}

// deniedAccess recognises a remote that turned the push away before reading it.
func deniedAccess(err error) bool {
	said := strings.ToLower(err.Error())
	for _, sign := range []string{"authentication failed", "could not read username", "returned error: 403", "denied", "read only", "read-only"} {
		if strings.Contains(said, sign) {
			return true
		}
	}
	return false
}
