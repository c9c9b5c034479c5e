package format_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/exchange/format"
)

// outline gives a line for each task and for each of its comments. Long ids keep their last digits.
func outline(file *format.File) (lines []string) {
	short := strings.NewReplacer("120900000000000", "", "68b00000000000000000000", "")
	for _, r := range file.Records {
		line := fmt.Sprint(r.Ref, " ", r.Status, " P", r.Priority)
		for _, part := range [][2]string{
			{" #", strings.Join(r.Labels, ",")}, {" @", r.Assignee}, {" under ", r.Parent}, {" after ", strings.Join(r.DependsOn, ",")},
		} {
			if part[1] != "" {
				line += part[0] + part[1]
			}
		}
		lines = append(lines, short.Replace(line))
		for _, c := range r.Comments {
			lines = append(lines, fmt.Sprint("- ", c.Author, " ", c.At.Format("2006-01-02 15:04"), " ", c.Text))
		}
	}
	return lines
}

func TestExportsOfOtherTrackers(t *testing.T) {
	archived := "The task was archived unfinished, so it arrives as cancelled."
	for name, want := range map[string]struct {
		tasks, warnings []string
		created         string
		leftOut         int
	}{
		"jira.csv": {created: "2025-09-01 09:00:00", tasks: []string{
			"SHOP-1 done P0 #web,cart", "- user-1 2025-09-05 19:24 Looks fine; ship it", "- 712020:0a1b 2025-09-06 00:05 Shipped",
			"SHOP-2 done P2 under SHOP-1", "SHOP-3 cancelled P3 under SHOP-1", "SHOP-4 todo P1 under SHOP-1 after SHOP-2",
			"SHOP-5 cancelled P2", "SHOP-6 backlog P4",
		}, warnings: []string{
			"Row 3. The priority “Unknown” is unknown, so the task gets the usual one.",
			"Row 2. A dependency between a task and its own subtask is dropped, since a parent waits for its subtasks anyway.",
		}},
		"jira-ru.csv": {created: "2025-09-01 10:00:00", tasks: []string{
			"PAY-1 backlog P0", "- user-1 2025-09-05 07:24 Нужен чек", "PAY-2 done P1 #касса under PAY-1", "- user-2 2025-09-06 18:30 Готово",
			"PAY-3 cancelled P3 under PAY-1", "PAY-4 todo P2 under PAY-1 after PAY-2",
		}},
		"asana.csv": {created: "2026-01-05 00:00:00", leftOut: 2, tasks: []string{
			"1 done P2 #shop,walls", "2 backlog P2 under 1", "3 todo P2 after 1", "4 done P2 under 3", "5 backlog P2 under 4", "7 backlog P2",
		}, warnings: []string{
			"Row 7. A task without a title is left out.",
			"Row 8. The status “Kitchen” is unknown, so the task goes to the backlog.",
			"Row 9. A task with the id and the title of an earlier row is left out.",
			"Row 6. Several rows have the title “Check”, so the link goes to the nearest one above, or else to the first.",
		}},
		"asana.json": {created: "2026-01-05 09:00:00", tasks: []string{"1 done P1 #shop", "- user-1 2026-01-06 09:00 Ten litres", "2 backlog P2 under 1"}},
		"trello.csv": {created: "0001-01-01 00:00:00", tasks: []string{"1 todo P2 #Ops,red", "2 cancelled P2", "3 done P2", "4 done P2"}, warnings: []string{
			"Row 2. The table counts comments, but does not hold them. Trello's export as JSON does.", "Row 3. " + archived,
		}},
		"trello.json": {created: "2025-08-28 07:06:40", tasks: []string{
			"1 todo P2 #Ops,red", "- User 1 2025-09-02 10:00 Not today", "- user2 2025-09-03 10:00 Then Friday",
			"2 cancelled P2", "3 done P2 @user1, user2", "4 done P2", "5 cancelled P2",
		}, warnings: []string{
			"Row 2. Some of the card's comments are not in the file, since Trello exports only a board's latest actions.", "Row 2 and 1 more. " + archived,
		}},
		"youtrack.csv": {created: "2025-09-01 21:15:30", tasks: []string{
			"APP-1 backlog P0 #Star,crash", "APP-2 done P1", "APP-3 cancelled P2", "APP-4 cancelled P3",
		}},
		"youtrack-ru.csv": {created: "2025-09-01 21:15:00", tasks: []string{"APP-1 backlog P0 #сбой", "APP-2 done P1", "APP-3 cancelled P2"}},
	} {
		t.Run(name, func(t *testing.T) {
			file := read(t, sample(t, name))
			require.Equal(t, want.tasks, outline(file))
			require.Equal(t, append([]string{}, want.warnings...), file.In(api.LangEnglish))
			require.Equal(t, want.created, file.Records[0].CreatedAt.Format(time.DateTime))
			require.Equal(t, want.leftOut, file.LeftOut)
			require.Equal(t, format.IdentityOf(file.Records[0].Ref), file.Records[0].Identity, "a task is known by its id, whatever its title")
		})
	}
}

func TestWhatHasNoFieldIsDescribedOrNamed(t *testing.T) {
	trello := read(t, sample(t, "trello.json"))
	require.Equal(t, "To the new host\n\n## Steps\n\n- [x] Copy\n- [ ] Switch\n\n## Attachments\n\n- plan.pdf: https://trello.example/plan.pdf",
		trello.Records[0].Description)
	require.Equal(t, []string{"due"}, trello.Ignored)
	require.Equal(t, []string{"Effort", "due_on"}, read(t, sample(t, "asana.json")).Ignored)
}

func TestASubtaskGoesUnderItsParentAndNotUnderTheEpic(t *testing.T) {
	file := read(t, "Summary,Issue key,Issue id,Custom field (Epic Link),Parent id\nEpic,A-1,1,,\nStory,A-2,2,A-1,\nStep,A-3,3,A-1,2")
	require.Equal(t, []string{"A-1 backlog P2", "A-2 backlog P2 under A-1", "A-3 backlog P2 under A-2"}, outline(file))
}

func TestAnUnknownValueWarnsAndTheTaskArrives(t *testing.T) {
	long := strings.Repeat("я", 301)
	for text, want := range map[string][2]string{
		"ID,Title,Priority\n1,A,soon":                          {"1 backlog P2", "The priority “soon” is unknown"},
		`{"id":"1","title":"A","priority":7}`:                  {"1 backlog P2", "The priority “7” is unknown"},
		`{"_type":"task","key":"1","title":"A","priority":[]}`: {"1 backlog P2", "The priority “[]” is unknown"},
		"ID,Title,Status\n1,A,🚀":                               {"1 backlog P2", "The status “🚀” is unknown"},
		"ID,Title,Status,Resolution\n1,A,Closed,Moved":         {"1 done P2", "The resolution “Moved” is unknown"},
		"ID,Title,Status,Completed\n1,A,To do,half":            {"1 todo P2", "“half” is not a yes, a no or a date"},
		"ID,Title,Status,Not before\n1,A,To do,01/02/2027":     {"1 backlog P2", "A date such as “01/02/2027” is not clear"},
		"ID,Title,Created\n1,A,01/02/2027":                     {"1 backlog P2", "A date of creation such as “01/02/2027”"},
		"ID,Title,Status,Model profile\n1,A,To do,Very big":    {"1 backlog P2", "“Very big” cannot be a profile's name"},
		"ID,Title,Gated\n1,A,maybe":                            {"1 backlog P2", "“maybe” in the column gated"},
		"ID,Title,Labels\n1,A,a;" + long:                       {"1 backlog P2 #a", "The label “яя"},
		"ID,Title\n1," + long:                                  {"1 backlog P2", "The title is cut to 300 characters"},
		"Task ID,Name\n1.209E+15,A":                            {"row 2 backlog P2", "A spreadsheet has rounded the id"},
	} {
		file := read(t, text)
		require.Equal(t, want[:1], outline(file), text)
		require.Len(t, file.In(api.LangEnglish), 1, text)
		require.Contains(t, file.In(api.LangEnglish)[0], want[1])
	}
	require.Equal(t, long+"\n\nMore", read(t, "Title,Body\n"+long+",More").Records[0].Description)
	require.True(t, read(t, "Title,Gated\nA,maybe").Records[0].Gated)
}

func TestACommentLosesOnlyWhatIsSurelyItsSignature(t *testing.T) {
	require.Equal(t, []format.Comment{
		{Author: "user-1", Text: "Seen", WrittenAt: "1/2/2025 16:14"}, {Text: "Since 2025; twice; see the log"},
	}, read(t, "Title,Comment,Comment\nA,1/2/2025 16:14;user-1;Seen,Since 2025; twice; see the log").Records[0].Comments)
}

func TestAFrequentWarningHidesNoOther(t *testing.T) {
	var table strings.Builder
	table.WriteString("Title,Status,Priority\n" + strings.Repeat("A,QA,\n", 500))
	for i := range 119 {
		fmt.Fprintf(&table, "A,Sprint %d,\n", i)
	}
	warnings := read(t, table.String()+"Last,,soon").In(api.LangRussian)
	require.Equal(t, "Строка 2 и ещё 499. Статус «QA» неизвестен, поэтому задача попадёт в бэклог.", warnings[0])
	require.Equal(t, []string{
		"Строка 621. Приоритет «soon» неизвестен, поэтому задача получит обычный.", "Других таких же предупреждений: 100.",
	}, warnings[20:])
}

func TestAsanasOwnHeadingsAndTitlesWithCommas(t *testing.T) {
	require.Equal(t, []string{"1 done P2", "2 todo P2 after 1"}, outline(read(t,
		"ID задачи,Дата завершения,Название,Раздел/столбец,Зависимости\n1,2024-03-04,\"Design, then build\",Сделать,\n2,,Ship,Сделать,\"Design, then build\"")))
	require.Equal(t, []string{"1 todo P2"}, outline(read(t, "ID,Название,Статус,Дата завершения\n1,A,Сделать,2027-03-04")), "elsewhere it may be a deadline")
}
