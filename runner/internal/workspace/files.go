package workspace

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/runner/internal/agent"
	"uix.su/teamboard/runner/internal/checkout"
	"uix.su/teamboard/runner/internal/prompt"
	"uix.su/teamboard/runner/internal/run"
)

const (
	// Providers refuse a picture past about 5 MB in base64.
	maxPictureBytes = 3 << 20
	maxPictures     = 8
	// MaxUploads bounds the files of one Upload.
	MaxUploads = 100
)

var pictureTypes = []string{"image/png", "image/jpeg", "image/gif", "image/webp"}

// PlaceAttachments puts the files of the task and its conversation where git
// ignores them, lists them in the brief, and returns the pictures among them.
func (w *Workspace) PlaceAttachments(ctx context.Context, brief *prompt.Brief) ([]agent.Picture, error) {
	files := brief.Attachments()
	if len(files) == 0 {
		return nil, nil
	}
	if err := w.ignoreOwnFiles(ctx); err != nil {
		return nil, err
	}
	var pictures []agent.Picture
	for _, file := range files {
		name := ".teamboard/attachments/" + path.Base(file.Path)
		if slices.Contains(brief.Files, name) {
			name = fmt.Sprintf(".teamboard/attachments/%d-%s", len(brief.Files), path.Base(file.Path))
		}
		var picture bytes.Buffer
		var copied *bytes.Buffer
		unseen := !brief.Resumed() || file.CreatedAt.After(brief.Since)
		if unseen && slices.Contains(pictureTypes, file.ContentType) && file.Size <= maxPictureBytes && len(pictures) < maxPictures {
			copied = &picture
		}
		if err := w.transfers.download(ctx, w.Dir, file, name, copied); api.CodeOf(err) == api.CodeNotFound {
			continue
		} else if err != nil {
			return nil, err
		}
		if brief.Files = append(brief.Files, name); picture.Len() > 0 {
			pictures = append(pictures, agent.Picture{MIME: file.ContentType, Data: picture.Bytes()})
		}
	}
	return pictures, nil
}

// ignoreOwnFiles keeps what the runner puts under .teamboard out of git.
func (w *Workspace) ignoreOwnFiles(ctx context.Context) error {
	return w.Dir.Write(ctx, ".teamboard/.gitignore", strings.NewReader("*\n"))
}

// PlaceSubmitted puts a revision's files at their own paths.
func (w *Workspace) PlaceSubmitted(ctx context.Context, files []api.File) error {
	for _, file := range files {
		if err := w.transfers.download(ctx, w.Dir, file, file.Path, nil); err != nil {
			return err
		}
		w.markUploaded(file.Path, file)
	}
	return nil
}

// Upload stores files of the working directory, as attachments or as drafts of the project's files.
func (w *Workspace) Upload(ctx context.Context, paths []string, attachments bool) ([]string, error) {
	if len(paths) > MaxUploads {
		return nil, words.Error("runner.many_files", "limit", MaxUploads)
	}
	var ids []string
	for _, given := range paths {
		name, err := w.Dir.Local(given)
		if err != nil {
			return nil, err
		}
		file, err := w.transfers.upload(ctx, w.Dir, w.Run.Project, name, client.UploadOptions{Run: w.Run.ID, Attachment: attachments, IdempotencyKey: rand.Text()})
		if err != nil {
			return nil, err
		}
		ids = append(ids, file.ID)
		w.markUploaded(name, file)
	}
	return ids, nil
}

// Attach stores a text of the runner's own as an attachment, and returns its id.
func (o *Opener) Attach(ctx context.Context, r *run.Run, name, text string) (string, error) {
	var file api.File
	options := client.UploadOptions{Run: r.ID, Attachment: true, IdempotencyKey: rand.Text()}
	err := o.transfers.retry(ctx, func() (local, remote error) {
		file, remote = o.transfers.http.Upload(ctx, r.Project, name, strings.NewReader(text), options)
		return nil, remote
	})
	return file.ID, err
}

func (w *Workspace) markUploaded(name string, file api.File) {
	w.Remember(func(record *checkout.Record) {
		// A new map, since copies of the record share the old one.
		uploaded := map[string]string{}
		maps.Copy(uploaded, record.Uploaded)
		uploaded[name] = file.SHA256
		record.Uploaded = uploaded
	})
}
