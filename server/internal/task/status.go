package task

import (
	"slices"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
)

// Step is one arrow in the diagram of a task's life, which docs/concepts.md draws.
type Step string

// The steps.
const (
	Start          Step = "start"
	Park           Step = "park"
	Take           Step = "take"
	GiveBack       Step = "give back"
	GiveBackRework Step = "give back rework"
	Submit         Step = "submit"
	Reject         Step = "reject"
	AwaitChildren  Step = "await children"
	Finish         Step = "finish"
	Cancel         Step = "cancel"
	Reopen         Step = "reopen"
)

const (
	backlog    = api.StatusBacklog
	todo       = api.StatusTodo
	inProgress = api.StatusInProgress
	inReview   = api.StatusInReview
	rejected   = api.StatusRejected
	done       = api.StatusDone
	cancelled  = api.StatusCancelled
)

type statuses = []api.Status

// transitions is every way in which a status changes.
var transitions = map[Step]struct {
	from statuses
	to   api.Status
}{
	Start:          {statuses{backlog}, todo},
	Park:           {statuses{todo, rejected}, backlog},
	Take:           {statuses{todo, rejected}, inProgress},
	GiveBack:       {statuses{inProgress}, todo},
	GiveBackRework: {statuses{inProgress}, rejected},
	Reject:         {statuses{inReview}, rejected},
	// A push or a pull request by hand submits a task that nobody holds, and a merge by hand accepts one that is not in review.
	Submit:        {statuses{inProgress, backlog, todo, rejected, inReview}, inReview},
	AwaitChildren: {statuses{inReview, backlog, todo, rejected}, todo},
	Finish:        {statuses{inReview, backlog, todo, rejected}, done},
	// Closing a task stops its run first, which gives it back.
	Cancel: {statuses{backlog, todo, inReview, rejected}, cancelled},
	Reopen: {statuses{done, cancelled}, todo},
}

// Step changes a task's status, and is the only function that does. The actor holds a task exactly while it is in progress.
func (s *Set) Step(t *Task, step Step) error {
	transition := transitions[step]
	if !slices.Contains(transition.from, t.status) {
		return words.Refuse(api.CodeConflict, "task.wrong_status", "task", t.Key, "status", words.Status(t.status))
	}
	if t.status, t.Holder = transition.to, ""; t.status == inProgress {
		t.Holder = s.Tx.Actor.Name
	}
	t.trimmed = t.trimmed && t.status == api.StatusInReview
	s.Touch(t)
	return nil
}
