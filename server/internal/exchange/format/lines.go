package format

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
)

// ownType marks a line of our export. Beads calls its tasks "issue", or in early versions nothing.
const ownType = "task"

// The fields that are read, or that only count other fields.
var (
	ownFields = strings.Fields(`_type key title description acceptance status priority labels capabilities profile assignee parent
		depends_on locked_depends_on when advice not_before gated feature command policy result outcome created_at comments
		policy_floor waivers_ended placed_by_model reshaped_by_model`)
	beadFields = strings.Fields(`_type id title description design notes acceptance_criteria status priority issue_type labels
		assignee defer_until close_reason created_at comments dependencies dependency_count dependent_count comment_count`)
)

// readLines reads JSON objects that follow one another, each on one line or on several.
func (f *File) readLines(text string) error {
	f.Format = Beads
	decoder := json.NewDecoder(strings.NewReader(text))
	var object json.RawMessage
	for line, previous, counted := 1, 0, 0; ; {
		start := len(text) - len(strings.TrimLeft(text[decoder.InputOffset():], " \t\r\n"))
		if start == len(text) {
			return nil
		}
		line, counted = line+strings.Count(text[counted:start], "\n"), start
		if err := decoder.Decode(&object); err != nil {
			return rowError(line, words.New("import.broken_object"))
		}
		if err := checkSize(lineLimits, object); err != nil {
			return rowError(line, err)
		}
		var fields map[string]json.RawMessage
		if err := json.Unmarshal(object, &fields); err != nil {
			return rowError(line, words.New("import.broken_object"))
		}
		if line == previous {
			return rowError(line, words.New("import.shared_line"))
		}
		previous = line
		if err := f.readObject(line, object, fields); err != nil {
			return err
		}
	}
}

func (f *File) readObject(line int, object []byte, fields map[string]json.RawMessage) (err error) {
	var record Record
	var read []string
	var priority json.RawMessage
	switch kind := fold(string(fields["_type"])); kind {
	case ownType:
		own := struct {
			*Record
			Priority json.RawMessage `json:"priority"`
		}{Record: &record}
		err = json.Unmarshal(object, &own)
		f.Format, read, priority = Own, ownFields, own.Priority
	case "issue", "":
		var b bead
		err = json.Unmarshal(object, &b)
		if read, record, priority = beadFields, b.record(), b.Priority; fold(b.Status) == "tombstone" {
			record.Row = line
			return cmp.Or(f.countItems(&record), f.leaveOut(line, words.New("import.deleted")))
		}
		if err == nil && kind == "" && b.ID == "" && b.Title == "" && len(f.Records) == 0 {
			return words.Refuse(api.CodeInvalid, "import.unknown_json")
		}
	default:
		return f.leaveOut(line, words.New("import.not_task", "value", Short(kind)))
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return rowError(line, words.New("import.wrong_type", "field", strings.TrimPrefix(mismatch.Field, "Record.")))
	} else if date, ok := errors.AsType[*time.ParseError](err); ok {
		return rowError(line, words.New("import.bad_time", "value", Short(date.Value)))
	} else if err != nil {
		return rowError(line, errBadJSON)
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if !slices.Contains(read, strings.ToLower(name)) {
			f.ignore(name)
		}
	}
	record.Row, record.Priority = line, api.DefaultPriority
	f.settlePriority(&record, strings.TrimSpace(gjson.ParseBytes(priority).String()))
	return f.add(record)
}

// bead is an issue as `bd export` writes it.
type bead struct {
	ID, Title, Description, Design, Notes, Status, Assignee string

	Acceptance   string     `json:"acceptance_criteria"`
	IssueType    string     `json:"issue_type"`
	CloseReason  string     `json:"close_reason"`
	DeferUntil   *time.Time `json:"defer_until"`
	CreatedAt    time.Time  `json:"created_at"`
	Priority     json.RawMessage
	Labels       []string
	Comments     []Comment
	Dependencies []struct {
		On   string `json:"depends_on_id"`
		Type string
	}
}

func (b bead) record() Record {
	r := Record{
		Ref: b.ID, Title: b.Title, Description: b.Description, Acceptance: b.Acceptance, Status: api.Status(b.Status),
		Labels: b.Labels, Assignee: b.Assignee, NotBefore: b.DeferUntil, Result: b.CloseReason,
		CreatedAt: b.CreatedAt, Comments: b.Comments,
	}
	if b.IssueType != "task" {
		r.Labels = append(r.Labels, b.IssueType)
	}
	var links strings.Builder
	for _, link := range b.Dependencies {
		switch kind := cmp.Or(link.Type, "blocks"); {
		case fold(kind) == "blocks":
			r.DependsOn = append(r.DependsOn, link.On)
		case fold(kind) == "parentchild" && r.Parent == "":
			r.Parent = link.On
		default:
			links.WriteString("- " + kind + ": " + link.On + "\n")
		}
	}
	if more := section("Design", b.Design) + section("Notes", b.Notes) + section("Links", links.String()); more != "" {
		r.Description = strings.TrimSpace(r.Description + more)
	}
	return r
}
