package workspace

import (
	"bytes"
	"cmp"
	"context"
	"io"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/runner/internal/checkout"
	"uix.su/teamboard/runner/internal/wait"
)

// transfers streams single files between a directory and the tracker.
type transfers struct {
	http   *client.Client
	socket api.Caller
	sleep  wait.Sleeper
}

// download writes a file into the directory and, unless that is nil, into copied.
func (t transfers) download(ctx context.Context, dir checkout.Dir, file api.File, name string, copied *bytes.Buffer) error {
	return t.retry(ctx, func() (local, remote error) {
		content, err := t.http.Attachment(ctx, file.ID)
		if err != nil {
			return nil, words.Error("runner.download", "path", file.Path, "cause", err)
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
		return cmp.Or(dir.Write(ctx, name, reader), reader.Close()), <-downloaded
	})
}

func (t transfers) upload(ctx context.Context, dir checkout.Dir, project, name string, options client.UploadOptions) (file api.File, err error) {
	err = t.retry(ctx, func() (local, remote error) {
		reader, writer := io.Pipe()
		read := make(chan error, 1)
		go func() {
			body := &watchedWriter{Writer: writer}
			err := dir.Read(ctx, name, body)
			writer.CloseWithError(err)
			if body.failed {
				err = nil // the request ended first, and has the reason
			}
			read <- err
		}()
		file, remote = t.http.Upload(ctx, project, name, reader, options)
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
