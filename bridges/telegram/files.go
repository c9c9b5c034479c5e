package telegram

import (
	"cmp"
	"path"
	"strings"

	"github.com/go-telegram/bot/models"

	"uix.su/teamboard/bridges/internal/mirror"
)

// attachment is a file with the id that Telegram never changes.
type attachment struct {
	mirror.File
	unique string
}

// media are the files that a message, a poll or a block of a rich message can hold.
type media struct {
	Photo     []models.PhotoSize `json:"photo"`
	Animation *models.Animation  `json:"animation"`
	Audio     *models.Audio      `json:"audio"`
	Document  *models.Document   `json:"document"`
	Video     *models.Video      `json:"video"`
	Voice     *models.Voice      `json:"voice_note"`
	LivePhoto *models.LivePhoto  `json:"live_photo"`
}

func (m *message) attachments() []attachment {
	all := media{m.Photo, m.Animation, m.Audio, m.Document, m.Video, m.Voice, m.LivePhoto}.attachments()
	if v := m.VideoNote; v != nil {
		note := attach(v.FileID, v.FileUniqueID, "", "video-note", "video/mp4")
		note.Spoken = true
		all = append(all, note)
	}
	if poll := m.Poll; poll != nil {
		shown := []*models.PollMedia{poll.Media, poll.ExplanationMedia}
		for _, option := range poll.Options {
			shown = append(shown, option.Media)
		}
		for _, p := range shown {
			if p != nil {
				all = append(all, media{p.Photo, p.Animation, p.Audio, p.Document, p.Video, nil, p.LivePhoto}.attachments()...)
			}
		}
	}
	return append(all, m.page.files...)
}

func (m media) attachments() (all []attachment) {
	if m.LivePhoto != nil && len(m.Photo) == 0 {
		m.Photo = m.LivePhoto.Photo
	}
	if n := len(m.Photo); n > 0 { // sizes come smallest first
		all = append(all, attach(m.Photo[n-1].FileID, m.Photo[n-1].FileUniqueID, "", "photo", "image/jpeg"))
	}
	if f := m.LivePhoto; f != nil {
		all = append(all, attach(f.FileID, f.FileUniqueID, "", "live-photo", cmp.Or(f.MimeType, "video/mp4")))
	}
	if f := m.Voice; f != nil {
		all = append(all, attach(f.FileID, f.FileUniqueID, "", "voice", cmp.Or(f.MimeType, "audio/ogg")))
	}
	if f := m.Audio; f != nil {
		stem := cmp.Or(strings.Trim(f.Performer+" - "+f.Title, " -"), "audio")
		all = append(all, attach(f.FileID, f.FileUniqueID, f.FileName, stem, cmp.Or(f.MimeType, "audio/mpeg")))
	}
	if f := m.Video; f != nil {
		all = append(all, attach(f.FileID, f.FileUniqueID, f.FileName, "video", cmp.Or(f.MimeType, "video/mp4")))
	}
	// For older bots, an animation is repeated as a document.
	if f := m.Animation; f != nil {
		all = append(all, attach(f.FileID, f.FileUniqueID, f.FileName, "animation", cmp.Or(f.MimeType, "video/mp4")))
	} else if f := m.Document; f != nil {
		all = append(all, attach(f.FileID, f.FileUniqueID, f.FileName, "document", f.MimeType))
	}
	return all
}

// extensions are written out, since package mime takes those of sound from the host, which may know none.
var extensions = map[string]string{
	"audio/ogg": ".ogg", "audio/opus": ".ogg", "audio/mpeg": ".mp3", "audio/mp3": ".mp3", "audio/mp4": ".m4a", "audio/m4a": ".m4a",
	"audio/x-m4a": ".m4a", "audio/aac": ".aac", "audio/wav": ".wav", "audio/x-wav": ".wav", "audio/flac": ".flac", "audio/x-flac": ".flac",
	"audio/webm": ".webm", "video/mp4": ".mp4", "video/webm": ".webm", "video/quicktime": ".mov", "image/jpeg": ".jpg", "image/gif": ".gif",
}

// attach calls a file by its sender's name for it, or else by stem, and gives it the extension of its type if it has none.
func attach(id, unique, name, stem, contentType string) attachment {
	if name = mirror.FileName(name, ""); path.Ext(name) == "" {
		name = mirror.FileName(cmp.Or(name, stem)+extensions[contentType], "document")
	}
	return attachment{mirror.File{ID: id, Name: name, ContentType: contentType}, unique}
}
