package format

import (
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"uix.su/teamboard/api"
)

// column is one field of a record, as a table holds it.
type column struct {
	// headings are the names that it goes by, the surest first. The export writes the first.
	headings string
	// repeats lets several columns of a table add to the field.
	repeats bool
	read    func(r *Record, cell string) error
	write   func(r *Record) string
}

// The places of two columns in columns.
const idColumn, titleColumn = 0, 1

var columns = []column{
	{"key|issue key|id|issue id|task id|work item id|number|#|№|ключ|ключ задачи|идентификатор|номер|№ п/п", true,
		readID, func(r *Record) string { return r.Ref }},
	textColumn("title|summary|task name|task title|card name|subject|name|task|issue|"+
		"название|название задачи|заголовок|наименование|тема|задача", func(r *Record) *string { return &r.Title }),
	textColumn("description|card description|body|details|notes|описание|описание задачи|подробности|заметки|примечание",
		func(r *Record) *string { return &r.Description }),
	textColumn("acceptance|acceptance criteria|definition of done|критерии приёмки|критерии готовности",
		func(r *Record) *string { return &r.Acceptance }),
	textColumn("status|state|list name|section/column|column|статус|состояние|колонка",
		func(r *Record) *string { return (*string)(&r.Status) }),
	{"priority|приоритет|важность", false, readPriority, func(r *Record) string { return strconv.Itoa(r.Priority) }},
	listColumn("labels|label|tags|tag|метки|метка|теги|тэги|тег", func(r *Record) *[]string { return &r.Labels }),
	listColumn("capabilities|навыки", func(r *Record) *[]string { return &r.Capabilities }),
	textColumn("assignee|assigned to|assignees|исполнитель|ответственный", func(r *Record) *string { return &r.Assignee }),
	textColumn("parent|parent key|parent id|parent issue|parent task|родитель|родительская задача",
		func(r *Record) *string { return &r.Parent }),
	listColumn("depends_on|dependencies|blocked by|blocked by (dependencies)|inward issue link (blocks)|зависит от|зависимости",
		func(r *Record) *[]string { return &r.DependsOn }),
	{"not_before|defer until|не раньше|не ранее", false, readNotBefore, writeNotBefore},
	flagColumn("gated", func(r *Record) *bool { return &r.Gated }),
	textColumn("result|результат", func(r *Record) *string { return &r.Result }),
	textColumn("outcome", func(r *Record) *string { return &r.Outcome }),
	{"command_json", false, func(r *Record, cell string) error { return readJSON(cell, &r.Command) },
		func(r *Record) string { return jsonCell(r.Command) }},
	{"policy_json", false, func(r *Record, cell string) error { return readJSON(cell, &r.Policy) },
		func(r *Record) string { return jsonCell(r.Policy) }},
	// Other programs' sheets may well have a column named profile.
	textColumn("model_profile|профиль модели", func(r *Record) *string { return &r.Profile }),
	{"policy_floor_json", false, func(r *Record, cell string) error { return readJSON(cell, &r.Floor) },
		func(r *Record) string { return jsonCell(r.Floor) }},
	flagColumn("waivers_ended", func(r *Record) *bool { return &r.Ended }),
	flagColumn("placed_by_model", func(r *Record) *bool { return &r.Placed }),
	flagColumn("reshaped_by_model", func(r *Record) *bool { return &r.Reshaped }),
	// In other programs' sheets, a column named feature holds a name.
	flagColumn("is_feature", func(r *Record) *bool { return &r.Feature }),
	{"comment|comments|комментарий|комментарии", true, readComment, nil},
}

// heading is a name's column, and its place among that column's names.
type heading struct{ column, rank int }

var headings = func() map[string]heading {
	all := map[string]heading{}
	for i, c := range columns {
		for rank, name := range strings.Split(c.headings, "|") {
			all[fold(name)] = heading{i, rank}
		}
	}
	return all
}()

func textColumn(names string, field func(*Record) *string) column {
	return column{names, false,
		func(r *Record, cell string) error { *field(r) = cell; return nil },
		func(r *Record) string { return *field(r) }}
}

func flagColumn(names string, field func(*Record) *bool) column {
	return column{names, false,
		func(r *Record, cell string) error {
			var known bool
			if *field(r), known = answers[fold(cell)]; !known {
				return errors.New("write true or false")
			}
			return nil
		},
		func(r *Record) string { return strconv.FormatBool(*field(r)) }}
}

const listSeparators = ",;\n"

// listColumn holds items between commas, or as a JSON array when an item would not survive that.
func listColumn(names string, field func(*Record) *[]string) column {
	return column{names, true,
		func(r *Record, cell string) error {
			if *field(r) = append(*field(r), splitList(cell)...); len(*field(r)) > maxListItems {
				return errors.New(listLimits)
			}
			return nil
		},
		func(r *Record) string {
			if cell := strings.Join(*field(r), ", "); slices.Equal(splitList(cell), *field(r)) {
				return cell
			}
			return jsonCell(field(r))
		}}
}

// splitList stops one item past maxListItems. A JSON array that is too wide has the commas to get there.
func splitList(cell string) []string {
	var items []string
	if strings.HasPrefix(strings.TrimSpace(cell), "[") && readJSON(cell, &items) == nil {
		return items
	}
	items = nil
	for item := range strings.FieldsFuncSeq(cell, func(r rune) bool { return strings.ContainsRune(listSeparators, r) }) {
		if items = append(items, strings.TrimSpace(item)); len(items) > maxListItems {
			break
		}
	}
	return items
}

func readJSON(cell string, into any) error {
	data := []byte(cell)
	if problem, ok := errors.AsType[*api.Error](cellLimits.Check(data)); ok {
		return errors.New(problem.Detail)
	}
	return json.Unmarshal(data, into)
}

func readID(r *Record, cell string) error {
	if r.Ref == "" {
		r.Ref = cell
	} else {
		r.aliases = append(r.aliases, cell)
	}
	return nil
}

// priorityNumber matches 1, P1, 01, and the 1.0 or 1,00 that a spreadsheet makes of it.
var priorityNumber = regexp.MustCompile(`^(?i:[pр]\s*|\+)?0*([0-4])(?:[.,]0+)?(?:\s*[-–:]\s*\pL.*)?$`)

func readPriority(r *Record, cell string) error {
	if match := priorityNumber.FindStringSubmatch(cell); match != nil {
		r.Priority = int(match[1][0] - '0')
	} else if priority, known := priorities[fold(cell)]; known {
		r.Priority = priority
	} else if fold(cell) != "" {
		return errors.New("write 0 (urgent) to 4, or a word such as high or low")
	}
	return nil
}

// readNotBefore takes no date with slashes, since 01/02 is two different days.
func readNotBefore(r *Record, cell string) error {
	for _, layout := range []string{time.RFC3339, time.DateTime, "2006-01-02 15:04", time.DateOnly, "2.1.2006 15:04:05", "2.1.2006 15:04", "2.1.2006"} {
		if at, err := time.Parse(layout, cell); err == nil {
			r.NotBefore = &at
			return nil
		}
	}
	return errors.New("write a date as 2027-01-31 or 31.01.2027")
}

func writeNotBefore(r *Record) string {
	if r.NotBefore == nil {
		return ""
	}
	return r.NotBefore.UTC().Format(time.RFC3339Nano)
}

func readComment(r *Record, cell string) error {
	r.Comments = append(r.Comments, Comment{Text: cell})
	return nil
}

func jsonCell[T any](value *T) string {
	if value == nil {
		return ""
	}
	cell, _ := json.Marshal(value) // Lists, commands and policies always marshal.
	return string(cell)
}
