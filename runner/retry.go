package runner

import (
	"context"
	"slices"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/runner/internal/checkout"
)

const (
	// remotePatience outlasts a restart of the git server, which would otherwise use up every task's attempts.
	remotePatience = 15 * time.Minute
	maxTransfers   = 6
)

// awaitRemote repeats open while the git server is away. A reply does without the code instead.
func (r *run) awaitRemote(ctx context.Context, open func() error) error {
	deadline := time.Now().Add(remotePatience)
	for tries := 0; ; tries++ {
		err := open()
		if r.Git == nil || r.Kind == api.RunReply || !checkout.Unreachable(err) || time.Now().After(deadline) {
			return err
		}
		if tries == 0 {
			r.log.Warn("waiting for the git server", "error", r.text(err.Error(), maxReason))
			r.transcript.Note("Waiting for the git server: " + err.Error())
		}
		if !pause(ctx, time.Second<<min(tries, 5)) {
			return err
		}
	}
}

// transfer repeats an upload or a download that the network or a restart of the
// tracker broke. try tells a fault of the working directory from one of the request.
func (r *run) transfer(ctx context.Context, try func() (local, remote error)) error {
	for tries := 1; ; tries++ {
		local, remote := try()
		if local != nil {
			return local
		}
		passing := slices.Contains([]api.Code{"", api.CodeUnavailable, api.CodeRateLimited}, api.CodeOf(remote))
		if remote == nil || !passing || tries == maxTransfers || !pause(ctx, time.Second<<(tries-1)) {
			return remote
		}
		// A call on the socket waits for the tracker, however long it is away.
		if _, err := api.MemberMe.Call(ctx, r.w.socket, api.Empty{}); err != nil {
			return err
		}
	}
}
