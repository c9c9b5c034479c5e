package runner

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/runner/internal/agent"
	"uix.su/teamboard/runner/internal/checkout"
	"uix.su/teamboard/runner/internal/prompt"
)

const (
	// Providers refuse a picture past about 5 MB in base64.
	maxPictureBytes = 3 << 20
	maxPictures     = 8
	maxUploads      = 100
)

var pictureTypes = []string{"image/png", "image/jpeg", "image/gif", "image/webp"}

// placeAttachments puts the files of the task and its conversation where git
// ignores them, lists them in the brief, and returns the pictures among them.
func (r *run) placeAttachments(ctx context.Context, brief *prompt.Brief) ([]agent.Picture, error) {
	files := brief.Attachments()
	if len(files) == 0 {
		return nil, nil
	}
	if err := r.dir.Write(ctx, ".teamboard/.gitignore", strings.NewReader("*\n")); err != nil {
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
		if err := r.download(ctx, file, name, copied); api.CodeOf(err) == api.CodeNotFound {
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

// placeSubmitted puts a revision's files at their own paths.
func (r *run) placeSubmitted(ctx context.Context, files []api.File) error {
	for _, file := range files {
		if err := r.download(ctx, file, file.Path, nil); err != nil {
			return err
		}
		r.markUploaded(file.Path, file)
	}
	return nil
}

// download writes a file into the working directory and, unless that is nil, into copied.
func (r *run) download(ctx context.Context, file api.File, name string, copied *bytes.Buffer) error {
	return r.transfer(ctx, func() (local, remote error) {
		content, err := r.w.client.Attachment(ctx, file.ID)
		if err != nil {
			return nil, fmt.Errorf("download %s: %w", file.Path, err)
		}
		defer func() { _ = content.Close() }()
		var source io.Reader = content
		if copied != nil {
			copied.Reset()
			source = io.TeeReader(content, copied)
		}
		// The writing command sees a broken download as the end of its input, so the error is caught here.
		reader, writer := io.Pipe()
		downloaded := make(chan error, 1)
		go func() {
			_, err := io.Copy(writer, source)
			downloaded <- cmp.Or(err, writer.Close())
		}()
		return cmp.Or(r.dir.Write(ctx, name, reader), reader.Close()), <-downloaded
	})
}

// Upload stores files of the working directory, as attachments or as drafts of the project's files.
func (r *run) Upload(ctx context.Context, paths []string, attachments bool) ([]string, error) {
	if len(paths) > maxUploads {
		return nil, fmt.Errorf("at most %d files can be sent at once", maxUploads)
	}
	var ids []string
	for _, given := range paths {
		name, err := r.dir.Local(given)
		if err != nil {
			return nil, err
		}
		file, err := r.upload(ctx, name, client.UploadOptions{Run: r.ID, Attachment: attachments, IdempotencyKey: rand.Text()})
		if err != nil {
			return nil, err
		}
		ids = append(ids, file.ID)
		r.markUploaded(name, file)
	}
	return ids, nil
}

func (r *run) upload(ctx context.Context, name string, options client.UploadOptions) (file api.File, err error) {
	err = r.transfer(ctx, func() (local, remote error) {
		reader, writer := io.Pipe()
		read := make(chan error, 1)
		go func() {
			body := &watchedWriter{Writer: writer}
			err := r.dir.Read(ctx, name, body)
			writer.CloseWithError(err)
			if body.failed {
				err = nil // the request ended first, and has the reason
			}
			read <- err
		}()
		file, remote = r.w.client.Upload(ctx, r.Project, name, reader, options)
		_ = reader.Close() // it cannot fail
		return <-read, remote
	})
	return file, err
}

type watchedWriter struct {
	io.Writer
	failed bool
}

func (w *watchedWriter) Write(p []byte) (int, error) {
	n, err := w.Writer.Write(p)
	w.failed = w.failed || err != nil
	return n, err
}

func (r *run) markUploaded(name string, file api.File) {
	r.remember(func(record *checkout.Record) {
		// A new map, since copies of the record share the old one.
		uploaded := map[string]string{}
		maps.Copy(uploaded, record.Uploaded)
		uploaded[name] = file.SHA256
		record.Uploaded = uploaded
	})
}
