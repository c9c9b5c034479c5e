package format_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/exchange/format"
)

func sample(t testing.TB, name string) string {
	data, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	return string(data)
}

func read(t require.TestingT, text string) *format.File {
	file, err := format.Read([]byte(text), "")
	require.NoError(t, err, text)
	return file
}

// tasks leaves out where in the file each record stood.
func tasks(file *format.File) []format.Record {
	for i := range file.Records {
		r := &file.Records[i]
		if r.Row, r.Identity = 0, ""; strings.HasPrefix(r.Ref, "row ") {
			r.Ref = ""
		}
	}
	return file.Records
}

func TestTablesAsPeopleSaveThem(t *testing.T) {
	want := []format.Record{
		{Title: "Sign-in page", Description: "Name and password, then the board", Status: api.StatusTodo, Priority: 1, Labels: []string{"web"}},
		{Title: "Экспорт отчёта", Description: "Две строки:\nпервая и вторая", Status: api.StatusBacklog, Priority: 2, Labels: []string{"отчёты", "csv"}},
		{Title: "Fix the footer", Status: api.StatusDone, Priority: 3, Labels: []string{"web"}},
	}
	clean := sample(t, "tasks.csv")
	header, _, _ := strings.Cut(clean, "\n")
	excel, err := charmap.Windows1251.NewDecoder().String(sample(t, "tasks-excel.csv"))
	require.NoError(t, err)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(excel, ";", "\t"))
	require.NoError(t, err)
	for name, text := range map[string]string{
		"clean":                 clean,
		"Russian Excel":         sample(t, "tasks-excel.csv"),
		"Excel's Unicode text":  utf16,
		"byte-order mark":       "\ufeff" + clean,
		"old Mac line ends":     strings.ReplaceAll(clean, "\n", "\r"),
		"copied from a chat":    "```csv\n" + clean + "```\n",
		"separator hint":        "sep=;\n" + excel,
		"a heading as a title":  "Task\n\n" + clean,
		"padded capitals":       strings.Replace(clean, header, strings.ToUpper(strings.ReplaceAll(header, ",", " , ")), 1),
		"the header again":      strings.Replace(clean, "Fix", header+"\nFix", 1),
		"numbers with decimals": strings.NewReplacer(";1;", ";1,00;", ";2;", ";P2;", ";3;", ";Низкий;").Replace(excel),
	} {
		file := read(t, text)
		require.Equal(t, read(t, clean).Records[1].Identity, file.Records[1].Identity, name)
		require.Equal(t, want, tasks(file), name)
		require.Empty(t, file.Ignored, name)
	}
}

func TestAnotherTrackersTable(t *testing.T) {
	file := read(t, `Summary,Issue id,Issue key,Project name,Status,Priority,Labels,Labels,Parent,Blocked by,Comment
A 5" screen,101,OLD-1,Old,In Progress,Highest,ui,bug,102,,Seen twice
Epic,102,OLD-2,Old,QA,,,,,,
Later,103,OLD-3,Old,Won't Do,Low,,,epic,old-1,
`)
	require.Equal(t, []format.Record{
		{Ref: "OLD-1", Title: `A 5" screen`, Status: api.StatusBacklog, Labels: []string{"ui", "bug"}, Parent: "OLD-2",
			Comments: []format.Comment{{Text: "Seen twice"}}},
		{Ref: "OLD-2", Title: "Epic", Status: api.StatusBacklog, Priority: 2},
		{Ref: "OLD-3", Title: "Later", Status: api.StatusCancelled, Priority: 3, Parent: "OLD-2", DependsOn: []string{"OLD-1"}},
	}, tasks(file))
	require.Equal(t, []string{"Project name"}, file.Ignored)
	require.Equal(t, []string{"Row 3. The status “QA” is unknown, so the task goes to the backlog."}, file.In(api.LangEnglish))
}

func TestRowsThatAreNoTasksWarn(t *testing.T) {
	file := read(t, "План\n№;Задача;Часы\n1;Вход;3\n2;;\n;;3\n;Итого;3")
	require.Equal(t, []int{2, 3}, []int{len(file.Records), file.LeftOut})
	require.Equal(t, []string{
		"Row 1. Text above the header is left out.",
		"Row 4 and 1 more. A row with only an id, or only columns that are not read, is left out.",
		"Row 6. “Итого” becomes a task. Remove the row if it is the table's total.",
	}, file.In(api.LangEnglish))
}

func TestARowWithTooManyCellsIsLeftOutAndTheRestArrive(t *testing.T) {
	file := read(t, "Summary,Issue key,Status\nOne,AB-1,Done\nTwo, and more,AB-2,Done\nThree,AB-3\nFour,AB-4,Done,,")
	require.Equal(t, []int{3, 1}, []int{len(file.Records), file.LeftOut})
	require.Equal(t, []string{
		"Row 3. A row with more cells than there are headings is left out. Put a cell that holds ',' in quotes, and import the file again.",
	}, file.In(api.LangEnglish))
}

func TestTwoSheetsThatCountFromOneAreDifferentTasks(t *testing.T) {
	require.NotEqual(t, read(t, "ID,Title\n1,First").Records[0].Identity, read(t, "ID,Title\n1,Other").Records[0].Identity)
	twins := read(t, "Title\nSame, again\nSame, again").Records
	require.NotEqual(t, twins[0].Identity, twins[1].Identity)
}

func TestBeads(t *testing.T) {
	file := read(t, sample(t, "beads.jsonl"))
	require.Equal(t, format.Beads, file.Format)
	var outline []string
	comments := 0
	for _, r := range file.Records {
		outline = append(outline, r.Ref+" "+string(r.Status)+" <"+r.Parent+"> "+strings.Join(r.DependsOn, ","))
		comments += len(r.Comments)
	}
	require.Equal(t, []string{
		"tb-haq.1 done <tb-haq> ", "tb-4tb backlog <> ", "tb-haq backlog <> ", "tb-osa backlog <> ",
		"tb-haq.2 backlog <tb-haq> tb-haq.1", "tb-3pr backlog <> tb-haq.2",
	}, outline)
	require.Equal(t, 3, comments)
	require.Equal(t, 0, file.Records[0].Priority)
	require.Equal(t, "Таблицы задач.\n\n- «ёлка», \"quotes\"\n\n## Design\n\npgx + goose\n\n## Notes\n\nзаметка", file.Records[0].Description)
	require.Equal(t, []string{"Row 7. A record of the kind “memory” is not a task, and is left out."}, file.In(api.LangEnglish))
	require.Contains(t, file.Ignored, "estimated_minutes")

	retyped := strings.NewReplacer(`"issue"`, `"Issue "`, `"blocks"`, `"BLOCKS"`, "\n", "\r").Replace(sample(t, "beads.jsonl"))
	require.Equal(t, file.Records, read(t, retyped).Records)
}

func TestFaultsNameTheRowAndTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"":                                       "No header was found",
		`[{"title":"A"}]`:                        "This is one JSON array",
		`{"issues":[{"key":"A-1"}]}`:             "This JSON is not an export of",
		`{"cards":[{"name":"A"}`:                 "The JSON is damaged or cut short",
		"PK\x03\x04\x00":                         "not a text file",
		"Title,Policy JSON\n\"a\nb\",\n\nc,soon": "Row 4. Column “Policy JSON”. This is not the JSON",
		"Title,Status\n\"Open,todo\nNext,todo":   "Row 2. A quoted cell does not end",
		"Title,title\nA,B":                       "Row 1. Two columns are named “title”",
		"{\"title\":\"A\"}\n\n{\"title\":":       "Row 3. This is not a whole JSON object",
		`{"title":"A","labels":"high"}`:          "Row 1. The field Labels holds the wrong type",
	} {
		_, err := format.Read([]byte(text), "")
		require.Equal(t, api.CodeInvalid, api.CodeOf(err), text)
		require.ErrorContains(t, err, want)
	}
}

func FuzzRead(f *testing.F) {
	for _, name := range []string{"tasks.csv", "tasks-excel.csv", "beads.jsonl", "jira.csv", "asana.csv", "asana.json", "trello.json"} {
		f.Add([]byte(sample(f, name)))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := format.Read(data, "")
		if err != nil {
			require.Equal(t, api.CodeInvalid, api.CodeOf(err))
			return
		}
		for _, r := range file.Records {
			require.NotEmpty(t, r.Title)
			require.Contains(t, []api.Status{api.StatusBacklog, api.StatusTodo, api.StatusDone, api.StatusCancelled}, r.Status)
		}
	})
}
