package file

import (
	"bytes"
	"cmp"
	"io"
	"mime"
	"net/http"
	"path"
	"strings"
	"unicode/utf8"

	"uix.su/teamboard/server/internal/sound"
)

const (
	plainText = "text/plain; charset=utf-8"
	svg       = "image/svg+xml"
	binary    = "application/octet-stream"
)

var textTypes = map[string]string{
	".md": "text/markdown; charset=utf-8", ".csv": "text/csv; charset=utf-8", ".html": "text/html; charset=utf-8",
	".htm": "text/html; charset=utf-8", ".json": "application/json", ".svg": svg,
}

// contentType judges by the content first, and never by what the uploader claims.
func contentType(name string, content io.Reader) string {
	head, _ := io.ReadAll(io.LimitReader(content, 8<<10)) // What cannot be read cannot be stored either.
	sniffed, extension := http.DetectContentType(head), strings.ToLower(path.Ext(name))
	if utf8.Valid(wholeRunes(head)) && !bytes.ContainsRune(head, 0) && sniffed != "application/pdf" {
		return cmp.Or(textTypes[extension], plainText)
	}
	for _, guess := range []string{sound.Type(name, head), sniffed, mime.TypeByExtension(extension)} {
		if guess != "" && guess != binary && !IsText(guess) {
			return guess
		}
	}
	return binary
}

// IsText reports whether a file of this type is UTF-8 text.
func IsText(contentType string) bool {
	return strings.HasPrefix(contentType, "text/") || contentType == "application/json" || contentType == svg
}

// presentation gives a browser nothing that it would run: text goes as plain
// text, pictures and sound as they are, and all else is only downloaded.
func presentation(contentType string) (served, disposition string) {
	switch family, _, _ := strings.Cut(contentType, "/"); {
	case contentType == svg:
		return svg, "attachment" // An <img> still shows it, without its scripts.
	case strings.HasPrefix(contentType, "text/html"):
		return plainText, "attachment"
	case IsText(contentType):
		return plainText, "inline"
	case family == "image", family == "audio", family == "video", contentType == "application/ogg":
		return contentType, "inline"
	case contentType == "application/pdf":
		return contentType, "attachment"
	}
	return binary, "attachment"
}
