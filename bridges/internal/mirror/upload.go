package mirror

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strconv"
	"strings"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/internal/words"
)

const (
	// maxAttachments is how many files chat.send takes.
	maxAttachments = 20
	// fetchTime ends a download in the background that hangs.
	fetchTime = 5 * time.Minute
)

// upload attaches an update's files. Any that cannot be had are named in the text, and to the sender with the cause.
// It returns errNoFile if one may yet be had.
func (s *session) upload(ctx context.Context, u Update, in *api.ChatSendInput) (whole bool, err error) {
	deadline := time.Now().Add(patience)
	if u.aside != nil && !u.aside.full {
		deadline = time.Now().Add(fetchTime)
	} else if waiting, _ := s.asides(); u.aside == nil && len(u.Files) > 0 && len(waiting) > 0 {
		return false, errNoFile // or each of many would use up the listener's patience
	}
	var causes []string
	missing := map[string][]string{}
	for i, file := range u.Files {
		cause := words.New("room.files_too_many", "limit", maxAttachments)
		if len(in.Attachments) < maxAttachments {
			stored, err := s.copyOnce(ctx, u, deadline, file, in.Project, client.UploadOptions{Attachment: true, ContentType: file.ContentType,
				OnBehalfOf: in.OnBehalfOf, IdempotencyKey: in.IdempotencyKey + ":" + strconv.Itoa(i)})
			if err == nil {
				if in.Attachments = append(in.Attachments, stored.ID); file.Spoken {
					in.Transcribe = api.Set(append(in.Transcribe.Value, stored.ID))
				}
				continue
			}
			if ctx.Err() != nil {
				return false, ctx.Err()
			}
			s.Logger.Warn("cannot copy an attachment", "error", err)
			if !errors.Is(err, ErrRefused) && isTemporary(err) && u.mayWait() {
				return false, errNoFile
			}
			cause = s.whyNotCopied(err)
		}
		// A file's name may be a stranger's, so it must not mention anybody.
		in.Text = strings.TrimSpace(in.Text + "\n\n" + s.say(fileInRoom(strings.ReplaceAll(file.Name, "@", "@\u2060"))))
		says := s.say(cause)
		if missing[says] = append(missing[says], file.Name); len(missing[says]) == 1 {
			causes = append(causes, says)
		}
	}
	if !s.isCurrent(u) {
		return false, errNotYet
	}
	for _, cause := range causes {
		if err := s.tell(ctx, u, words.New("room.files_missing", "files", strings.Join(missing[cause], ", "), "cause", cause)); err != nil {
			return false, err
		}
	}
	return len(causes) == 0, nil
}

func (s *session) whyNotCopied(err error) words.Phrase {
	if refusal, refused := errors.AsType[*api.Error](err); refused {
		return words.Plain(s.wordRefusal(refusal))
	}
	if errors.Is(err, ErrRefused) {
		return words.New("room.files_refused")
	}
	return words.New("room.files_failed")
}

// copyOnce spares an update that was put aside the downloads that have already succeeded.
func (s *session) copyOnce(ctx context.Context, u Update, deadline time.Time, file File, project string, opts client.UploadOptions) (api.File, error) {
	if u.aside == nil {
		return s.copyFile(ctx, deadline, file, project, opts)
	}
	key := opts.IdempotencyKey + " " + project + " " + file.ID
	if stored, copied := u.aside.copied[key]; copied {
		return stored, nil
	}
	stored, err := s.copyFile(ctx, deadline, file, project, opts)
	if err == nil {
		u.aside.copied[key] = stored
	}
	return stored, err
}

// copyFile gives the service until a deadline, but waits for the tracker however long it is away.
func (s *session) copyFile(ctx context.Context, deadline time.Time, file File, project string, opts client.UploadOptions) (api.File, error) {
	attempt, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	content, err := s.fetch(attempt, file)
	if err != nil {
		return api.File{}, err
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
