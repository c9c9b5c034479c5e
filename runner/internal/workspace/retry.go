package workspace

import (
	"context"
	"slices"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/runner/internal/checkout"
	"uix.su/teamboard/runner/internal/run"
	"uix.su/teamboard/runner/internal/wait"
)

const (
	// maxGitOutage outlasts a restart of the git server, which would otherwise use up every task's attempts.
	maxGitOutage     = 15 * time.Minute
	maxTransferTries = 6
)

// awaitGitServer repeats open while the git server is away. A reply does without the code instead.
func awaitGitServer(ctx context.Context, r *run.Run, sleep wait.Sleeper, open func() error) error {
	deadline := time.Now().Add(maxGitOutage)
	for tries := 0; ; tries++ {
		err := open()
		if r.Git == nil || r.Kind == api.RunReply || !checkout.Unreachable(err) || time.Now().After(deadline) {
			return err
		}
		if tries == 0 {
			r.Log.Warn("waiting for the git server", "error", r.Reason(err.Error()))
			r.Transcript.Note("Waiting for the git server: " + err.Error())
		}
		if !sleep(ctx, time.Second<<min(tries, 5)) {
			return err
		}
	}
}

// retry repeats an upload or a download that the network or a restart of the
// tracker broke. try tells a fault of the working directory from one of the request.
func (t transfers) retry(ctx context.Context, try func() (local, remote error)) error {
	for tries := 1; ; tries++ {
		local, remote := try()
		if local != nil {
			return local
		}
		temporary := slices.Contains([]api.Code{"", api.CodeUnavailable, api.CodeRateLimited}, api.CodeOf(remote))
		if remote == nil || !temporary || tries == maxTransferTries || !t.sleep(ctx, time.Second<<(tries-1)) {
			return remote
		}
		// A call on the socket waits for the tracker, however long it is away.
		if _, err := api.MemberMe.Call(ctx, t.socket, api.Empty{}); err != nil {
			return err
		}
	}
}
