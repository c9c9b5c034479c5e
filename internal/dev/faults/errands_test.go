//go:build e2e && soak

package faults

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/internal/dev/rig"
	"uix.su/teamboard/internal/double/speech"
)

// pastEventsPerMinute is enough for compaction, which runs in short bursts, to meet many faults.
const pastEventsPerMinute = 20_000

// addPast gives the board a month-old history, of which one event in ten is a message and the rest are routine.
func (w *world) addPast(count int) {
	conn, err := pgx.Connect(w.t.Context(), w.databaseURL)
	require.NoError(w.t, err)
	defer conn.Close(w.t.Context())
	require.NoError(w.t, conn.QueryRow(w.t.Context(), `
		with head as (update log_head set seq = seq + $1 returning seq), aged as (update events set at = at - interval '30 days'), added as (
			insert into events select head.seq - n, case when n % 10 = 0 then 'message' else 'agent_connected' end,
				now() - interval '30 days', 'owner', '', '', '', '{"text": "long ago"}'
			from head, generate_series(0, $1::int - 1) n)
		select seq from head`, count).Scan(&w.base))
}

// runErrands uses the rest of the product beside the crowd, until finish is called. Each errand checks its own results.
func (c *crowd) runErrands() (finish func()) {
	until, stop := context.WithCancel(c.t.Context())
	made, err := api.MemberCreate.Call(c.t.Context(), c.owner, api.MemberCreateInput{Name: "helper", Kind: api.KindAgent,
		MemberFields: api.MemberFields{DailyBudget: api.Set(api.BudgetPatch{Runs: api.Set(1_000_000)})}})
	require.NoError(c.t, err)
	e := errand{crowd: c, helper: c.dial(made.Token)}
	var group sync.WaitGroup
	c.t.Cleanup(func() { stop(); group.Wait() })
	var projects int
	group.Go(func() {
		for ; until.Err() == nil && !c.t.Failed(); projects++ {
			e.projectLife(fmt.Sprint("P", projects))
		}
	})
	group.Go(func() {
		for until.Err() == nil {
			do(e, c.owner, api.RetentionUpdate, api.RetentionUpdateInput{Days: 7})
			time.Sleep(300 * time.Millisecond)
			do(e, c.owner, api.RetentionUpdate, api.RetentionUpdateInput{})
			time.Sleep(5 * time.Second)
		}
	})
	return func() {
		stop()
		group.Wait()
		past := func(wanted api.EventType) (count int) {
			for in := (api.EventListInput{Before: c.base + 1, Types: []api.EventType{wanted}, Page: api.Page{Limit: api.MaxLimit}}); ; {
				page := do(e, c.owner, api.EventList, in)
				if count, in.Cursor = count+len(page.Items), page.NextCursor; in.Cursor == "" {
					return count
				}
			}
		}
		do(e, c.owner, api.RetentionUpdate, api.RetentionUpdateInput{Days: 7})
		e.await("compaction ends", func() bool { return do(e, c.owner, api.RetentionGet, api.Empty{}).OldestCursor == c.base-1 })
		removed := do(e, c.owner, api.RetentionGet, api.Empty{}).RemovedEvents
		require.Zero(c.t, past(api.EventAgentConnected))
		require.InDelta(c.t, removed, 9*past(api.EventMessage), 2, "nine routine events went for each message that stayed")
		c.t.Logf("%d projects lived and were deleted, and %d events were compacted", projects, removed)
	}
}

type errand struct {
	*crowd
	helper api.Caller
}

// do makes a call that must succeed. Its socket repeats it until it is answered.
func do[In, Out any](e errand, caller api.Caller, op api.Op[In, Out], in In) Out {
	out, err := op.Call(e.t.Context(), caller, in)
	if err != nil {
		e.expect(fmt.Errorf("%s: %w", op.Name, err), "")
	}
	return out
}

func (e errand) await(what string, holds func() bool) {
	if e.t.Context().Err() == nil {
		assert.Eventually(e.t, func() bool { return e.t.Failed() || holds() }, 5*time.Minute, 200*time.Millisecond, what)
	}
}

// projectLife ends by deleting the project, so the crowd's checker sees only markers of it.
func (e errand) projectLife(key string) {
	do(e, e.owner, api.ProjectCreate, api.ProjectCreateInput{Key: key, Name: key, ProjectFields: api.ProjectFields{MaxAttempts: api.Set(1000)}})
	e.alert(key)
	e.voiceNote(key)
	e.feature(key)
	assert.NotEmpty(e.t, do(e, e.owner, api.BoardReport, api.BoardReportInput{Project: key}).Text)
	do(e, e.owner, api.ProjectUpdate, api.ProjectUpdateInput{Project: key, Archived: api.Set(true)})
	do(e, e.owner, api.ProjectDelete, api.ProjectDeleteInput{Project: key})
}

// alert repeats a post until it is answered, as a sender does, and that must make one task.
func (e errand) alert(project string) {
	// The secret is shown once, so an intake whose answer was lost is made again.
	var intake api.NewIntake
	e.await("an intake is made", func() (made bool) {
		var err error
		intake, err = api.IntakeCreate.Call(e.t.Context(), e.owner, api.IntakeCreateInput{Project: project, Label: "alerts", Format: api.IntakeJSON})
		return e.expect(err, api.CodeConflict)
	})
	e.await("an alert is taken", func() bool {
		url := e.servers[1].URL() + api.RouteIntake + intake.ID
		request, _ := http.NewRequestWithContext(e.t.Context(), http.MethodPost, url, strings.NewReader(`{"title": "Disk full", "key": "disk"}`))
		request.Header.Set("Authorization", "Bearer "+intake.Secret)
		response, err := http.DefaultClient.Do(request)
		return err == nil && response.Body.Close() == nil && response.StatusCode < http.StatusMultipleChoices
	})
	assert.Len(e.t, do(e, e.owner, api.TaskList, api.TaskListInput{TaskFilter: api.TaskFilter{Project: project}}).Items, 1)
}

// voiceNote is transcribed, corrected and deleted, and search follows each step.
func (e errand) voiceNote(project string) {
	var file api.File
	e.await("a recording is uploaded", func() bool {
		var err error
		file, err = e.client(rig.OwnerToken).Upload(e.t.Context(), project, "note.ogg", bytes.NewReader(speech.Recording("Export the invoices")),
			client.UploadOptions{Attachment: true})
		return err == nil
	})
	found := func(word string, times int) {
		e.await(fmt.Sprintf("search in %s finds %q %d times", project, word, times), func() bool {
			return len(do(e, e.owner, api.BoardSearch, api.BoardSearchInput{Project: project, Q: word}).Items) == times
		})
	}
	note := do(e, e.owner, api.ChatSend, api.ChatSendInput{Project: project, Attachments: []string{file.ID}})
	found("invoices", 1)
	do(e, e.owner, api.ChatEdit, api.ChatEditInput{Seq: note.Seq, Recording: file.ID, Text: "Export the receipts"})
	found("receipts", 1)
	found("invoices", 0)
	do(e, e.owner, api.ChatDelete, api.ChatDeleteInput{Seq: note.Seq})
	found("receipts", 0)
}

// feature has its one part ask a question, and then needs one approval as a whole.
func (e errand) feature(project string) {
	create := func(fields api.TaskFields) string {
		return do(e, e.owner, api.TaskCreate, api.TaskCreateInput{Project: project, Title: "Export", Status: api.StatusTodo, TaskFields: fields}).Key
	}
	feature := create(api.TaskFields{Feature: api.Set(true)})
	part := create(api.TaskFields{Parent: api.Set(feature)})
	// A fault may outlast the lease, and the part is then taken again.
	inRun := func(finish func(run api.RunWrite) error) {
		e.await("a run on "+part+" ends", func() bool {
			taken, err := api.TaskTake.Call(e.t.Context(), e.helper, api.TaskTakeInput{Task: part})
			return err == nil && e.expect(finish(api.RunWrite{Run: taken.Run.ID}), api.CodeLeaseLost)
		})
	}
	var question api.Ask
	inRun(func(run api.RunWrite) error {
		return e.helper.Call(e.t.Context(), api.AskCreate.Name, api.AskCreateInput{RunWrite: run, Text: "CSV or XLSX?"}, &question)
	})
	do(e, e.owner, api.AskAnswer, api.AskAnswerInput{Ask: question.ID, Answer: "CSV"})
	inRun(func(run api.RunWrite) error {
		return e.helper.Call(e.t.Context(), api.TaskSubmit.Name, api.TaskSubmitInput{RunWrite: run, Result: "done"}, nil)
	})
	var whole api.TaskDetail
	e.await(feature+" waits for its review", func() bool {
		whole = do(e, e.owner, api.TaskGet, api.TaskInput{Task: feature})
		return whole.Status == api.StatusInReview
	})
	approved := do(e, e.owner, api.TaskReview, api.TaskReviewInput{Task: feature, Revision: whole.Revision, Verdict: api.Approve})
	assert.Equal(e.t, api.StatusDone, approved.Status)
}
