package work

import (
	"context"
	"fmt"
	"slices"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/runner/internal/run"
	"uix.su/teamboard/runner/internal/wait"
)

// The tracker frees a task the moment that it stops a run, before that run's runner has heard of it.
// So the runner shows its last save as a step of the transcript, which it may still add to, and the next holder waits for that step.
const (
	lastSaveID = "runner-last-save"
	saving     = "in_progress"
	saved      = "completed"
	unsaved    = "failed"
)

// How long after a run was stopped its work is waited for.
const (
	// quietPatience is for a run with no transcript. Unless it had only just begun, its holder is no runner.
	quietPatience = 2 * time.Second
	// noticePatience outlasts a few heartbeats. A runner that is silent for longer is away, or of an older version.
	noticePatience = 30 * time.Second
	// savePatience is as long as the tracker takes entries for a run that has ended.
	savePatience = 10 * time.Minute
	handoverPoll = 500 * time.Millisecond
)

// announceLastSave tells the next holder, as soon as the run is stopped, that a save is coming. done says how it went.
func announceLastSave(r *run.Run) (done func(ok bool)) {
	step := func(status string) {
		if r.Lease.Stopped() {
			r.Transcript.Add(api.Entry{Kind: api.EntryTool, ID: lastSaveID, Text: "Save the work for the next run", Status: status})
		}
	}
	returned, announced := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(announced)
		select {
		case <-r.Lease.Done():
			step(saving)
		case <-returned:
		}
	}()
	return func(ok bool) {
		close(returned)
		if <-announced; ok {
			step(saved)
		} else {
			step(unsaved)
		}
	}
}

// handover is what a run learns of those that worked on its task since the last submission.
type handover struct {
	// earlier is newest first.
	earlier []api.Run
	// late holds those whose last save has failed, or has not come.
	late []api.Run
}

// awaitHandover returns once the runs that were stopped have saved, or will not.
func awaitHandover(ctx context.Context, tracker api.Caller, r *run.Run, sleep wait.Sleeper) (h handover, err error) {
	if r.Git == nil || len(r.Git.Earlier) == 0 {
		return h, nil
	}
	runs, err := api.RunList.Call(ctx, tracker, api.RunListInput{Task: r.Task, State: api.RunEnded})
	if err != nil {
		return h, err
	}
	h.earlier = slices.DeleteFunc(runs.Items, func(e api.Run) bool { return e.Git == nil || !slices.Contains(r.Git.Earlier, e.Git.Branch) })
	// The tracker's clock says how long ago a run ended, and the polls count on from there.
	now := r.StartedAt
	for _, earlier := range h.earlier {
		if earlier.EndReason != api.EndStopped || now.Sub(*earlier.EndedAt) > savePatience {
			continue
		}
		progress := lastSave{run: earlier.ID}
		for polls := 0; ; polls, now = polls+1, now.Add(handoverPoll) {
			if err := progress.read(ctx, tracker); err != nil {
				return h, err
			}
			if now.Sub(*earlier.EndedAt) >= progress.patience() {
				break
			}
			if polls == 0 {
				r.Transcript.Note("Waiting for " + earlier.Member + "'s stopped run to save its work.")
			}
			if !sleep(ctx, handoverPoll) {
				return h, context.Cause(ctx)
			}
		}
		if progress.next > 0 && progress.status != saved {
			h.late = append(h.late, earlier)
		}
	}
	return h, nil
}

// lastSave follows a stopped run's transcript.
type lastSave struct {
	run    string
	next   int
	status string
}

func (s *lastSave) read(ctx context.Context, tracker api.Caller) error {
	for {
		page, err := api.RunTranscript.Call(ctx, tracker, api.RunTranscriptInput{Run: s.run, From: s.next, Page: api.Page{Limit: api.MaxLimit}})
		for _, entry := range page.Items {
			if s.next = entry.Index + 1; entry.ID == lastSaveID {
				s.status = entry.Status
			}
		}
		if err != nil || page.NextCursor == "" {
			return err
		}
	}
}

func (s *lastSave) patience() time.Duration {
	switch {
	case s.next == 0:
		return quietPatience
	case s.status == "":
		return noticePatience
	case s.status == saving:
		return savePatience
	}
	return 0
}

// remarks tell the agent whose work it continues from the given branch, and whose it may lack.
func (h handover) remarks(member, from string) (remarks []string) {
	if i := slices.IndexFunc(h.earlier, func(e api.Run) bool { return e.Git.Branch == from }); i >= 0 {
		if e := h.earlier[i]; e.Member != member || e.EndReason == api.EndStopped {
			remarks = append(remarks, fmt.Sprintf("That work comes from a run of %s. `git status` and `git log` show what it did.", e.Member))
		}
	}
	for _, e := range h.late {
		if e.Member != member {
			remarks = append(remarks, fmt.Sprintf("A run of %s was stopped, and its runner has not confirmed a last save. "+
				"Its latest changes may be missing here, and stay in its own checkout.", e.Member))
		}
	}
	return remarks
}
