// Package format reads and writes files of tasks: tables, the JSON of Trello and
// Asana, Beads, and Team Board's own JSON Lines. It knows no database.
package format

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
)

// The formats that Read tells apart.
const (
	Table  = "csv"
	Beads  = "beads"
	Own    = "teamboard"
	Trello = "trello"
	Asana  = "asana"
)

// Condition makes a task run only if another ended with this outcome.
type Condition struct {
	Task    string `json:"task"`
	Outcome string `json:"outcome"`
}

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
	Profile      string           `json:"profile,omitempty"`
	Assignee     string           `json:"assignee,omitempty"`
	Parent       string           `json:"parent,omitempty"`
	DependsOn    []string         `json:"depends_on,omitempty"`
	Locked       []string         `json:"locked_depends_on,omitempty"`
	When         *Condition       `json:"when,omitempty"`
	Advice       bool             `json:"advice,omitempty"`
	NotBefore    *time.Time       `json:"not_before,omitempty"`
	Gated        bool             `json:"gated,omitempty"`
	Feature      bool             `json:"feature,omitempty"`
	Command      *api.Command     `json:"command,omitempty"`
	Policy       *api.PolicyPatch `json:"policy,omitempty"`
	// These four keep the copy of a task from needing less review than the task does.
	Floor    *api.PolicyPatch `json:"policy_floor,omitempty"`
	Ended    bool             `json:"waivers_ended,omitempty"`
	Placed   bool             `json:"placed_by_model,omitempty"`
	Reshaped bool             `json:"reshaped_by_model,omitempty"`

	Result    string    `json:"result,omitempty"`
	Outcome   string    `json:"outcome,omitempty"`
	CreatedAt time.Time `json:"created_at,omitzero"`
	Comments  []Comment `json:"comments,omitempty"`

	// Row is the row that a spreadsheet or an editor shows it in, or its place among the tasks of one JSON document.
	Row int `json:"-"`
	// Identity is the same whenever this task is read again.
	Identity string `json:"-"`
	// FormerIdentity is the one that the first release gave it, if that was another.
	FormerIdentity string `json:"-"`
	// uniqueID says that Ref, even if it is a number, is no other task's anywhere.
	uniqueID bool
	signs    signs
	// aliases are its other ids, by which the file may name it.
	aliases []string
}

// Links points at each name that the record gives to another task.
func (r *Record) Links() []*string {
	links := []*string{&r.Parent}
	for _, list := range [][]string{r.DependsOn, r.Locked} {
		for i := range list {
			links = append(links, &list[i])
		}
	}
	if r.When != nil {
		links = append(links, &r.When.Task)
	}
	return links
}

// Comment is a message in a task's thread.
type Comment struct {
	Author string    `json:"author,omitempty"`
	Text   string    `json:"text"`
	At     time.Time `json:"created_at,omitzero"`
	// WrittenAt is the time as the file has it, where that could mean two days.
	WrittenAt string `json:"-"`
}

// File is what Read found.
type File struct {
	Format  string
	Records []Record
	Ignored []string
	// LeftOut counts the filled rows that are no tasks.
	LeftOut int
	Warnings

	// items and comments are held to their limits.
	items, comments int
	// ids has each id so far, in lower case, and titled each id with its title.
	ids    map[string]bool
	titled map[[2]string]bool
	// idsWereUnread is set for a table in which the first release found no ids.
	idsWereUnread bool
}

var (
	// codeFence matches what a chat assistant puts around a file. Its line ends stay, to keep the rows' numbers.
	codeFence = regexp.MustCompile("(?s)^(\\s*)```\\w*(\n.*\n)```\\s*$")
	jsonArray = regexp.MustCompile(`^\s*\[\s*\{`)
)

// Read parses a file. encoding names its character set if that is not Unicode.
// Every fault is an api.CodeInvalid that names the row where there is one.
func Read(data []byte, encoding string) (*File, error) {
	f := &File{ids: map[string]bool{}, titled: map[[2]string]bool{}}
	text, err := f.decode(data, cmp.Or(encoding, "windows-1251"))
	if err != nil {
		return nil, err
	}
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	if fenced := codeFence.FindStringSubmatch(text); fenced != nil {
		text = fenced[1] + fenced[2]
	}
	switch {
	case strings.HasPrefix(strings.TrimSpace(text), "{"):
		err = f.readJSON(text)
	case jsonArray.MatchString(text):
		err = words.Refuse(api.CodeInvalid, "import.json_array")
	default:
		err = f.readTable(text)
	}
	if err != nil {
		return nil, err
	}
	f.identify()
	f.link()
	return f, nil
}

func (f *File) decode(data []byte, name string) (string, error) {
	encoding, err := htmlindex.Get(name)
	if err != nil {
		return "", words.Invalid("encoding", "import.unknown_encoding", "value", name)
	}
	decoded := bytes.TrimPrefix(data, []byte("\ufeff"))
	if !utf8.Valid(data) {
		if !slices.ContainsFunc([]string{"\xff\xfe", "\xfe\xff"}, func(mark string) bool { return bytes.HasPrefix(data, []byte(mark)) }) {
			f.Warn(0, words.New("import.not_unicode", "encoding", name))
		}
		decoded, _, err = transform.Bytes(unicode.BOMOverride(encoding.NewDecoder()), data)
	}
	// A workbook has a zero among its first bytes. One further on is a fault of its own row.
	if first, _, _ := bytes.Cut(decoded, []byte("\n")); err != nil || bytes.IndexByte(first, 0) >= 0 {
		return "", words.Refuse(api.CodeInvalid, "import.not_text")
	}
	return strings.ToValidUTF8(string(decoded), "\ufffd"), nil
}

func (f *File) ignore(column string) {
	switch column = Short(column); {
	case slices.Contains(f.Ignored, column):
	case len(f.Ignored) < maxIgnored:
		f.Ignored = append(f.Ignored, column)
	default:
		f.Warn(0, manyIgnored)
	}
}
