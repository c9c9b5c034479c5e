package mirror

import (
	"cmp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// maxNameBytes is the longest name that the tracker stores a file under.
const maxNameBytes = 255

// FileName makes a sender's name for a file one harmless segment of a path.
func FileName(name, fallback string) string {
	name = strings.Map(func(r rune) rune {
		if r == '/' || r == '\\' || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return '_'
		}
		return r
	}, norm.NFC.String(name)) // as the tracker stores it, which may be longer
	if over := len(name) - maxNameBytes; over > 0 {
		name = strings.ToValidUTF8(name[over:], "") // the end holds the extension
	}
	return cmp.Or(strings.TrimFunc(name, func(r rune) bool { return r == '.' || unicode.IsSpace(r) }), fallback)
}
