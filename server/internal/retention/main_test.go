package retention_test

import (
	"testing"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/postgres/pgtest"
	tb "uix.su/teamboard/server/internal/testboard"
	"uix.su/teamboard/server/internal/testclock"
	st "uix.su/teamboard/server/servertest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const day = 24 * time.Hour

// board has a coder and a reviewer, whose work needs the reviewer's and the owner's approval.
type board struct {
	*st.Server
	t               *testing.T
	clock           *testclock.Clock
	db              tb.Observer
	coder, reviewer st.Member
}

func newBoard(t *testing.T) board {
	t.Parallel()
	b := board{t: t, clock: new(testclock.Clock)}
	b.Server = st.New(t, b.clock.Use)
	b.Project("WEB", st.Approvals(1, 1))
	b.db, b.coder, b.reviewer = tb.Observe(t, b.Config.DatabaseURL), b.Agent("coder"), b.Agent("reviewer", "review")
	return b
}

func (b board) spend(agent st.Member, run api.Run, cost float64) {
	st.Do(b.t, agent, api.RunAppend, api.RunAppendInput{RunWrite: tb.In(run), Entries: []api.Entry{{Kind: api.EntryText, Text: "Working"}},
		Usage: &api.Usage{InputTokens: 100, CostUSD: &cost}, Agent: &api.RunAgent{Program: "opencode", Model: "m1", RunnerVersion: "1"}})
}

// life takes a new task through a rejection to its end. That costs 2.5.
func (b board) life(title string) string {
	key := b.Todo("WEB", title, api.TaskFields{}).Key
	st.Do(b.t, b.Owner, api.ChatSend, api.ChatSendInput{Task: key, Text: "A word on " + title})
	for _, verdict := range []api.Verdict{api.Reject, api.Approve} {
		work := b.Take(b.coder, key)
		b.spend(b.coder, work, 1)
		revision := b.Submit(b.coder, work).Revision
		review := b.Take(b.reviewer, key, api.RunReview)
		b.spend(b.reviewer, review, 0.25)
		st.Do(b.t, b.reviewer, api.TaskReview, api.TaskReviewInput{Write: api.Write{Run: review.ID}, Task: key, Revision: revision, Verdict: verdict, Comment: "Seen"})
	}
	b.Judge(key, api.Approve)
	return key
}

func (b board) head() int64 {
	return st.Do(b.t, b.Owner, api.EventList, api.EventListInput{Page: api.Page{Limit: 1}}).Head
}

// keep sets the retention, once the search index has read the log, and waits until compaction has passed a seq.
func (b board) keep(days int, past int64) {
	b.t.Helper()
	st.Do(b.t, b.Owner, api.ChatSend, api.ChatSendInput{Text: "The newest event is never looked at"})
	st.Do(b.t, b.Owner, api.BoardSearch, api.BoardSearchInput{Q: "absent"})
	b.db.Until("seq >= $1 from search_position", past)
	st.Do(b.t, b.Owner, api.RetentionUpdate, api.RetentionUpdateInput{Days: days})
	b.db.Until("scanned >= $1 from compaction", past)
}

// log reads the events that are left up to a seq.
func (b board) log(upTo int64) []api.Event {
	return st.Do(b.t, b.Owner, api.EventList, api.EventListInput{After: new(int64), Before: upTo + 1, Gaps: true, Page: api.Page{Limit: api.MaxLimit}}).Items
}
