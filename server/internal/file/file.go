// Package file keeps each project's tree of versioned files, the drafts that
// wait for review, and attachments. Content lives in a blob.Store.
package file

import (
	"context"
	"errors"
	"strings"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/file/blob"
	"uix.su/teamboard/server/internal/file/filedb"
	"uix.su/teamboard/server/internal/store"
)

// Rules serves the operations and routes on files.
type Rules struct {
	pipeline *call.Pipeline
	blobs    *blob.Store
	maxBytes int64
}

// Register adds the operations on files, and the clean-up after broken uploads.
func Register(p *call.Pipeline, blobs *blob.Store, maxBytes int64) *Rules {
	r := &Rules{p, blobs, maxBytes}
	call.Handle(p, api.FileList, list)
	call.Handle(p, api.FileVersions, versions)
	call.Handle(p, api.FileMove, move)
	call.Handle(p, api.FileDelete, remove)
	call.HandleSteps(p, api.FileRead, r.read)
	call.HandleSteps(p, api.FileNotes, r.notes)
	call.HandleSteps(p, api.FileWrite, r.write)
	p.Every("delete erased content", time.Minute, r.free)
	p.Daily("uploads", r.sweep)
	p.Every("clear the upload spool", time.Hour, func(context.Context) error { return blobs.ClearSpool(time.Now().Add(-time.Hour)) })
	return r
}

// sweep deletes content whose row a crash or a late refusal kept from being written.
func (r *Rules) sweep(ctx context.Context) error {
	orphans, err := filedb.New(r.pipeline.DB).UploadsForget(ctx)
	for _, sum := range orphans {
		err = errors.Join(err, r.blobs.Delete(ctx, sum))
	}
	return err
}

// address names a file to read: by id, or by project and path.
type address struct {
	id, project, path, task string
	version                 int64
}

func find(ctx context.Context, tx *call.Tx, at address) (api.File, error) {
	q := filedb.New(tx)
	if at.id != "" {
		row, err := q.FileGet(ctx, at.id)
		if store.Missing(err) || (err == nil && !tx.Actor.Sees(row.Project)) {
			err = words.Refuse(api.CodeNotFound, "file.no_id", "id", at.id)
		}
		return api.File(row), err
	}
	project, path, err := locate(tx, at.project, at.path)
	if err != nil {
		return api.File{}, err
	}
	task, err := taskToRead(ctx, tx, project, at.task)
	if err != nil {
		return api.File{}, err
	}
	var row filedb.File
	if at.version != 0 {
		row, err = q.FileVersion(ctx, project, path, at.version)
	} else if row, err = beneath(ctx, tx, project, path, task); err == nil || store.Missing(err) {
		// After a conflict the author needs the version to merge with, more than its own.
		draft, draftErr := q.DraftGet(ctx, task, path)
		if !store.Missing(draftErr) && (!draft.Conflicted || err != nil) {
			row, err = draft.File, draftErr
		}
	}
	if store.Missing(err) {
		err = noFile(project, path)
	}
	return api.File(row), err
}

func noFile(project, path string) error {
	return words.Refuse(api.CodeNotFound, "file.not_found", "project", project, "path", path)
}

// locate checks a project's key and a path in it.
func locate(tx *call.Tx, key, path string) (string, string, error) {
	project, err := tx.Project(key)
	if err != nil {
		return "", "", err
	}
	path, err = cleanPath("path", path)
	return project.Key, path, err
}

// taskToRead is the task whose drafts a reader sees. One of another project has none here.
func taskToRead(ctx context.Context, tx *call.Tx, project, named string) (string, error) {
	if named == "" {
		return taskAtHand(ctx, tx, project)
	}
	task, err := filedb.New(tx).TaskGet(ctx, named)
	if store.Missing(err) || (err == nil && !tx.Actor.Sees(task.Project)) {
		return "", words.Refuse(api.CodeNotFound, "task.not_found", "task", strings.ToUpper(named))
	}
	if task.Project != project {
		return "", err
	}
	return task.Key, err
}

// taskAtHand is the task of the call's run or, for an agent that names none, the one that it holds.
func taskAtHand(ctx context.Context, tx *call.Tx, project string) (string, error) {
	if tx.Run != nil && tx.Run.Project == project {
		return tx.Run.Task, nil
	}
	if tx.Run != nil || tx.Actor.Kind != api.KindAgent {
		return "", nil
	}
	held, err := filedb.New(tx).TasksHeld(ctx, tx.Actor.Name, project)
	if len(held) != 1 {
		return "", err
	}
	return held[0], err
}

// current is the file at a path, or the zero File.
func current(ctx context.Context, tx *call.Tx, project, path string) (api.File, error) {
	row, err := filedb.New(tx).FileCurrent(ctx, project, path)
	if store.Missing(err) {
		return api.File{}, nil
	}
	return api.File(row), err
}

func announce(tx *call.Tx, file api.File, task string, deleted bool) {
	tx.Emit(api.Event{Type: api.EventFileUpdated, Project: file.Project, Task: task, Data: api.EventData{File: &file, Deleted: deleted}})
}
