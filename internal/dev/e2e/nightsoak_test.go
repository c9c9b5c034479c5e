//go:build e2e && soak

package e2e

import (
	"fmt"
	"slices"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/servertest"
)

var stageEvents = []api.EventType{
	api.EventMessage, api.EventTaskCreated, api.EventRunStarted, api.EventAskCreated, api.EventAskAnswered, api.EventMRCreated,
	api.EventCheckReported, api.EventTaskReviewed, api.EventMRRejected, api.EventMRApproved, api.EventMRMerged,
}

// The story must end just as it does with no kill: the same tasks, verdicts and commits, and the same one item in the inbox.
func TestSoakTheNightSurvivesAKillAtEachStage(t *testing.T) {
	for _, forge := range []string{api.ForgeGit, api.ForgeGitea} {
		for _, victim := range []string{"tracker", "runner"} {
			t.Run(forge+" "+victim, func(t *testing.T) {
				n := newNight(t, forge, "--lease", "10s", "--heartbeat", "2s", "--retry-backoff", "0")
				kills := 0
				n.atEachStage(func() {
					if victim == "runner" && n.lastTryAtRequest() {
						return
					}
					if kills++; victim == "tracker" {
						n.tracker = n.tracker.killAndRestart()
						awaitReady(n.tracker, n.URL())
					} else {
						n.runner = n.runner.killAndRestart()
					}
				})
				n.play()
				t.Logf("the %s was killed %d times", victim, kills)
				require.Greater(t, kills, 20)
			})
		}
	}
}

// lastTryAtRequest reports that one more lost reply run would call a person, as it should after three.
func (n *night) lastTryAtRequest() bool {
	replies := slices.DeleteFunc(n.runs(""), func(r api.Run) bool { return r.Kind != api.RunReply || r.Task != "" })
	return len(replies) >= 3 && !slices.ContainsFunc(replies, func(r api.Run) bool { return r.EndReason == api.EndCompleted })
}

// atEachStage acts when a task first has a sort of event, a sort of run or a member's message. Stages that come together count as one.
func (n *night) atEachStage(act func()) {
	var after int64
	var seen []string
	n.meanwhile = func() {
		known := len(seen)
		for _, event := range servertest.Do(n.t, n, api.EventList, api.EventListInput{After: &after, Types: stageEvents}).Items {
			stage := fmt.Sprint(event.Type, event.Task)
			switch after = event.Seq; event.Type {
			case api.EventRunStarted:
				stage += string(event.Data.Run.Kind)
			case api.EventMessage: // an answer is posted just before its run ends
				stage += event.Actor
			}
			if !slices.Contains(seen, stage) {
				seen = append(seen, stage)
			}
		}
		if len(seen) > known {
			act()
		}
	}
}

// killAndRestart ends the program alone, as kill -9 does, and leaves its children to themselves.
func (p *program) killAndRestart() *program {
	require.NoError(p.t, p.cmd.Process.Kill())
	p.until("its end", func() bool { return p.cmd.Process.Signal(syscall.Signal(0)) != nil })
	return start(p.t, p.cmd.Dir, p.cmd.Env, p.cmd.Args...)
}
