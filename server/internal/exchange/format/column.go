package format

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"uix.su/teamboard/internal/words"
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

// The places of some columns in columns.
const idColumn, titleColumn, priorityColumn = 0, 1, 5

// firstIDHeadings is how many of the id's headings the first release read. Later ones go after them.
const firstIDHeadings = 14

var columns = []column{
	{"key|issue key|id|issue id|task id|work item id|number|#|№|ключ|ключ задачи|идентификатор|номер|№ п/п|" +
		"work item key|card id|ключ проблемы|ключ запроса|идентификатор проблемы|идентификатор запроса|идентификатор задачи|" +
		"id задачи|номер задачи|id карточки|идентификатор карточки", true, readID, func(r *Record) string { return r.Ref }},
	textColumn("title|summary|task name|task title|card name|subject|name|task|issue|"+
		"название|название задачи|заголовок|наименование|тема|задача|название карточки|краткое описание|резюме|сводка|имя",
		func(r *Record) *string { return &r.Title }),
	textColumn("description|card description|body|details|notes|описание|описание задачи|подробности|заметки|примечание|"+
		"примечания|описание карточки", func(r *Record) *string { return &r.Description }),
	textColumn("acceptance|acceptance criteria|definition of done|критерии приёмки|критерии готовности|"+
		"custom field (acceptance criteria)|пользовательское поле (критерии приёмки)", func(r *Record) *string { return &r.Acceptance }),
	textColumn("status|state|list name|section/column|column|статус|состояние|колонка|"+
		"stage|section|list|название списка|список|раздел/столбец|раздел/колонка|столбец|этап", func(r *Record) *string { return (*string)(&r.Status) }),
	{"priority|приоритет|важность", false, readPriority, func(r *Record) string { return strconv.Itoa(r.Priority) }},
	listColumn("labels|label|tags|tag|метки|метка|теги|тэги|тег", func(r *Record) *[]string { return &r.Labels }),
	listColumn("capabilities|навыки", func(r *Record) *[]string { return &r.Capabilities }),
	textColumn("assignee|assigned to|assignees|исполнитель|ответственный|members|исполнители|участники", func(r *Record) *string { return &r.Assignee }),
	// Jira has several of these columns, and the first that is filled counts.
	{"parent|parent id|parent issue|parent task|родитель|родительская задача|subtask of|подзадача для|" +
		"идентификатор родителя|родительский|epic link|custom field (epic link)|ссылка на эпик|пользовательское поле (epic link)|" +
		"пользовательское поле (ссылка на эпик)", true, readParent, func(r *Record) string { return r.Parent }},
	listColumn("depends_on|dependencies|blocked by|blocked by (dependencies)|inward issue link (blocks)|зависит от|зависимости|"+
		"входящая связь задачи (blocks)|входящая связь задачи (блокирует)|заблокировано (зависимости)", func(r *Record) *[]string { return &r.DependsOn }),
	{"not_before|defer until|не раньше|не ранее", false, readNotBefore, writeNotBefore},
	flagColumn("gated", func(r *Record) *bool { return &r.Gated }),
	textColumn("result|результат", func(r *Record) *string { return &r.Result }),
	textColumn("outcome", func(r *Record) *string { return &r.Outcome }),
	{"command_json", false, func(r *Record, cell string) error { return readJSONCell(cell, &r.Command) },
		func(r *Record) string { return jsonCell(r.Command) }},
	{"policy_json", false, func(r *Record, cell string) error { return readJSONCell(cell, &r.Policy) },
		func(r *Record) string { return jsonCell(r.Policy) }},
	// Other programs' sheets may well have a column named profile.
	textColumn("model_profile|профиль модели", func(r *Record) *string { return &r.Profile }),
	{"policy_floor_json", false, func(r *Record, cell string) error { return readJSONCell(cell, &r.Floor) },
		func(r *Record) string { return jsonCell(r.Floor) }},
	flagColumn("waivers_ended", func(r *Record) *bool { return &r.Ended }),
	flagColumn("placed_by_model", func(r *Record) *bool { return &r.Placed }),
	flagColumn("reshaped_by_model", func(r *Record) *bool { return &r.Reshaped }),
	// In other programs' sheets, a column named feature holds a name.
	flagColumn("is_feature", func(r *Record) *bool { return &r.Feature }),
	{"comment|comments|комментарий|комментарии", true, readComment, nil},
	// A parent's key wins over its number, since only a key finds a parent that an earlier file brought.
	{"parent key|ключ родителя", false, func(r *Record, cell string) error { r.Parent = cell; return nil }, nil},
	{"comment count|количество комментариев", false, readCommentCount, nil},
	{"created|created at|создано|создана|дата создания", false, readCreated, nil},
	{"status category|категория статуса", false, func(r *Record, cell string) error { r.signs.category = cell; return nil }, nil},
	{"resolution|решение|резолюция", false, func(r *Record, cell string) error { r.signs.resolution = cell; return nil }, nil},
	{"resolved|resolved date|дата решения|решено|решена", false, readResolved, nil},
	{"completed at|completed|due complete|завершено|завершена|выполнено|фактическая дата завершения", true, readCompleted, nil},
	{"archived|в архиве|архивировано|архивирована", false, readArchived, nil},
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

// flagColumn is for a flag that makes a task need more review, so that yes is the safe reading of an unknown word.
func flagColumn(names string, field func(*Record) *bool) column {
	return column{names, false,
		func(r *Record, cell string) error {
			var known bool
			if *field(r), known = answers[fold(cell)]; !known {
				*field(r) = true
				return doubt{words.New("import.unknown_flag", "value", Short(cell), "column", names)}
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
				*field(r) = (*field(r))[:maxListItems]
				return doubt{words.New("import.long_cell", "limit", maxListItems)}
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
	if strings.HasPrefix(strings.TrimSpace(cell), "[") && readJSONCell(cell, &items) == nil {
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

func readJSONCell(cell string, into any) error {
	data := []byte(cell)
	if err := checkSize(cellLimits, data); err != nil {
		return err
	}
	if json.Unmarshal(data, into) != nil {
		return errBadJSON
	}
	return nil
}

var errBadJSON = words.New("import.bad_json")

func readParent(r *Record, cell string) error {
	r.Parent = cmp.Or(r.Parent, cell)
	return nil
}

func jsonCell[T any](value *T) string {
	if value == nil {
		return ""
	}
	cell, _ := json.Marshal(value) // Lists, commands and policies always marshal.
	return string(cell)
}
