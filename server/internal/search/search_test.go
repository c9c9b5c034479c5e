package search_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/postgres/pgtest"
	st "uix.su/teamboard/server/servertest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func board(t *testing.T) *st.Server {
	t.Parallel()
	s := st.New(t)
	s.Project("WEB", api.ProjectFields{})
	return s
}

// found names the hits in order: a task by key, a file by path, a message by its snippet.
func found(t *testing.T, c api.Caller, q, project string) string {
	t.Helper()
	var names []string
	for _, hit := range st.Do(t, c, api.BoardSearch, api.BoardSearchInput{Q: q, Project: project}).Items {
		if hit.Kind == api.HitMessage {
			hit.Task = ""
		}
		names = append(names, cmp.Or(hit.Path, hit.Task, hit.Snippet))
	}
	return strings.Join(names, " | ")
}

func TestWordFormsPrefixesAndKeys(t *testing.T) {
	s := board(t)
	s.Todo("WEB", "Экспорт отчёта", api.TaskFields{})
	s.Todo("WEB", "Running the deployment", api.TaskFields{Description: api.Set("Список ошибок нужен для отчетов. See WEB-1.")})
	st.Do(t, s.Owner, api.ChatSend, api.ChatSendInput{Task: "WEB-1", Text: "Ёлка готова"})
	st.Do(t, s.Owner, api.FileWrite, api.FileWriteInput{Project: "WEB", Path: "docs/release-plan.md", Text: "Two studies of the ёлки"})
	for q, want := range map[string]string{
		"отчеты":           "WEB-1 | WEB-2",
		"ОТЧЁТАМИ":         "WEB-1 | WEB-2",
		"эксп":             "WEB-1",
		"экспорта отчетов": "WEB-1",
		"ошибка в списке":  "WEB-2",
		"runs":             "WEB-2",
		"deploym":          "WEB-2",
		"web-1":            "WEB-1 | WEB-2",
		"WEB-2":            "WEB-2",
		"елку":             "docs/release-plan.md | Ёлка готова",
		"study":            "docs/release-plan.md",
		"release-plan.md":  "docs/release-plan.md",
		"экспорт елки":     "",
		`'&|!:*\ #(`:       "",
		"эксп':* | #":      "WEB-1",
	} {
		require.Equal(t, want, found(t, s.Owner, q, ""), q)
	}
	hit := st.Do(t, s.Owner, api.BoardSearch, api.BoardSearchInput{Q: "елку готовы"}).Items[0]
	require.Equal(t, api.Hit{Kind: api.HitMessage, Project: "WEB", Task: "WEB-1", Seq: s.Events(api.EventMessage)[0].Seq,
		Title: "owner", Snippet: "Ёлка готова", Matches: []string{"Ёлка", "готова"}}, hit)
}

func TestEveryFormOfANounIsFoundAndMarked(t *testing.T) {
	s := board(t)
	s.Todo("WEB", "Проверить систему писем (50%)", api.TaskFields{})
	s.Todo("WEB", "Делать УЗЛЫ", api.TaskFields{})
	for q, want := range map[string]string{"система письмо": "WEB-1", "систем": "WEB-1", "узел": "WEB-2", "делу": "", "делаем": "WEB-2"} {
		require.Equal(t, want, found(t, s.Owner, q, ""), q)
	}
	require.Equal(t, []string{"систему", "писем"}, st.Do(t, s.Owner, api.BoardSearch, api.BoardSearchInput{Q: "системы письма"}).Items[0].Matches)

	for q, want := range map[string]int{
		"Система": 1, "стему пис": 1, "письмо (50%": 1, "узел": 1, "письмо система": 0, "делу": 0, `узлы\`: 0, "узл.": 0,
		strings.Repeat("узел ", 60): 0,
	} {
		require.Len(t, st.Do(t, s.Owner, api.TaskList, api.TaskListInput{TaskFilter: api.TaskFilter{Q: q}}).Items, want, "the filter %q", q)
	}
}

func TestTheIndexFollowsChangesOnAnyServer(t *testing.T) {
	s := board(t)
	peer := s.Peer()
	s.Todo("WEB", "Apples", api.TaskFields{})
	message := st.Do(t, s.Owner, api.ChatSend, api.ChatSendInput{Text: "apples"})
	for _, path := range []string{"a.md", "b.md"} {
		st.Do(t, s.Owner, api.FileWrite, api.FileWriteInput{Project: "WEB", Path: path, Text: "apples"})
	}
	st.Do(t, s.Agent("coder"), api.FileWrite, api.FileWriteInput{Project: "WEB", Path: "draft.md", Text: "apples"})
	require.ElementsMatch(t, []string{"WEB-1", "a.md", "b.md", "apples"}, strings.Split(found(t, peer.Owner, "apple", ""), " | "))

	long := strings.Repeat("before ", 100) + "pears " + strings.Repeat("after ", 100)
	st.Do(t, s.Owner, api.TaskUpdate, api.TaskUpdateInput{Task: "WEB-1", Title: "Fruit", TaskFields: api.TaskFields{Description: api.Set(long)}})
	st.Do(t, s.Owner, api.ChatEdit, api.ChatEditInput{Seq: message.Seq, Text: "plums"})
	st.Do(t, s.Owner, api.FileDelete, api.FileDeleteInput{Project: "WEB", Path: "a.md"})
	st.Do(t, s.Owner, api.FileMove, api.FileMoveInput{Project: "WEB", Path: "b.md", To: "c.md"})
	require.Equal(t, "c.md", found(t, peer.Owner, "apple", ""))
	require.Equal(t, "plums", found(t, peer.Owner, "plum", ""))
	require.Regexp(t, `^…(before ){8}pears (after )+…$`, st.Do(t, peer.Owner, api.BoardSearch, api.BoardSearchInput{Q: "pear"}).Items[0].Snippet)
}

func TestSearchStaysWithinRights(t *testing.T) {
	s := board(t)
	s.Project("HR", api.ProjectFields{})
	s.Todo("WEB", "Salary page", api.TaskFields{})
	s.Todo("HR", "Salary", api.TaskFields{})
	st.Do(t, s.Owner, api.ChatSend, api.ChatSendInput{Project: "HR", Text: "secret salary"})
	st.Do(t, s.Owner, api.ChatSend, api.ChatSendInput{Text: "salary day"})
	st.Do(t, s.Owner, api.FileWrite, api.FileWriteInput{Project: "HR", Path: "pay.txt", Text: "salary"})
	coder := s.Member("coder", api.KindAgent, api.MemberFields{Projects: api.Set([]string{"WEB"})})
	require.Equal(t, "WEB-1 | salary day", found(t, coder, "salary", ""))
	require.Empty(t, found(t, coder, "HR-1", ""))
	require.Equal(t, "HR-1 | pay.txt | secret salary", found(t, s.Owner, "salary", "hr"))
	st.Refused(t, api.CodeNotFound, coder, api.BoardSearch, api.BoardSearchInput{Q: "salary", Project: "HR"})
}

func TestAnOldTitleOutranksManyNewerMatchesAndPagesAreWhole(t *testing.T) {
	s := board(t)
	s.Todo("WEB", "Gateway", api.TaskFields{})
	require.Equal(t, "WEB-1", found(t, s.Owner, "gateway", ""))
	s.Exec("update search_position set last_id = 50000") // Later entries lie many shelves away.
	plan := api.TaskPlanInput{Project: "WEB"}
	for i := range 320 {
		plan.Tasks = append(plan.Tasks, api.PlannedTask{Ref: fmt.Sprint(i), Title: "Chore", TaskFields: api.TaskFields{Description: api.Set("near the gateway")}})
	}
	st.Do(t, s.Owner, api.TaskPlan, plan)

	in := api.BoardSearchInput{Q: "gateway", Page: api.Page{Limit: 200}}
	first := st.Do(t, s.Owner, api.BoardSearch, in)
	in.Cursor = first.NextCursor
	second := st.Do(t, s.Owner, api.BoardSearch, in)
	require.Empty(t, second.NextCursor)
	require.Equal(t, "WEB-1", first.Items[0].Task)
	distinct := map[string]bool{}
	for _, hit := range append(first.Items, second.Items...) {
		distinct[hit.Task] = true
	}
	require.Len(t, distinct, 321)
	require.Equal(t, "WEB-2", second.Items[120].Task, "those past the ranked ones come last, from the newest")
}

func TestTheLargestTextsCannotStopTheIndex(t *testing.T) {
	s := board(t)
	var wide strings.Builder
	for i := range 28_000 {
		wide.WriteString(string([]rune{0x20000 + rune(i), 0x20001, ' '}))
	}
	s.Todo("WEB", "Wide", api.TaskFields{Description: api.Set(wide.String()), Acceptance: api.Set(strings.Repeat("я", 100_000))})
	s.Todo("WEB", "Later", api.TaskFields{})
	require.Equal(t, "WEB-2", found(t, s.Owner, "later", ""))
	require.Equal(t, "WEB-1", found(t, s.Owner, "wide", ""))
}
