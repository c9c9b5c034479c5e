package telegram

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"unicode"

	"github.com/go-telegram/bot/models"

	"uix.su/teamboard/bridges/internal/mirror"
)

// A digest is what a post has in common with the message that Telegram makes of it. It starts with its kind.
const (
	textDigest  = "text:"
	topicDigest = "topic:"
	// A file is known by its size, but for a photo, which Telegram compresses.
	fileDigest  = "file:"
	photoDigest = "photo:"
)

func digestOfPost(post mirror.Post) string {
	switch {
	case post.OpensTopic:
		return topicDigest + hashOf(post.Text.String())
	case post.File == nil:
		return textDigest + hashOf(post.Text.String())
	case isPhoto(post.File):
		return fmt.Sprint(photoDigest, fileDigest, len(post.File.Content))
	}
	return fmt.Sprint(fileDigest, len(post.File.Content))
}

// digestOfMessage is "" for what the bridge never posts. Telegram may show a document as audio, a video or a sticker.
func digestOfMessage(m *models.Message) string {
	switch {
	case m.ForumTopicCreated != nil:
		return topicDigest + hashOf(m.ForumTopicCreated.Name)
	case m.Text != "":
		return textDigest + hashOf(m.Text)
	case m.Photo != nil:
		return photoDigest
	case m.Document != nil:
		return fmt.Sprint(fileDigest, m.Document.FileSize)
	case m.Voice != nil:
		return fmt.Sprint(fileDigest, m.Voice.FileSize)
	case m.Audio != nil:
		return fmt.Sprint(fileDigest, m.Audio.FileSize)
	case m.Video != nil:
		return fmt.Sprint(fileDigest, m.Video.FileSize)
	case m.Sticker != nil:
		return fmt.Sprint(fileDigest, m.Sticker.FileSize)
	}
	return ""
}

// matches allows for a photo that was sent as a document, since Telegram refused it.
func matches(post, message string) bool {
	asDocument, photo := strings.CutPrefix(post, photoDigest)
	return message == asDocument || photo && message == photoDigest
}

// hashOf leaves out what Telegram may trim or drop.
func hashOf(text string) string {
	visible := strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.L, unicode.N, unicode.P, unicode.S) {
			return r
		}
		return -1
	}, text)
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(visible)))
}
