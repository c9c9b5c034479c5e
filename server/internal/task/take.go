package task

import (
	"context"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/authority"
	"uix.su/teamboard/server/internal/roster"
	"uix.su/teamboard/server/internal/run"
	"uix.su/teamboard/server/internal/task/taskdb"
)

const maxEarlierBranches = 20

// nextReady orders the caller's queues by their heads, then locks the first free task of the first queue that has one.
// So blocked and foreign tasks cost a take nothing. Starting from the head passes the taken tasks' dead index
// entries only once. The version makes sure that the row read is the one locked.
const nextReady = `(t.key, t.version) = (
	select free.key, free.version from (
		select q.name, head.priority, head.id from queues q,
			lateral (select priority, id from tasks where queue = q.name order by priority, id limit 1) head
		where q.project = any((select $1::text[])::text[]) and q.member in ('', $2)
			and q.capabilities <@ (select $3::text[]) and (q.command = '' or q.command = any((select $4::text[])::text[]))
			and (q.profile = '' or (select $7::boolean) or q.profile = any((select $8::text[])::text[]))
			and (not (select $5::boolean) or q.member <> '' or q.capabilities <> '{}' or q.command <> '')
			and (not (select $6::boolean) or q.command <> '')
		order by head.priority, head.id offset 0
	) mine,
		lateral (select key, version from tasks where queue = mine.name and (priority, id) >= (mine.priority, mine.id)
			order by priority, id limit 1 for no key update skip locked) free
	limit 1)`

// Next locks and returns the most urgent ready task that the actor may take in these projects, or nil.
func (s *Set) Next(ctx context.Context, projects []string, in api.TaskTakeInput) (*Task, error) {
	actor := s.Tx.Actor
	found, err := s.load(ctx, toTake, nextReady, projects, actor.Name, actor.Capabilities, roster.Commands(actor.Member), in.RoutedOnly, in.CommandsOnly,
		actor.Person(), actor.Profiles)
	if len(found) == 0 {
		return nil, err
	}
	found[0].locked = true
	return found[0], err
}

// WhyNot says why the actor cannot take a task for work, or returns no phrase.
func (s *Set) WhyNot(t *Task) words.Phrase {
	actor := s.Tx.Actor
	route, reserved := t.route(), s.reserved(t)
	switch {
	case t.Holder != "":
		return words.New("take.held", "member", t.Holder)
	case !t.takeable():
		return words.New("take.status", "status", words.Status(t.status))
	case !t.Ready() || (reserved && t.LastHolder != actor.Name):
		var waits []words.Phrase
		for _, wait := range s.Brief(t).WaitingFor {
			waits = append(waits, words.OfWait(wait))
		}
		return words.Join(" ", waits...)
	case t.Assignee != "" && t.Assignee != actor.Name:
		return words.New("take.assigned", "member", t.Assignee)
	case !route.Admits(actor.Member):
		return words.New("take.needs", "needs", route.needs())
	}
	return words.Phrase{}
}

// WhyNotOnceStarted is WhyNot for a task in the backlog, as if it had been moved to todo.
func (s *Set) WhyNotOnceStarted(t *Task) words.Phrase {
	started := &Task{State: t.State}
	if started.status = todo; len(t.waits) == 0 && !t.held {
		started.queue = "any" // it would be ready
	}
	return s.WhyNot(started)
}

// Hold makes the actor a ready task's holder, and describes the work run that goes with that.
func (s *Set) Hold(t *Task) (run.Run, error) {
	work := run.Run{Origin: t.Source(), StatusBefore: t.status}
	work.Run = api.Run{ID: run.NewID(), Kind: api.RunWork, Project: t.Project, Task: t.Key, Git: s.Git(t)}
	if git := work.Git; git != nil {
		git.Branch, git.Earlier = "teamboard/runs/"+t.Key+"/"+work.ID, t.EarlierBranches
		if source := t.unmerged(); source != "" {
			git.Start, git.Conflicts = source, t.MR.Conflicts
		} else if feature := s.FeatureOf(t); feature != nil && t.Resolves != "" {
			// A run merges its base in, and this one is there to merge the project's.
			git.BaseBranch, git.Conflicts = s.Target(feature), feature.MR.Conflicts
		}
	}
	// An expiry that its own holder resumes is no attempt.
	if t.Lapsed && t.LastHolder == s.Tx.Actor.Name {
		t.Attempts = max(0, t.Attempts-1)
	}
	t.LastHolder, t.Lapsed, t.ReservedUntil, t.BackoffUntil = s.Tx.Actor.Name, false, nil, nil
	return work, s.Step(t, Take)
}

// Git describes a read-only checkout of what a task builds on, or is nil with no repository.
func (s *Set) Git(t *Task) *api.RunGit {
	git := run.ReadOnlyGit(s.Tx, t.Project)
	// Until a feature has any work, its branch is the base branch over again, and may not exist.
	if feature := s.FeatureOf(t); git != nil && feature != nil && feature.unmerged() != "" {
		git.Trunk, git.Start, git.BaseBranch = git.BaseBranch, feature.unmerged(), feature.unmerged()
	}
	return git
}

// unmerged names a branch that holds what the task has submitted, unless that has merged.
func (t *State) unmerged() string {
	if t.MR.State == api.MRMerged {
		return ""
	}
	return t.MR.Source
}

// AddPullAuthor records that the actor has worked on a task with no run, and so may not approve it.
func (s *Set) AddPullAuthor(ctx context.Context, t *Task) error {
	// A model submits in this way only what it could have taken.
	if why := s.WhyNot(t); why.Key != "" && authority.Binds(s.Tx.Actor) {
		return words.Refuse(api.CodeConflict, "take.could_not", "member", s.Tx.Actor.Name, "reason", why)
	}
	if err := s.may(ctx, authority.SubmitUnheld, t); err != nil {
		return err
	}
	t.LastHolder = s.Tx.Actor.Name
	return taskdb.New(s.Tx.Later()).PullAuthorAdd(ctx, t.Key, t.LastHolder)
}

// TakeBack follows runs that have ended with no result. A work run's task gets the status that it had before the take.
func (s *Set) TakeBack(ctx context.Context, ended []run.Run) error {
	var keys []string
	for _, r := range ended {
		if r.Kind != api.RunReply {
			keys = append(keys, r.Task)
		}
	}
	if err := s.TouchKeys(ctx, keys); err != nil {
		return err
	}
	for _, r := range ended {
		if r.Kind == api.RunWork {
			if err := s.giveBack(s.byKey[r.Task], r); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Set) giveBack(t *Task, r run.Run) error {
	if r.Git != nil {
		earlier := append([]string{r.Git.Branch}, t.EarlierBranches...)
		t.EarlierBranches = earlier[:min(len(earlier), maxEarlierBranches)]
	}
	if s.Counts(r) && s.Tx.Roster.Members[r.Member].Kind == api.KindAgent {
		if t.Attempts++; r.EndReason == api.EndFailed {
			t.BackoffUntil = s.Tx.Backoff(t.Attempts)
		}
	}
	s.holdInterrupted(t, r)
	if r.EndReason == api.EndExpired {
		t.Lapsed = true
		s.Reserve(t)
	}
	if r.StatusBefore == rejected {
		return s.Step(t, GiveBackRework)
	}
	return s.Step(t, GiveBack)
}

// StopRuns stops the tasks' work, review and check runs.
func (s *Set) StopRuns(ctx context.Context, reason words.Phrase, tasks ...*Task) error {
	running := those(tasks, func(t *Task) bool { return t.has.runs })
	if len(running) == 0 {
		return nil
	}
	if err := s.Tx.NeedExclusive(); err != nil {
		return err
	}
	for _, t := range running {
		t.has.runs = false
	}
	ended, err := run.StopOn(ctx, s.Tx, Keys(running), reason, api.RunWork, api.RunReview, api.RunCheck)
	if err != nil {
		return err
	}
	return s.TakeBack(ctx, ended)
}
