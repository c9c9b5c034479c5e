package erase_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/bridges/git/gittest"
	"uix.su/teamboard/server/internal/erase"
	tb "uix.su/teamboard/server/internal/testboard"
	st "uix.su/teamboard/server/servertest"
)

func deleteProject(t *testing.T, s *st.Server, key string) {
	t.Helper()
	archive(t, s, key, true)
	st.Do(t, s.Owner, api.ProjectDelete, api.ProjectDeleteInput{Project: key})
}

func TestADeletedProjectIsNowhere(t *testing.T) {
	s := tb.New(t)
	bare, work := gittest.Seeded(t)
	repo := api.Set(api.RepoPatch{URL: bare.Path})
	st.Do(t, s.Owner, api.ProjectCreate, api.ProjectCreateInput{Write: keyed("project"), Key: "OLD", Name: mark,
		ProjectFields: api.ProjectFields{Instructions: api.Set(mark), Repo: repo, Policy: api.Set(api.PolicyPatch{Checks: api.Set([]string{"test"})})}})
	coder, checker := s.Agent("coder"), tb.Runner(s, "checker", "test")
	borrowed := upload(t, s.Owner, "", mark+".png", "from the room "+mark, client.UploadOptions{Attachment: true})
	task := st.Do(t, s.Owner, api.TaskCreate, api.TaskCreateInput{Write: keyed("task"), Project: "OLD", Title: mark, Status: api.StatusTodo,
		TaskFields: api.TaskFields{Description: api.Set(mark), Acceptance: api.Set(mark), Labels: api.Set([]string{mark}), Attachments: api.Set([]string{borrowed.ID})}})
	st.Do(t, s.Owner, api.TaskUpdate, api.TaskUpdateInput{Task: task.Key, TaskFields: api.TaskFields{Description: api.Set(mark + " again")}})
	s.Todo("OLD", mark, api.TaskFields{DependsOn: api.Set([]string{task.Key}), Capabilities: api.Set([]string{mark})})
	upload(t, s.Owner, "OLD", mark+".md", mark, client.UploadOptions{})
	say(t, s.Owner, api.ChatSendInput{Write: keyed("send"), Project: "OLD", Text: "@coder " + mark})

	run := s.Take(coder, task.Key)
	appendTo(t, coder, run, api.Entry{Kind: api.EntryText, Text: mark})
	upload(t, coder.Client, "OLD", "draft.md", "a draft "+mark, client.UploadOptions{Run: run.ID})
	head := work.Commit(map[string]string{"a.txt": mark})
	work.Push(run.Git.Branch)
	st.Do(t, coder, api.TaskSubmit, api.TaskSubmitInput{RunWrite: api.RunWrite{Run: run.ID, IdempotencyKey: "submit"}, Result: mark, Branch: run.Git.Branch, Head: head})
	st.Do(t, checker, api.CheckReport, api.CheckReportInput{RunWrite: tb.In(s.Take(checker, task.Key, api.RunCheck)), State: api.CheckPass, Output: mark})
	st.Do(t, s.Owner, api.TaskReview, api.TaskReviewInput{Task: task.Key, Revision: s.Task(task.Key).Revision, Verdict: api.Reject, Comment: mark})
	run = s.Take(coder, task.Key)
	st.Do(t, coder, api.AskCreate, api.AskCreateInput{RunWrite: tb.In(run), Kind: api.AskPermission, Text: mark})
	clones := func() int {
		entries, _ := os.ReadDir(filepath.Join(s.Config.DataDir, "mirrors"))
		return len(entries)
	}
	require.Equal(t, 1, clones())

	st.Refused(t, api.CodeConflict, s.Owner, api.ProjectDelete, api.ProjectDeleteInput{Project: "OLD"})
	requireErased(t, s, mark, []string{
		"projects.name", "tasks.title", "earlier_texts.description", "asks.text", "checks.output", "reviews.comment", "transcripts.entry",
		"files.path", "search_entries.body", "idempotency.result", "events.data", "storage", "backup",
	}, func() { deleteProject(t, s, "OLD") })
	require.Equal(t, []string{"events.data", "backup"}, placesOf(t, s, `"OLD"`)[:2], "the deletion's own event names the key")
	require.Empty(t, placesOf(t, s, "OLD-1"))
	require.Eventually(t, func() bool { return clones() == 0 }, st.Patience, 10*time.Millisecond)
	st.Refused(t, api.CodeNotFound, coder, api.ChatUnread, api.ChatUnreadInput{RunWrite: tb.In(run)})
	require.Equal(t, 2, st.Do(t, s.Owner, api.MemberGet, api.MemberInput{Member: "coder"}).SpentToday.Runs, "the day's budget is not renewed")

	s.Project("OLD", api.ProjectFields{Repo: repo})
	require.Equal(t, "OLD-3", s.Todo("OLD", "New", api.TaskFields{}).Key, "OLD-1 has a branch in the repository")
}

func TestANewProjectOfADeletedKeyInheritsNothing(t *testing.T) {
	s := tb.New(t)
	s.Project("OLD", api.ProjectFields{})
	only, both := s.Member("only", api.KindHuman, api.MemberFields{Projects: api.Set([]string{"OLD"})}),
		s.Member("both", api.KindHuman, api.MemberFields{Projects: api.Set([]string{"OLD", "WEB"})})
	tb.Change(t, s, api.ProjectFields{Siblings: api.Set([]string{"OLD"})})
	waiting := s.Todo("WEB", "Waits", tb.After(s.Todo("OLD", "Awaited", api.TaskFields{}).Key))
	st.Do(t, s.Owner, api.TemplatePut, api.TemplatePutInput{Name: "report", Source: yearly("old")})
	deleteProject(t, s, "OLD")

	require.Empty(t, s.Task(waiting.Key).DependsOn)
	require.Empty(t, s.Waits(waiting.Key))
	require.Empty(t, s.OpenAsks())
	require.Equal(t, waiting.Key, s.WaitEvent(func(e api.Event) bool { return e.Data.Code == "dependency_deleted" }).Task)
	require.Empty(t, st.Do(t, s.Owner, api.ProjectGet, api.ProjectInput{Project: "WEB"}).Siblings)

	s.Project("OLD", api.ProjectFields{})
	require.Len(t, st.Do(t, s.Owner, api.EventList, api.EventListInput{Project: "OLD"}).Items, 1)
	require.Equal(t, "OLD-1", s.Todo("OLD", "New", api.TaskFields{}).Key)
	require.Nil(t, st.Do(t, s.Owner, api.TemplateGet, api.TemplateInput{Name: "report"}).Schedule)
	require.Empty(t, st.Do(t, only, api.ProjectList, api.ProjectListInput{}).Items, "an empty list is not every project")
	require.Empty(t, st.Do(t, only, api.TaskList, api.TaskListInput{}).Items)
	require.Equal(t, []string{"WEB"}, st.Do(t, both, api.MemberMe, api.Empty{}).Projects)
}

// A table that a later migration adds fails this until somebody has said what erasing does with it.
func TestEveryTableIsAccountedFor(t *testing.T) {
	db := tb.Observe(t, tb.New(t).Config.DatabaseURL)
	tables := func(sql string) []string {
		rows, _ := db.Query(t.Context(), sql)
		names, err := pgx.CollectRows(rows, pgx.RowTo[string])
		require.NoError(t, err)
		return names
	}
	withColumn := func(names string) []string {
		return tables(`select distinct c.table_name::text from information_schema.columns c join pg_tables on tablename = c.table_name and schemaname = c.table_schema
			where c.table_schema = current_schema() and c.column_name in (` + names + `)`)
	}
	cascading := tables("select conrelid::regclass::text from pg_constraint where contype = 'f' and confdeltype = 'c'")
	byHand := []string{"bridge_messages", "events", "files", "file_tree", "file_drafts", "search_entries", "spending"}
	require.Subset(t, slices.Concat(slices.Collect(maps.Keys(erase.ProjectRows)), cascading, byHand), withColumn("'project', 'task', 'run', 'revision', 'ask', 'file'"))

	records := []string{"checks", "pull_authors", "queues", "reviews", "rounds", "runs", "spending", "task_counts"}
	require.Subset(t, slices.Concat(erase.MemberRows, records), withColumn("'member'"))
}
