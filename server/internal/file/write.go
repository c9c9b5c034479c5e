package file

import (
	"context"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/authority"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/file/blob"
	"uix.su/teamboard/server/internal/file/filedb"
	"uix.su/teamboard/server/internal/store"
)

// target is where a writer asks new content to go.
type target struct {
	project, path, task string
	attachment          bool
	// version, unless 0, is the one that the writer means to replace.
	version int64
	// create says that the writer means to replace nothing.
	create bool
}

// placement is what the rules make of a target: an attachment (version 0), a draft, or the next current version.
type placement struct {
	api.File
	task, base string
}

func (r *Rules) write(ctx context.Context, c *call.Call, in api.FileWriteInput) (api.File, error) {
	if in.Text == "" && api.IsNote(in.Path) && !in.Create {
		return call.Commit(ctx, c, call.Exclusive, func(tx *call.Tx) (api.File, error) {
			note, err := remove(ctx, tx, api.FileDeleteInput{Project: in.Project, Path: strings.TrimSuffix(in.Path, "/")})
			if err == nil && in.Version != 0 && in.Version != note.Version {
				return api.File{}, staleVersion(int64(in.Version), note.Path)
			}
			return note, err
		})
	}
	if int64(len(in.Text)) > r.maxBytes {
		return api.File{}, r.tooLarge()
	}
	upload, err := r.blobs.Spool(strings.NewReader(in.Text))
	if err != nil {
		return api.File{}, r.unavailable(ctx, err)
	}
	defer upload.Discard()
	return r.keep(ctx, c, target{project: in.Project, path: in.Path, version: int64(in.Version), create: in.Create}, upload)
}

// keep stores content between two transactions: one that finds any refusal
// while nothing is stored yet, and one that decides again and writes the row.
func (r *Rules) keep(ctx context.Context, c *call.Call, to target, upload *blob.Upload) (api.File, error) {
	content := api.File{Size: upload.Size, SHA256: upload.SHA256, ContentType: contentType(to.path, upload.Content())}
	err := c.Read(ctx, func(tx *call.Tx) error {
		_, err := place(ctx, tx, to, content)
		return err
	})
	var claim string
	if err == nil {
		claim, err = r.beginUpload(ctx, upload.SHA256)
	}
	if err == nil {
		err = r.unavailable(ctx, upload.Keep(ctx))
	}
	if err != nil {
		return api.File{}, err
	}
	return call.Commit(ctx, c, call.Exclusive, func(tx *call.Tx) (api.File, error) {
		p, err := place(ctx, tx, to, content)
		if err != nil {
			return api.File{}, err
		}
		if stands, err := filedb.New(tx).UploadStands(ctx, upload.SHA256, claim); err != nil {
			return api.File{}, err
		} else if !stands {
			return api.File{}, words.Refuse(api.CodeUnavailable, "erase.upload_overtaken")
		}
		return insert(ctx, tx, p)
	})
}

func place(ctx context.Context, tx *call.Tx, to target, content api.File) (p placement, err error) {
	p.File = content
	if to.project == api.TeamRoom {
		p.Path, err = cleanPath("path", to.path)
		return p, err
	}
	if p.Project, p.Path, err = locate(tx, to.project, to.path); err != nil {
		return p, err
	}
	// An attachment has no event by which the pipeline would notice.
	if err := authority.MayWriteTo(tx.Roster, p.Project); err != nil || to.attachment {
		return p, err
	}
	if tx.Actor.Kind == api.KindBridge {
		return p, words.Refuse(api.CodeForbidden, "file.only_attachments")
	}
	if api.IsNote(p.Path) {
		err = checkNote(ctx, tx, p.File)
	} else if p.task, err = taskToWrite(ctx, tx, p.Project, to.task); err == nil {
		p.Draft = p.task != "" || !tx.Actor.Person()
	}
	if err == nil {
		err = checkFree(ctx, tx, p.Project, p.Path)
	}
	if err != nil {
		return p, err
	}
	return p, p.follow(ctx, tx, to.version, to.create)
}

// taskToWrite is the task whose draft a write makes, if any. Only its holder writes a task's drafts.
func taskToWrite(ctx context.Context, tx *call.Tx, project, named string) (string, error) {
	if tx.Run != nil && tx.Run.Kind != api.RunWork {
		return "", nil
	}
	key, err := taskToRead(ctx, tx, project, named)
	if err != nil || named == "" {
		return key, err
	}
	task, err := filedb.New(tx).TaskGet(ctx, named)
	if err == nil && (key == "" || task.Holder != tx.Actor.Name) {
		err = words.Refuse(api.CodeForbidden, "file.not_holder", "task", task.Key)
	}
	return key, err
}

// follow decides which version the new one replaces. A draft that is written
// again keeps its first base, or another's change in between would be lost unseen.
func (p *placement) follow(ctx context.Context, tx *call.Tx, read int64, create bool) error {
	q := filedb.New(tx)
	now, err := beneath(ctx, tx, p.Project, p.Path, p.task)
	if err != nil && !store.Missing(err) {
		return err
	}
	draft, err := q.DraftGet(ctx, p.task, p.Path)
	if err != nil && !store.Missing(err) {
		return err
	}
	if create && (err == nil || now.ID != "") {
		return words.Refuse(api.CodeConflict, "edit.file_exists", "path", p.Path)
	}
	if err == nil && !draft.Conflicted && (read == 0 || read == int64(draft.File.Version)) {
		p.base, p.Version = draft.Base, draft.File.Version
		return nil
	}
	if read != 0 && read != int64(now.Version) {
		return staleVersion(read, p.Path)
	}
	last, err := q.FileLastVersion(ctx, p.Project, p.Path)
	p.base, p.Version = now.ID, last+1
	return err
}

func staleVersion(read int64, path string) error {
	return words.Refuse(api.CodeConflict, "file.stale", "version", read, "path", path)
}

func checkFree(ctx context.Context, tx *call.Tx, project, path string) error {
	other, err := filedb.New(tx).FileInTheWay(ctx, project, folders(path), path)
	if store.Missing(err) {
		return nil
	} else if err != nil {
		return err
	}
	return fileAndFolder(path, other)
}

func fileAndFolder(path, other string) error {
	return words.Refuse(api.CodeConflict, "file.file_and_folder", "path", path, "other", other)
}

func insert(ctx context.Context, tx *call.Tx, p placement) (api.File, error) {
	q := filedb.New(tx)
	row, err := q.FileInsert(ctx, filedb.FileInsertParams{
		ID: call.NewID("file"), Project: p.Project, Path: p.Path, Version: p.Version, Size: p.Size, SHA256: p.SHA256,
		ContentType: p.ContentType, Draft: p.Draft, CreatedBy: tx.Actor.Name,
	})
	file := api.File(row)
	switch {
	case err != nil, file.Version == 0:
		return file, err
	case file.Draft:
		announce(tx, file, p.task, false)
		return file, bind(ctx, tx, filedb.DraftInsertParams{File: file.ID, Task: p.task, Path: file.Path, Base: p.base})
	}
	announce(tx, file, "", false)
	return file, q.FilePublish(ctx, []string{file.ID}, []int{file.Version})
}

// bind makes a file the task's draft at its path, in place of any other.
func bind(ctx context.Context, tx *call.Tx, draft filedb.DraftInsertParams) error {
	if err := filedb.New(tx).DraftDrop(ctx, draft.Task, draft.Path); err != nil {
		return err
	}
	return filedb.New(tx).DraftInsert(ctx, draft)
}
