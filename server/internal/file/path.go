package file

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"uix.su/teamboard/internal/words"
)

// cleanPath accepts only what is safe to make a real file of. It composes
// letters, since macOS spells й as two characters.
func cleanPath(field, path string) (string, error) {
	if !utf8.ValidString(path) || strings.ContainsFunc(path, func(r rune) bool {
		return r == '\\' || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
	}) {
		return "", words.Invalid(field, "file.path_characters")
	}
	if path = norm.NFC.String(path); len(path) > 1000 {
		return "", words.Invalid(field, "file.path_length")
	}
	for name := range strings.SplitSeq(path, "/") {
		if strings.TrimSpace(name) == "" || name == "." || name == ".." || len(name) > 255 {
			return "", words.Invalid(field, "file.path_form")
		}
	}
	return path, nil
}

// PathOrFolder checks the path of a file, or of a folder if it has a final slash.
func PathOrFolder(given string) (path string, folder bool, err error) {
	path, folder = strings.CutSuffix(given, "/")
	path, err = cleanPath("path", path)
	return path, folder, err
}

// folders lists the folders that a path lies in.
func folders(path string) []string {
	var all []string
	for i, r := range path {
		if r == '/' {
			all = append(all, path[:i])
		}
	}
	return all
}
