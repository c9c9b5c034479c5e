package task

import (
	"cmp"
	"context"
	"reflect"
	"slices"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/authority"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/task/taskdb"
)

// The roles that a file has on a task.
const (
	Attachment = "attachment"
	Submitted  = "submitted"
)

// FindFiles resolves the file ids of an input field, in their order. A file
// must be of this project or of the team room, so that every reader may open it.
func FindFiles(ctx context.Context, tx *call.Tx, field, project string, ids []string) ([]api.File, error) {
	found, err := loadFiles(ctx, tx, ids)
	if err != nil {
		return nil, err
	}
	files := make([]api.File, 0, len(ids))
	for i, id := range ids {
		at := slices.IndexFunc(found, func(f api.File) bool { return f.ID == id })
		switch {
		case at < 0 || !tx.Actor.Sees(found[at].Project):
			return nil, words.New("task.no_attachment", "id", call.Clip(id, 64)).Refusal(api.CodeNotFound, field)
		case found[at].Project != "" && found[at].Project != project:
			return nil, words.Invalid(field, "task.foreign_file", "path", found[at].Path, "project", found[at].Project)
		case slices.Index(ids, id) == i:
			files = append(files, found[at])
		}
	}
	return files, nil
}

// SetFiles replaces the task's files of one role.
func SetFiles(ctx context.Context, tx *call.Tx, t *Task, role string, ids []string) error {
	if _, err := FindFiles(ctx, tx, "attachments", t.Project, ids); err != nil {
		return err
	}
	return putFiles(ctx, tx, t, role, ids)
}

// sameAttachments reports a patch that names just the attachments that the task has, and so is no change.
func (s *Set) sameAttachments(ctx context.Context, t *Task, patch api.Patch[[]string]) (bool, error) {
	if !patch.Given {
		return false, nil
	}
	ids, err := taskdb.New(s.Tx).TaskFileList(ctx, t.Key, Attachment)
	slices.Sort(ids)
	return slices.Equal(ids, slices.Compact(slices.Sorted(slices.Values(patch.Value)))), err
}

func putFiles(ctx context.Context, tx *call.Tx, t *Task, role string, ids []string) error {
	if err := taskdb.New(tx.Later()).TaskFileClear(ctx, t.Key, role); err != nil || len(ids) == 0 {
		return err
	}
	return taskdb.New(tx.Later()).TaskFileAdd(ctx, t.Key, role, ids)
}

// Files lists the task's files of one role, by path.
func Files(ctx context.Context, tx *call.Tx, t *Task, role string) ([]api.File, error) {
	ids, err := taskdb.New(tx).TaskFileList(ctx, t.Key, role)
	if err != nil {
		return nil, err
	}
	files, err := loadFiles(ctx, tx, ids)
	slices.SortFunc(files, func(a, b api.File) int { return cmp.Or(cmp.Compare(a.Path, b.Path), a.CreatedAt.Compare(b.CreatedAt)) })
	return files, err
}

func loadFiles(ctx context.Context, tx *call.Tx, ids []string) ([]api.File, error) {
	files := []api.File{}
	if len(ids) == 0 {
		return files, nil
	}
	rows, err := taskdb.New(tx).FileGetMany(ctx, ids)
	for _, f := range rows {
		files = append(files, api.File{
			ID: f.ID, Project: f.Project, Path: f.Path, Version: f.Version, Size: f.Size, SHA256: f.Sha256,
			ContentType: f.ContentType, Draft: f.Draft, CreatedBy: f.CreatedBy, CreatedAt: f.CreatedAt,
		})
	}
	return files, err
}

// mayRelay lets a bridge do one edit: add files to a task that its person has made, since a chat service may hand over an album in parts.
// Until the task leaves the backlog, that takes no more rights than making it did.
func (s *Set) mayRelay(ctx context.Context, t *Task, in api.TaskUpdateInput) error {
	ids, err := taskdb.New(s.Tx).TaskFileList(ctx, t.Key, Attachment)
	if err != nil {
		return err
	}
	onlyFiles := in.Attachments.Has() && in.Title == "" && reflect.DeepEqual(in.TaskFields, api.TaskFields{Attachments: in.Attachments})
	removes := slices.ContainsFunc(ids, func(id string) bool { return !slices.Contains(in.Attachments.Value, id) })
	if !onlyFiles || removes || !s.Tx.Actor.Person() || t.CreatedBy != s.Tx.Actor.Name {
		return words.Refuse(api.CodeForbidden, "rights.bridge", "deed", call.Deed(api.TaskUpdate.Spec))
	}
	if t.status == backlog && t.Parent == "" {
		return nil
	}
	return authority.MayEdit(s.Tx.Actor, s.subject(t), in)
}
