package answer_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server"
	tb "uix.su/teamboard/server/internal/testboard"
	"uix.su/teamboard/server/internal/testclock"
	st "uix.su/teamboard/server/servertest"
)

type team struct {
	*st.Server
	t                *testing.T
	coder, architect st.Member
	key              string
}

func newTeam(t *testing.T, options ...func(*server.Config)) team {
	s := tb.New(t, options...)
	return team{s, t, s.Agent("coder"), tb.Manager(s), s.Todo("WEB", "Export", api.TaskFields{}).Key}
}

func (tm team) ask() api.Ask {
	return st.Do(tm.t, tm.coder, api.AskCreate, api.AskCreateInput{
		RunWrite: tb.In(tm.Take(tm.coder, tm.key)), Text: "Which separator, @owner?", Options: []string{"comma"}, To: "Architect"})
}

func (tm team) reply() api.Messages {
	return st.Do(tm.t, tm.architect, api.ChatTake, api.ChatTakeInput{})
}

func (tm team) inbox() int { return st.Do(tm.t, tm.Owner, api.InboxList, api.InboxListInput{}).Count }

func (tm team) requirePassedOn(a api.Ask) {
	tm.WaitEvent(func(e api.Event) bool {
		return e.Type == api.EventAskUpdated && e.Data.Ask.ID == a.ID && e.Data.Ask.To == ""
	})
	require.Equal(tm.t, 1, tm.inbox())
	require.Equal(tm.t, []api.Wait{{Code: api.WaitAsk, Subject: a.ID, Text: "Waits for a person's answer: " + a.Text,
		Wording: api.NewWording("wait.person", nil)}}, tm.Task(tm.key).WaitingFor)
	require.Nil(tm.t, tm.reply().Run)
	st.Refused(tm.t, api.CodeForbidden, tm.architect, api.AskAnswer, api.AskAnswerInput{Ask: a.ID, Answer: "comma"})
}

func TestAnAgentAnswersAndNoPersonIsCalled(t *testing.T) {
	tm := newTeam(t)
	a := tm.ask()
	require.Equal(t, "architect", a.To)
	require.Equal(t, "architect", tm.Task(tm.key).WaitingFor[0].To)
	other := tm.Member("other", api.KindAgent, api.MemberFields{Level: api.LevelManager})
	st.Refused(t, api.CodeForbidden, other, api.AskAnswer, api.AskAnswerInput{Ask: a.ID, Answer: "tab"})
	require.Nil(t, st.Do(t, other, api.ChatTake, api.ChatTakeInput{}).Run)

	taken := tm.reply()
	require.Equal(t, []any{tm.key, a.ID, a.Text + "\n\n- comma"}, []any{taken.Run.Task, taken.Messages[0].Data.Ask.ID, taken.Messages[0].Data.Text})
	require.Nil(t, tm.reply().Run)
	require.Zero(t, tm.inbox())
	st.Do(t, tm.architect, api.AskAnswer, api.AskAnswerInput{Write: api.Write{Run: taken.Run.ID}, Ask: a.ID, Answer: "comma"})
	st.Do(t, tm.architect, api.RunEnd, api.RunEndInput{RunWrite: tb.In(*taken.Run), EndReason: api.EndCompleted})
	require.Zero(t, tm.inbox())
	require.Empty(t, tm.Events(api.EventAskUpdated))
	require.Equal(t, tm.key, tb.Next(t, tm.coder))
}

func TestAQuestionPassesToPeopleWhenItsReplyEndsWithNoAnswer(t *testing.T) {
	end := func(how api.EndReason) func(team, api.Messages) {
		return func(tm team, taken api.Messages) {
			st.Do(tm.t, tm.architect, api.RunEnd, api.RunEndInput{RunWrite: tb.In(*taken.Run), EndReason: how})
		}
	}
	for name, finish := range map[string]func(team, api.Messages){
		"it fails": end(api.EndFailed),
		"it only talks, as the first release's runner does": func(tm team, taken api.Messages) {
			said := st.Do(tm.t, tm.architect, api.ChatSend, api.ChatSendInput{Write: api.Write{Run: taken.Run.ID}, ReplyTo: taken.Messages[0].Seq, Text: "A comma."})
			require.Equal(tm.t, tm.key, said.Task)
			require.Empty(tm.t, said.Data.Wakes)
			end(api.EndCompleted)(tm, taken)
		},
		"it is stopped": func(tm team, taken api.Messages) {
			st.Do(tm.t, tm.Owner, api.RunStop, api.RunStopInput{RunWrite: tb.In(*taken.Run)})
		},
	} {
		t.Run(name, func(t *testing.T) {
			tm := newTeam(t)
			a := tm.ask()
			finish(tm, tm.reply())
			tm.requirePassedOn(a)
		})
	}
}

func TestAQuestionWaitsTenMinutesForItsReplyToStart(t *testing.T) {
	var clock testclock.Clock
	tm := newTeam(t, clock.Use)
	a := tm.ask()
	clock.Advance(8 * time.Minute)
	st.Do(t, tm.architect, api.RunEnd, api.RunEndInput{RunWrite: tb.In(*tm.reply().Run), EndReason: api.EndReleased, Cause: api.CauseShutdown})
	again := tm.reply()
	clock.Advance(3 * time.Minute)
	require.Zero(t, tm.inbox(), "a reply that has started may take longer")
	st.Do(t, tm.architect, api.AskAnswer, api.AskAnswerInput{Write: api.Write{Run: again.Run.ID}, Ask: a.ID, Answer: "comma"})

	a = tm.ask()
	clock.Advance(10 * time.Minute)
	tm.requirePassedOn(a)
}

func TestAQuestionOutlivesARunnerThatDies(t *testing.T) {
	var clock testclock.Clock
	tm := newTeam(t, clock.Use)
	a := tm.ask()
	for _, lease := range []time.Duration{time.Minute, 10 * time.Minute} {
		taken := st.Do(t, tm.architect, api.ChatTake, api.ChatTakeInput{LeaseSeconds: int(lease.Seconds())})
		require.NotNil(t, taken.Run)
		require.Zero(t, tm.inbox())
		clock.Advance(lease + time.Second)
		tm.WaitEvent(func(e api.Event) bool { return e.Type == api.EventRunEnded && e.Data.Run.ID == taken.Run.ID })
	}
	tm.requirePassedOn(a)
}

func TestAQuestionThatNeedsNoAnswerStartsNoRun(t *testing.T) {
	tm := newTeam(t)
	st.Do(t, tm.Owner, api.AskAnswer, api.AskAnswerInput{Ask: tm.ask().ID, Answer: "tab"})
	require.Nil(t, tm.reply().Run)
	tm.ask()
	tb.Move(t, tm.Server, tm.key, api.StatusCancelled)
	require.Nil(t, tm.reply().Run)
}

func TestAgentsCannotAskAndAnswerWithoutBound(t *testing.T) {
	tm := newTeam(t)
	tb.Change(t, tm.Server, api.ProjectFields{MaxWakes: api.Set(2)})
	for range 2 {
		st.Do(t, tm.architect, api.AskAnswer, api.AskAnswerInput{Ask: tm.ask().ID, Answer: "comma"})
	}
	last := tm.ask()
	require.Empty(t, last.To)
	require.Equal(t, 1, tm.inbox())
	st.Refused(t, api.CodeForbidden, tm.architect, api.AskAnswer, api.AskAnswerInput{Ask: last.ID, Answer: "comma"})
}

func TestAPersonsDecisionGoesToNoAgent(t *testing.T) {
	tm := newTeam(t)
	tm.Agent("worker")
	tm.Project("APP", api.ProjectFields{})
	tm.Member("stranger", api.KindAgent, api.MemberFields{Level: api.LevelManager, Projects: api.Set([]string{"APP"})})
	in := tb.In(tm.Take(tm.coder, tm.key))
	for _, bad := range []api.AskCreateInput{
		{To: "architect", Kind: api.AskPermission}, {To: "architect", ForPerson: true}, {To: "owner"}, {To: "worker"}, {To: "coder"}, {To: "stranger"},
	} {
		bad.RunWrite, bad.Text = in, "May I?"
		require.Equal(t, "to", st.Refused(t, api.CodeInvalid, tm.coder, api.AskCreate, bad).Field)
	}
	a := st.Do(t, tm.coder, api.AskCreate, api.AskCreateInput{RunWrite: in, Text: "May I?", ForPerson: true})
	st.Refused(t, api.CodeForbidden, tm.architect, api.AskAnswer, api.AskAnswerInput{Ask: a.ID, Answer: "Yes."})
}
