package file

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"strings"
	"unicode/utf8"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/call"
)

// readBytes is one piece of file.read: what fits a model's turn.
const readBytes = 64 << 10

func (r *Rules) read(ctx context.Context, c *call.Call, in api.FileReadInput) (out api.FileText, err error) {
	if in.ID == "" && (in.Project == "" || in.Path == "") {
		return out, words.Invalid("path", "file.unnamed")
	}
	err = c.Read(ctx, func(tx *call.Tx) error {
		out.File, err = find(ctx, tx, address{id: in.ID, project: in.Project, path: in.Path, task: in.Task})
		return err
	})
	if err != nil {
		return out, err
	}
	if !IsText(out.ContentType) {
		return out, words.Invalid("path", "file.not_text", "path", out.Path, "type", out.ContentType, "url", api.AttachmentURL(out.ID))
	}
	out.Text, out.NextOffset, err = r.Text(ctx, out.File, in.Offset, readBytes)
	return out, err
}

// Text reads at most limit bytes of a text file, in whole characters. next is
// where the rest begins, or 0. It must not be called in a transaction.
func (r *Rules) Text(ctx context.Context, file api.File, offset, limit int64) (text string, next int64, err error) {
	if offset >= file.Size {
		return "", 0, nil
	}
	content, err := r.Open(ctx, file)
	if err != nil {
		return "", 0, err
	}
	defer func() { _ = content.Close() }()
	if _, err := content.Seek(offset, io.SeekStart); err != nil {
		return "", 0, r.unavailable(ctx, err)
	}
	data, err := io.ReadAll(io.LimitReader(content, limit))
	if err != nil {
		return "", 0, r.unavailable(ctx, err)
	}
	if offset+int64(len(data)) < file.Size {
		data = wholeRunes(data)
		next = offset + int64(len(data))
	}
	return strings.ReplaceAll(strings.ToValidUTF8(string(data), "\ufffd"), "\x00", "\ufffd"), next, nil
}

// wholeRunes drops a last character that was cut in two.
func wholeRunes(data []byte) []byte {
	for i := len(data) - 1; i >= max(0, len(data)-utf8.UTFMax); i-- {
		if utf8.RuneStart(data[i]) && !utf8.FullRune(data[i:]) {
			return data[:i]
		}
	}
	return data
}

// Open returns a file's content. It must not be called in a transaction.
func (r *Rules) Open(ctx context.Context, file api.File) (io.ReadSeekCloser, error) {
	content, err := r.blobs.Open(ctx, file.SHA256)
	if errors.Is(err, fs.ErrNotExist) {
		r.pipeline.Log.ErrorContext(ctx, "a file's content is missing from storage", "file", file.ID, "sha256", file.SHA256)
		return nil, words.Refuse(api.CodeNotFound, "file.content_lost", "path", file.Path)
	}
	return content, r.unavailable(ctx, err)
}

// unavailable keeps a fault of the storage from being reported as the database's.
func (r *Rules) unavailable(ctx context.Context, err error) error {
	if err == nil || ctx.Err() != nil {
		return cmp.Or(ctx.Err(), err)
	}
	r.pipeline.Log.ErrorContext(ctx, "file storage failed", "error", err)
	return words.Refuse(api.CodeUnavailable, "file.storage_away")
}
