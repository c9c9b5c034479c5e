package overview_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/postgres/pgtest"
	"uix.su/teamboard/server/servertest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// board has one task in each state that an overview tells apart.
type board struct {
	*servertest.Server
	t        *testing.T
	coder    servertest.Member
	question api.Ask
	mention  api.Event
}

func newBoard(t *testing.T) *board {
	t.Parallel()
	b := &board{Server: servertest.New(t), t: t}
	b.Project("WEB", api.ProjectFields{})
	b.Project("HR", api.ProjectFields{})
	b.coder = b.Agent("coder")

	done := b.Todo("WEB", "Login", api.TaskFields{}).Key
	b.review(b.submit(done, 0.25), api.Reject)
	servertest.Do(t, b.coder, api.TaskRelease, api.TaskReleaseInput{RunWrite: b.take(done)})
	b.review(b.submit(done, 0.5), api.Approve)
	b.WaitStatus(done, api.StatusDone)

	b.mention = servertest.Do(t, b.coder, api.ChatSend, api.ChatSendInput{Text: "@owner look", Project: "WEB"})
	b.submit(b.Todo("HR", "Salaries", api.TaskFields{}).Key, 1)
	b.submit(b.Todo("WEB", "Redesign", api.TaskFields{Gated: api.Set(true)}).Key, 0)
	b.question = servertest.Do(t, b.coder, api.AskCreate,
		api.AskCreateInput{RunWrite: b.take(b.Todo("WEB", "Theme", api.TaskFields{}).Key), Text: "Which **colour**?"})
	b.take(b.Todo("WEB", "Search", api.TaskFields{}).Key)
	return b
}

func (b *board) take(task string) api.RunWrite {
	return api.RunWrite{Run: servertest.Do(b.t, b.coder, api.TaskTake, api.TaskTakeInput{Task: task}).Run.ID}
}

func (b *board) submit(task string, cost float64) api.Task {
	run := b.take(task)
	servertest.Do(b.t, b.coder, api.RunAppend, api.RunAppendInput{RunWrite: run, Entries: []api.Entry{},
		Usage: &api.Usage{InputTokens: 100, OutputTokens: 10, CostUSD: &cost}})
	return servertest.Do(b.t, b.coder, api.TaskSubmit, api.TaskSubmitInput{RunWrite: run, Result: "Done"})
}

func (b *board) review(task api.Task, verdict api.Verdict) {
	servertest.Do(b.t, b.Owner, api.TaskReview, api.TaskReviewInput{Task: task.Key, Revision: task.Revision, Verdict: verdict})
}

// inbox reads one item at a time, so that paging is part of every check.
func (b *board) inbox(c api.Caller, in api.InboxListInput) (items []string) {
	for in.Limit = 1; ; {
		page := servertest.Do(b.t, c, api.InboxList, in)
		for _, item := range page.Items {
			name := string(item.Kind)
			if item.Task != nil {
				name += " " + item.Task.Title
			}
			items = append(items, name)
		}
		if in.Cursor = page.NextCursor; in.Cursor == "" {
			require.Len(b.t, items, page.Count)
			return items
		}
	}
}

func TestTheInboxHoldsWhatNeedsTheCaller(t *testing.T) {
	b := newBoard(t)
	all := api.InboxListInput{}
	require.Equal(t, []string{"question Theme", "plan Redesign", "review Salaries", "mention"}, b.inbox(b.Owner, all))
	require.Equal(t, []string{"review Salaries"}, b.inbox(b.Owner, api.InboxListInput{Project: "hr"}))
	require.Empty(t, b.inbox(b.coder, all))
	require.Empty(t, b.inbox(b.Member("viewer", api.KindHuman, api.MemberFields{Level: api.LevelViewer}), all))
	colleague := b.Member("colleague", api.KindHuman, api.MemberFields{Projects: api.Set([]string{"WEB"})})
	require.Equal(t, []string{"question Theme", "plan Redesign"}, b.inbox(colleague, all))
	servertest.Refused(t, api.CodeNotFound, colleague, api.InboxList, api.InboxListInput{Project: "HR"})

	bridge := b.Member("tg", api.KindBridge, api.MemberFields{Projects: api.Set([]string{"HR"})})
	forOwner := api.InboxListInput{OnBehalfOf: "telegram:1"}
	servertest.Refused(t, api.CodeForbidden, bridge, api.InboxList, forOwner)
	servertest.Do(t, b.Owner, api.MemberLink, api.MemberLinkInput{Member: "owner", Identity: "telegram:1"})
	require.Equal(t, []string{"review Salaries"}, b.inbox(bridge, forOwner))
	servertest.Refused(t, api.CodeForbidden, colleague, api.InboxList, forOwner)

	require.Equal(t, 1, servertest.Do(t, b.Owner, api.InboxList, all).Unread)
	marks := servertest.Do(t, b.Owner, api.InboxRead, api.InboxReadInput{Chat: 1 << 40, Mentions: b.mention.Seq})
	require.Equal(t, marks, servertest.Do(t, b.Owner, api.InboxRead, api.InboxReadInput{Mentions: 1}))
	require.Zero(t, servertest.Do(t, b.Owner, api.InboxList, all).Unread)
	servertest.Do(t, b.coder, api.ChatSend, api.ChatSendInput{Text: "later"})
	require.Equal(t, 1, servertest.Do(t, b.Owner, api.InboxList, all).Unread)

	servertest.Do(t, b.Owner, api.AskAnswer, api.AskAnswerInput{Ask: b.question.ID, Answer: "Blue"})
	b.Member("second", api.KindHuman, api.MemberFields{})
	servertest.Do(t, b.Owner, api.ProjectUpdate, api.ProjectUpdateInput{Project: "HR",
		ProjectFields: api.ProjectFields{Policy: api.Set(api.PolicyPatch{HumanApprovals: api.Set(2)})}})
	b.review(b.Task("HR-1").Task, api.Approve)
	require.Equal(t, api.StatusInReview, b.Task("HR-1").Status)
	require.Equal(t, []string{"plan Redesign"}, b.inbox(b.Owner, all))
}

func TestTheDigestSpeaksBothLanguages(t *testing.T) {
	b := newBoard(t)
	digest := servertest.Do(t, b.Owner, api.BoardDigest, api.BoardDigestInput{})
	require.Equal(t, "1 task finished: “Login”. 1 task is in progress: “Search”, with coder. 1 task is stuck: “Theme” waits for an answer. "+
		"4 things need you: coder asks “Which colour?”; the plan for “Redesign”; a review of “Salaries”; and 1 more.", digest.Text)
	require.Equal(t, b.question.ID, digest.NeedsYou.Items[0].Ask)
	require.Equal(t, "Ничего не завершено, и в работе ничего нет. Вас ждёт 1 дело: ревью «Salaries».",
		servertest.Do(t, b.Owner, api.BoardDigest, api.BoardDigestInput{Project: "HR", Lang: "ru"}).Text)
	require.Zero(t, servertest.Do(t, b.Owner, api.BoardDigest, api.BoardDigestInput{Since: time.Now().Add(time.Hour)}).Finished.Count)
}

func TestInsightsAddUpByDayAndByMember(t *testing.T) {
	b := newBoard(t)
	insights := servertest.Do(t, b.Owner, api.BoardInsights, api.BoardInsightsInput{Days: 7})
	require.Positive(t, insights.Total.CycleSeconds)
	want := api.Figures{Done: 1, CycleSeconds: insights.Total.CycleSeconds, Submitted: 4, Rejected: 1, Runs: 7, InputTokens: 400, OutputTokens: 40, CostUSD: 1.75}
	require.Equal(t, want, insights.Total)
	require.Equal(t, []api.MemberFigures{{Member: "coder", Figures: want}}, insights.Members)
	require.Len(t, insights.Days, 7)
	require.Equal(t, want.Runs, insights.Days[5].Runs+insights.Days[6].Runs, "today, or across midnight")
	require.Zero(t, insights.Days[0].Figures)

	outsider := b.Member("outsider", api.KindHuman, api.MemberFields{Projects: api.Set([]string{"HR"})})
	require.Equal(t, api.Figures{Submitted: 1, Runs: 1, InputTokens: 100, OutputTokens: 10, CostUSD: 1},
		servertest.Do(t, outsider, api.BoardInsights, api.BoardInsightsInput{}).Total)
}
