package file

import (
	"context"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/file/filedb"
	"uix.su/teamboard/server/internal/store"
	"uix.su/teamboard/server/internal/task"
)

// To its parts, a feature's drafts are what its branch is for code: they read them, write on top of them, and add to them.

// featureOf names the feature that a task is a part of, if any.
func featureOf(ctx context.Context, tx *call.Tx, key string) (string, error) {
	if key == "" {
		return "", nil
	}
	set := task.Open(tx)
	tasks, err := set.Load(ctx, []string{key})
	for _, t := range tasks {
		if feature := set.FeatureOf(t); feature != nil {
			return feature.Key, nil
		}
	}
	return "", err
}

// featureDraft returns a feature's draft at a path, or nil. One that conflicts with the current file is of no use to build on.
func featureDraft(ctx context.Context, tx *call.Tx, feature, path string) (*filedb.DraftGetRow, error) {
	if feature == "" {
		return nil, nil
	}
	draft, err := filedb.New(tx).DraftGet(ctx, feature, path)
	if store.Missing(err) || draft.Conflicted {
		return nil, nil
	}
	return &draft, err
}

// beneath returns the file that a task's own draft at a path would replace.
func beneath(ctx context.Context, tx *call.Tx, project, path, key string) (filedb.File, error) {
	feature, err := featureOf(ctx, tx, key)
	if err != nil {
		return filedb.File{}, err
	}
	if draft, err := featureDraft(ctx, tx, feature, path); draft != nil {
		return draft.File, err
	}
	return filedb.New(tx).FileCurrent(ctx, project, path)
}

// fitInto holds a part's drafts against its feature's, where it has any, instead of the current files.
func (p *publication) fitInto(ctx context.Context, tx *call.Tx, s Submission) error {
	drafts := p.drafts[s.Task]
	for i, d := range drafts {
		if replaced, err := featureDraft(ctx, tx, s.Feature, d.File.Path); err != nil {
			return err
		} else if replaced != nil {
			drafts[i].Fits, drafts[i].Base = d.Base == replaced.File.ID, replaced.Base
		}
	}
	return nil
}

// handOver makes a part's drafts the feature's. They are copied, so that the part's revision still shows its own change.
func handOver(ctx context.Context, tx *call.Tx, drafts []draft, feature string) error {
	q := filedb.New(tx)
	for _, d := range drafts {
		f := d.File
		copied, err := q.FileInsert(ctx, filedb.FileInsertParams{
			ID: call.NewID("file"), Project: f.Project, Path: f.Path, Version: f.Version, Size: f.Size, SHA256: f.SHA256,
			ContentType: f.ContentType, Draft: true, CreatedBy: f.CreatedBy,
		})
		if err == nil {
			err = q.DraftDrop(ctx, d.Task, f.Path)
		}
		if err == nil {
			err = bind(ctx, tx, filedb.DraftInsertParams{File: copied.ID, Task: feature, Path: f.Path, Base: d.Base})
		}
		if err != nil {
			return err
		}
		announce(tx, api.File(copied), feature, false)
	}
	return nil
}
