// Package format reads and writes files of tasks: tables, Beads, and Team
// Board's own JSON Lines. It knows no database.
package format

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"uix.su/teamboard/api"
)

// The formats that Read tells apart.
const (
	Table = "csv"
	Beads = "beads"
	Own   = "teamboard"
)

// MaxRecords bounds one import, which is one transaction.
const MaxRecords = 20_000

const maxWarnings = 100

// Record is one task of a file. Its JSON is a line of the export.
type Record struct {
	Ref          string           `json:"key"`
	Title        string           `json:"title"`
	Description  string           `json:"description,omitempty"`
	Acceptance   string           `json:"acceptance,omitempty"`
	Status       api.Status       `json:"status"`
	Priority     int              `json:"priority"`
	Labels       []string         `json:"labels,omitempty"`
	Capabilities []string         `json:"capabilities,omitempty"`
	Assignee     string           `json:"assignee,omitempty"`
	Parent       string           `json:"parent,omitempty"`
	DependsOn    []string         `json:"depends_on,omitempty"`
	NotBefore    *time.Time       `json:"not_before,omitempty"`
	Gated        bool             `json:"gated,omitempty"`
	Command      *api.Command     `json:"command,omitempty"`
	Policy       *api.PolicyPatch `json:"policy,omitempty"`
	Result       string           `json:"result,omitempty"`
	Outcome      string           `json:"outcome,omitempty"`
	CreatedAt    time.Time        `json:"created_at,omitzero"`
	Comments     []Comment        `json:"comments,omitempty"`

	// Row is the row that a spreadsheet or an editor shows it in.
	Row int `json:"-"`
	// Identity is the same whenever this task is read again.
	Identity string `json:"-"`
	// aliases are its other ids, by which the file may name it.
	aliases []string
}

// Comment is a message in a task's thread.
type Comment struct {
	Author string    `json:"author,omitempty"`
	Text   string    `json:"text"`
	At     time.Time `json:"created_at,omitzero"`
}

// File is what Read found.
type File struct {
	Format   string
	Records  []Record
	Ignored  []string
	Warnings []string
}

// Read parses a file. encoding names its character set if that is not Unicode.
// Every fault is an api.CodeInvalid that names the row where there is one.
func Read(data []byte, encoding string) (*File, error) {
	f := &File{}
	text, err := f.decode(data, cmp.Or(encoding, "windows-1251"))
	if err != nil {
		return nil, err
	}
	if strings.HasPrefix(strings.TrimSpace(text), "{") {
		err = f.readLines(text)
	} else {
		err = f.readTable(strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n"))
	}
	if err != nil {
		return nil, err
	}
	return f, f.link()
}

func (f *File) decode(data []byte, name string) (string, error) {
	encoding, err := htmlindex.Get(name)
	if err != nil {
		return "", api.Invalid("encoding", "%q is not a character set such as windows-1252 or koi8-r", name)
	}
	if utf8.Valid(data) {
		encoding = unicode.UTF8
	} else if !slices.ContainsFunc([]string{"\xff\xfe", "\xfe\xff"}, func(mark string) bool { return bytes.HasPrefix(data, []byte(mark)) }) {
		f.Warn("the file is not UTF-8, so it was read as %s; if letters look wrong, give its encoding", name)
	}
	decoded, _, err := transform.Bytes(unicode.BOMOverride(encoding.NewDecoder()), data)
	if err != nil || bytes.IndexByte(decoded, 0) >= 0 {
		return "", api.Errorf(api.CodeInvalid, "this is not a text file; save the sheet as CSV in UTF-8")
	}
	return strings.ToValidUTF8(string(decoded), "\ufffd"), nil
}

// Warn notes something that did not arrive as the file has it.
func (f *File) Warn(format string, args ...any) {
	switch {
	case len(f.Warnings) < maxWarnings:
		f.Warnings = append(f.Warnings, fmt.Sprintf(format, args...))
	case len(f.Warnings) == maxWarnings:
		f.Warnings = append(f.Warnings, "further warnings are left out")
	}
}

func (f *File) ignore(column string) {
	if len(f.Ignored) < 500 && !slices.Contains(f.Ignored, column) {
		f.Ignored = append(f.Ignored, column)
	}
}

// RowError refuses a file for one of its rows.
func RowError(row int, format string, args ...any) error {
	return api.Errorf(api.CodeInvalid, "row %d: %s", row, fmt.Sprintf(format, args...))
}

// add checks a record whose Status is still the file's own word.
func (f *File) add(r Record) error {
	r.Title = strings.TrimSpace(strings.NewReplacer("\n", " ", "\r", " ").Replace(r.Title))
	texts := slices.Concat([]string{r.Ref, r.Title, r.Description, r.Acceptance, r.Result, r.Outcome, r.Assignee, r.Parent},
		r.Labels, r.Capabilities, r.DependsOn)
	for _, comment := range r.Comments {
		texts = append(texts, comment.Author, comment.Text)
	}
	switch {
	case len(f.Records) == MaxRecords:
		return RowError(r.Row, "one import holds at most %d tasks; split the file", MaxRecords)
	case r.Title == "":
		return RowError(r.Row, "the title is empty; give it one or remove the row")
	case utf8.RuneCountInString(r.Title) > 300:
		return RowError(r.Row, "the title is longer than 300 characters; move the rest to the description")
	case r.Priority < 0 || r.Priority > 4:
		return RowError(r.Row, "the priority %d is not from 0 (urgent) to 4", r.Priority)
	case slices.ContainsFunc(texts, func(text string) bool { return len(text) > api.MaxTextBytes }):
		return RowError(r.Row, "a text is longer than 256 KiB")
	case slices.ContainsFunc(texts, func(text string) bool { return strings.ContainsRune(text, 0) }):
		return RowError(r.Row, "a text holds the character U+0000, which cannot be stored")
	}
	status, known := statuses[fold(string(r.Status))]
	if !known {
		f.Warn("row %d: the status %.60q is unknown, so the task goes to backlog", r.Row, r.Status)
		status = api.StatusBacklog
	}
	r.Status = status
	f.Records = append(f.Records, r)
	return nil
}
