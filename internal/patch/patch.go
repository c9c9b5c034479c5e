// Package patch reads diffs in git's unified format, file by file.
package patch

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"uix.su/teamboard/api"
)

// PlainMode is git's mode of a file that is neither executable nor a link.
const PlainMode = "100644"

// opening starts each file's part. No line of a file can pass for it, since those begin with a sign or a space.
const opening = "diff --git "

// Part is what a diff says of one file.
type Part struct {
	api.DiffFile
	Text string
}

// Name is how a path is shown and asked for. One that is not UTF-8 is quoted, and so is one that
// could pass for such a name, in a list or in a diff's text, so that no two become the same.
func Name(path string) string {
	if !strings.ContainsRune(path, utf8.RuneError) && !strings.HasPrefix(path, `"`) {
		return path
	}
	return strconv.Quote(path)
}

// Split returns a diff's parts, in its order.
func Split(diff string) (parts []Part) {
	for diff != "" {
		end := strings.Index(diff, "\n"+opening) + 1
		if end == 0 {
			end = len(diff)
		}
		part := read(diff[:end])
		// Git writes a file that became a link, or the reverse, as a deletion and an addition.
		if n := len(parts) - 1; n >= 0 && parts[n].Path == part.Path {
			last := &parts[n]
			last.Status, last.Added, last.Binary, last.Text = api.FileModified, part.Added, last.Binary || part.Binary, last.Text+part.Text
			last.Mode = part.Mode
		} else {
			parts = append(parts, part)
		}
		diff = diff[end:]
	}
	return parts
}

func read(text string) Part {
	part := Part{Text: text, DiffFile: api.DiffFile{Status: api.FileModified}}
	inHunks := false
	for line := range strings.Lines(text) {
		switch inHunks = inHunks || strings.HasPrefix(line, "@@"); {
		case !inHunks:
			part.readHeader(strings.TrimSuffix(line, "\n"))
		case line[0] == '+':
			part.Added++
		case line[0] == '-':
			part.Deleted++
		}
	}
	return part
}

func (p *Part) readHeader(line string) {
	var rest string
	has := func(prefix string) (found bool) {
		rest, found = strings.CutPrefix(line, prefix)
		return found
	}
	switch {
	case has(opening):
		// The two names are equally long, unless a later line tells of a rename.
		p.Path = strings.Replace(unquote(rest[min(len(rest), len(rest)/2+1):]), "b/", "", 1)
	case has("rename from "):
		p.Status, p.From = api.FileRenamed, unquote(rest)
	case has("rename to "):
		p.Path = unquote(rest)
	case has("new file mode "):
		if p.Status = api.FileAdded; rest != PlainMode {
			p.Mode = rest
		}
	case has("new mode "):
		p.Mode = rest
	case has("deleted file mode "):
		p.Status = api.FileDeleted
	case has("Binary files "):
		p.Binary = true
	}
}

func unquote(name string) string {
	if plain, err := strconv.Unquote(name); err == nil && name[0] == '"' {
		return Name(plain)
	}
	return name
}

// Beginning returns the whole lines of a diff that fit in limit.
func Beginning(diff string, limit int) (kept string, truncated bool) {
	if len(diff) <= limit {
		return diff, false
	}
	return diff[:strings.LastIndexByte(diff[:limit], '\n')+1], true
}
