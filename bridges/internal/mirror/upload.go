package mirror

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strconv"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/internal/words"
)

// maxAttachments is how many files chat.send takes.
const maxAttachments = 20

// upload attaches an update's files. Any that cannot be had are named in the text, and to the sender.
func (s *session) upload(ctx context.Context, u Update, in *api.ChatSendInput) error {
	var missing []string
	for i, file := range u.Files {
		if len(in.Attachments) == maxAttachments {
			missing = append(missing, file.Name)
			continue
		}
		stored, err := s.copyFile(ctx, file, in.Project, client.UploadOptions{Attachment: true, ContentType: file.ContentType,
			OnBehalfOf: in.OnBehalfOf, IdempotencyKey: in.IdempotencyKey + ":" + strconv.Itoa(i)})
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil:
			s.Logger.Warn("cannot copy an attachment", "error", err)
			missing = append(missing, file.Name)
		default:
			if in.Attachments = append(in.Attachments, stored.ID); file.Spoken {
				in.Transcribe = api.Set(append(in.Transcribe.Value, stored.ID))
			}
		}
	}
	if len(missing) == 0 {
		return nil
	}
	for _, name := range missing {
		// A file's name may be a stranger's, so it must not mention anybody.
		in.Text = strings.TrimSpace(in.Text + "\n\n" + s.say(words.New("room.file_in_room", "file", strings.ReplaceAll(name, "@", "@\u2060"))))
	}
	return s.tell(ctx, u, words.New("room.files_missing", "files", strings.Join(missing, ", ")))
}

// copyFile waits for the tracker however long it is away, but gives up on a file that the service keeps failing to hand over.
func (s *session) copyFile(ctx context.Context, file File, project string, opts client.UploadOptions) (api.File, error) {
	content, err := s.fetch(ctx, file)
	for failures := 0; err != nil; failures++ {
		if errors.Is(err, ErrRefused) || !isTemporary(err) || failures == maxFaults || s.backOff(ctx, failures) != nil {
			return api.File{}, err
		}
		content, err = s.fetch(ctx, file)
	}
	for failures := 0; ; failures++ {
		stored, err := s.Tracker.Upload(ctx, project, file.Name, bytes.NewReader(content), opts)
		if !isTemporary(err) || s.backOff(ctx, failures) != nil {
			return stored, err
		}
	}
}

func (s *session) fetch(ctx context.Context, file File) ([]byte, error) {
	if !file.onBoard {
		return s.Service.Fetch(ctx, file.ID)
	}
	stored, err := s.Tracker.Attachment(ctx, file.ID)
	if err != nil {
		return nil, err
	}
	content, err := io.ReadAll(io.LimitReader(stored, s.Limits.FileBytes+1))
	if int64(len(content)) > s.Limits.FileBytes {
		err = ErrRefused
	}
	return content, errors.Join(err, stored.Close())
}
