package loop

import (
	"context"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/runner/internal/member"
	"uix.su/teamboard/runner/internal/run"
	"uix.su/teamboard/runner/internal/sweep"
	"uix.su/teamboard/runner/internal/wait"
)

// followed leaves out ask_updated: a run waits only for its own Ask to close.
var followed = []api.EventType{api.EventMessage, api.EventMessageEdited, api.EventRunEnded, api.EventAskAnswered, api.EventAskExpired,
	api.EventTaskUpdated, api.EventMemberUpdated}

// Follower passes the tracker's events on. Events only make things prompt:
// heartbeats, polls and the janitor's rounds find out whatever one would have told a run.
type Follower struct {
	live    *run.Live
	self    *member.Self
	janitor *sweep.Janitor
}

// NewFollower returns a Follower that tells these three.
func NewFollower(live *run.Live, self *member.Self, janitor *sweep.Janitor) *Follower {
	return &Follower{live: live, self: self, janitor: janitor}
}

func (f *Follower) follow(ctx context.Context, events *client.Subscription) {
	for {
		event, err := events.Next(ctx)
		if err == nil {
			f.pass(event)
		} else if !wait.Sleep(ctx, time.Second) {
			return
		} else {
			f.live.CatchUp()
		}
	}
}

func (f *Follower) pass(event api.Event) {
	f.live.Notify(event)
	if m := event.Data.Member; m != nil {
		f.self.Observe(*m)
	}
	if task := event.Data.Task; task != nil && task.Status.Closed() {
		f.janitor.Consider(task.Key)
	}
}
