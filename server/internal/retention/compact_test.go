package retention_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	tb "uix.su/teamboard/server/internal/testboard"
	st "uix.su/teamboard/server/servertest"
)

func TestOnlyOldRoutineGoesAndNoFigureChanges(t *testing.T) {
	b := newBoard(t)
	old := b.life("Old export")
	st.Do(t, b.Owner, api.TaskUpdate, api.TaskUpdateInput{Task: old, Title: "Old invoice"})
	dropped, lead := b.Todo("WEB", "Dropped", api.TaskFields{}).Key, tb.Manager(b.Server)
	st.Do(t, b.Owner, api.TaskUpdate, api.TaskUpdateInput{Task: dropped, TaskFields: api.TaskFields{Policy: api.Set(api.PolicyPatch{HumanApprovals: api.Set(0)})}})
	for _, status := range []api.Status{api.StatusBacklog, api.StatusCancelled, api.StatusTodo} {
		st.Do(t, lead, api.TaskMove, api.TaskMoveInput{Task: dropped, Status: status})
	}
	b.db.Until("count(*) = 3 from events where type = 'agent_connected'") // presence is announced in the background
	border := b.head()
	b.clock.Advance(10 * day)
	b.life("Young")
	head, since := b.head(), b.clock.Now().Add(-20*day)
	figures := func() []any {
		report := st.Do(t, b.Owner, api.BoardReport, api.BoardReportInput{Since: since})
		digest := st.Do(t, b.Owner, api.BoardDigest, api.BoardDigestInput{Since: since})
		return []any{st.Do(t, b.Owner, api.BoardInsights, api.BoardInsightsInput{Days: 12}), report.Text, report.Failed, report.CostUSD, digest.Text,
			b.Task(old), st.Do(t, b.Owner, api.TaskHistory, api.TaskHistoryInput{Task: old}).Items, len(st.Do(t, b.Owner, api.BoardSearch, api.BoardSearchInput{Q: "invoice"}).Items)}
	}
	before, whole := figures(), b.log(head)
	require.Equal(t, 2, before[0].(api.Insights).Total.Rejected)
	require.Zero(t, st.Do(t, b.Owner, api.RetentionGet, api.Empty{}).Days, "it is off at first")

	b.keep(7, border)

	require.Equal(t, before, figures())
	var left []string
	for _, e := range b.log(border) {
		if e.Type == api.EventTaskUpdated {
			left = append(left, string(e.Data.From)+">"+string(e.Data.Task.Status))
		} else if e.Task != "" {
			left = append(left, string(e.Type))
		}
	}
	require.Equal(t, []string{"task_created", "message", "task_reviewed", "in_review>rejected", "task_reviewed", "task_reviewed", "in_review>done",
		">done", "task_created", ">todo", "backlog>cancelled", "cancelled>todo"}, left)
	young := func(events []api.Event) []api.Event {
		return slices.DeleteFunc(slices.Clone(events), func(e api.Event) bool { return e.Seq <= border })
	}
	require.Equal(t, young(whole), young(b.log(head)))
	state := st.Do(t, b.Owner, api.RetentionGet, api.Empty{})
	require.EqualValues(t, len(whole)-len(b.log(head)), state.RemovedEvents)
	require.WithinDuration(t, whole[border-1].At, *state.CompactedTo, 0)
}

func TestAfterAYearRunsAndOriginsGoButCostsAndAuthorsStay(t *testing.T) {
	b := newBoard(t)
	done := b.life("Done")
	open := b.Todo("WEB", "Open", api.TaskFields{}).Key
	b.Exec("insert into origins (id, tasks) values ($1, 50), ($2, 50), ('message 1', 3)", done, open)
	head := b.head()

	b.clock.Advance(360 * day)
	b.keep(7, head)
	year := st.Do(t, b.Owner, api.BoardInsights, api.BoardInsightsInput{Days: 366}).Total
	require.Equal(t, []any{4, 2.5}, []any{year.Runs, year.CostUSD})

	b.clock.Advance(11 * day)
	b.keep(7, head)
	b.db.Until("array(select id from origins) = array[$1]", open)
	runs := st.Do(t, b.Owner, api.RunList, api.RunListInput{Task: done}).Items
	require.Len(t, runs, 2)
	require.Equal(t, []api.RunKind{api.RunWork, api.RunWork}, []api.RunKind{runs[0].Kind, runs[1].Kind})
	require.InDelta(t, 2.5, b.Task(done).CostUSD, 1e-9)

	// The name of one who left only runs behind is still theirs, and a project goes with what compaction kept of it.
	st.Do(t, b.Owner, api.MemberUpdate, api.MemberUpdateInput{Member: "coder", Disabled: api.Set(true)})
	st.Do(t, b.Owner, api.MemberDelete, api.MemberDeleteInput{Member: "coder"})
	st.Refused(t, api.CodeConflict, b.Owner, api.MemberCreate, api.MemberCreateInput{Name: "coder", Kind: api.KindAgent})
	st.Do(t, b.Owner, api.ProjectUpdate, api.ProjectUpdateInput{Project: "WEB", Archived: api.Set(true)})
	st.Do(t, b.Owner, api.ProjectDelete, api.ProjectDeleteInput{Project: "WEB"})
	b.db.Until("not exists (select from retired_costs)")
}

func TestWhatPointsIntoThePastStillWorks(t *testing.T) {
	b := newBoard(t)
	key := b.life("Old")
	reply := st.Do(t, b.Owner, api.ChatSend, api.ChatSendInput{ReplyTo: b.Events(api.EventRunEnded)[0].Seq, Text: "Why?"})
	st.Do(t, b.Owner, api.ChatSend, api.ChatSendInput{Project: "WEB", Text: "@reviewer plan the export"})
	asking := st.Do(t, b.reviewer, api.ChatTake, api.ChatTakeInput{}).Run
	question := st.Do(t, b.reviewer, api.AskCreate, api.AskCreateInput{RunWrite: tb.In(*asking), Text: "CSV or XLSX?"})
	head := b.head()
	b.clock.Advance(400 * day)
	b.keep(7, head)
	b.db.Until("not exists (select from runs where kind = 'review')")

	st.Do(t, b.Owner, api.AskAnswer, api.AskAnswerInput{Ask: question.ID, Answer: "CSV"})
	require.Len(t, st.Do(t, b.reviewer, api.ChatTake, api.ChatTakeInput{}).Messages, 1)
	require.Equal(t, key, st.Do(t, b.Owner, api.ChatEdit, api.ChatEditInput{Seq: reply.Seq, Text: "Why so?"}).Task)
}

// addRoutine appends events that say that an agent connected.
func (b board) addRoutine(count int) {
	b.Exec(`with head as (update log_head set seq = seq + $1 returning seq)
		insert into events select head.seq - n, 'agent_connected', now(), 'coder', '', '', '', '{}' from head, generate_series(0, $1::int - 1) n`, count)
}

func TestCompactionNeitherWaitsForWritersNorHoldsThemUp(t *testing.T) {
	b := newBoard(t)
	b.addRoutine(2500)
	head := b.head()
	b.clock.Advance(8 * day)
	eraser, err := tb.Observe(t, b.Config.DatabaseURL).Begin(t.Context())
	require.NoError(t, err)
	_, err = eraser.Exec(t.Context(), "update events set via = '' where seq = 1500")
	require.NoError(t, err)

	b.db.Until("seq >= $1 from search_position", head)
	b.keep(7, 1000)
	// Had compaction kept its rows while it waited for that one, this would be a deadlock.
	_, err = eraser.Exec(t.Context(), "update events set via = '' where seq between 1001 and 2000")
	require.NoError(t, err)
	// It goes on while a long write has the board and the log.
	writer := tb.Observe(t, b.Config.DatabaseURL)
	defer writer.HoldBoard()()
	_, err = writer.Exec(t.Context(), "select from log_head for update")
	require.NoError(t, err)
	require.NoError(t, eraser.Commit(t.Context()))
	b.db.Until("not exists (select from events where type = 'agent_connected' and seq <= $1)", head)
}

func TestTheSettingIsAnOwnersAndIsAnnounced(t *testing.T) {
	b := newBoard(t)
	st.Refused(t, api.CodeForbidden, tb.Manager(b.Server), api.RetentionUpdate, api.RetentionUpdateInput{Days: 7})
	for _, days := range []int{-1, 1, 6, 3651} {
		st.Refused(t, api.CodeInvalid, b.Owner, api.RetentionUpdate, api.RetentionUpdateInput{Days: days})
	}
	for _, days := range []int{30, 30, 0} {
		require.Equal(t, days, st.Do(t, b.Owner, api.RetentionUpdate, api.RetentionUpdateInput{Days: days}).Days)
	}
	notices := b.Events(api.EventNotice)
	require.Len(t, notices, 2)
	require.Equal(t, "owner set routine events to be removed after 30 days. Messages, verdicts and merges stay.", notices[0].Data.Text)
	require.Equal(t, "retention_off", notices[1].Data.Code)
}
