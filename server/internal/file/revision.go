package file

import (
	"context"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/file/filedb"
	"uix.su/teamboard/server/internal/store"
	"uix.su/teamboard/server/internal/task"
)

// Drafts returns the ids of the draft files that a submission covers: all of its
// task's, which adopts those of its author's that it names and that have no task yet.
func Drafts(ctx context.Context, tx *call.Tx, t *task.Task, named []api.File) (ids []string, err error) {
	q := filedb.New(tx)
	for _, file := range named {
		loose, err := q.DraftLoose(ctx, file.ID, t.Project, tx.Actor.Name)
		if err == nil {
			err = bind(ctx, tx, filedb.DraftInsertParams{File: file.ID, Task: t.Key, Path: loose.Path, Base: loose.Base})
		}
		if err != nil && !store.Missing(err) {
			return nil, err
		}
	}
	drafts, err := q.DraftList(ctx, t.Key)
	for _, draft := range drafts {
		ids = append(ids, draft.File.ID)
	}
	return ids, err
}

// Submission is an accepted revision that has files.
type Submission struct {
	Task string
	// Feature is the one that the task is a part of, if any. Its drafts then become the feature's instead of current.
	Feature string
	// Publish does that at once, as no merge comes first.
	Publish bool
}

// Accept returns, by task, the paths of submitted drafts whose earlier version is
// no longer the current one. It publishes, in order, the submissions that ask for it and have none.
func Accept(ctx context.Context, tx *call.Tx, submissions []Submission) (conflicts map[string][]string, err error) {
	if len(submissions) == 0 {
		return nil, nil
	}
	keys := make([]string, len(submissions))
	for i, s := range submissions {
		keys[i] = s.Task
	}
	p, err := newPublication(ctx, tx, keys)
	if err != nil {
		return nil, err
	}
	conflicts = map[string][]string{}
	for _, s := range submissions {
		if err := p.fitInto(ctx, tx, s); err != nil {
			return nil, err
		}
		clean, paths := p.sortOut(s.Task)
		if conflicts[s.Task] = paths; s.Publish && len(paths) == 0 {
			if err := p.pass(ctx, tx, clean, s.Feature); err != nil {
				return nil, err
			}
		}
	}
	return conflicts, p.store(ctx, tx)
}

// PublishMerged makes a merged task's drafts current, or its feature's. One can be in conflict here
// only if it changed while the revision's commits were merging; the newer version then stays.
func PublishMerged(ctx context.Context, tx *call.Tx, t *task.Task, feature string) error {
	p, err := newPublication(ctx, tx, []string{t.Key})
	if err == nil {
		err = p.fitInto(ctx, tx, Submission{Task: t.Key, Feature: feature})
	}
	if err != nil {
		return err
	}
	clean, conflicts := p.sortOut(t.Key)
	if paths := strings.Join(conflicts, ", "); paths != "" {
		tx.Notice(t.Project, t.Key, words.New("notice.files_kept", "paths", paths))
	}
	if err := p.pass(ctx, tx, clean, feature); err != nil {
		return err
	}
	return p.store(ctx, tx)
}

type draft = filedb.DraftListToPublishRow

// publication decides on the submitted drafts of many tasks, and stores that at once.
type publication struct {
	drafts     map[string][]draft
	published  []draft
	conflicted []string
	taken      places
}

func newPublication(ctx context.Context, tx *call.Tx, tasks []string) (*publication, error) {
	rows, err := filedb.New(tx).DraftListToPublish(ctx, tasks)
	if err == nil && len(rows) > 0 {
		err = tx.NeedExclusive() // other tasks may be publishing at the same paths
	}
	p := &publication{drafts: map[string][]draft{}, taken: places{}}
	for _, row := range rows {
		p.drafts[row.Task] = append(p.drafts[row.Task], row)
	}
	return p, err
}

// sortOut divides a task's drafts into those that can become current, and the paths of the others, which it marks.
func (p *publication) sortOut(task string) (clean []draft, conflicts []string) {
	own := places{}
	for _, d := range p.drafts[task] {
		if d.Fits && !p.taken.block(d.File) && !own.block(d.File) {
			clean = append(clean, d)
			own.take(d.File)
		} else {
			conflicts, p.conflicted = append(conflicts, d.File.Path), append(p.conflicted, d.File.ID)
		}
	}
	return clean, conflicts
}

func (p *publication) pass(ctx context.Context, tx *call.Tx, drafts []draft, feature string) error {
	if feature != "" {
		return handOver(ctx, tx, drafts, feature)
	}
	for _, d := range drafts {
		p.published = append(p.published, d)
		p.taken.take(d.File)
	}
	return nil
}

func (p *publication) store(ctx context.Context, tx *call.Tx) (err error) {
	var ids []string
	var versions []int
	for _, d := range p.published {
		d.File.Draft, d.File.Version = false, d.LastVersion+1
		ids, versions = append(ids, d.File.ID), append(versions, d.File.Version)
		announce(tx, api.File(d.File), d.Task, false)
	}
	if len(ids) > 0 {
		err = filedb.New(tx.Later()).FilePublish(ctx, ids, versions)
	}
	if len(p.conflicted) > 0 && err == nil {
		err = filedb.New(tx.Later()).DraftConflicted(ctx, p.conflicted)
	}
	return err
}

// places holds the paths that are about to be written: true for a file, and false for a folder above one.
type places map[[2]string]bool

func (p places) take(f filedb.File) {
	p[[2]string{f.Project, f.Path}] = true
	for _, folder := range folders(f.Path) {
		p[[2]string{f.Project, folder}] = false
	}
}

func (p places) block(f filedb.File) bool {
	_, taken := p[[2]string{f.Project, f.Path}]
	return taken || slices.ContainsFunc(folders(f.Path), func(folder string) bool { return p[[2]string{f.Project, folder}] })
}
