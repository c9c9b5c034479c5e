package overview_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/git/gittest"
	tb "uix.su/teamboard/server/internal/testboard"
	"uix.su/teamboard/server/internal/testclock"
	st "uix.su/teamboard/server/servertest"
)

func (s scene) report(lang string) api.Report {
	return st.Do(s.t, s.Owner, api.BoardReport, api.BoardReportInput{Lang: lang})
}

func texts(g api.ReportGroup) (lines []string) {
	for _, item := range g.Items {
		lines = append(lines, strings.TrimSpace(item.Task+" "+item.Text))
	}
	return lines
}

func TestTheReportSpeaksBothLanguages(t *testing.T) {
	b := newBoard(t)
	b.Agent("tester", "qa")
	b.Todo("WEB", "Smoke test", api.TaskFields{Capabilities: api.Set([]string{"qa"})})
	b.Todo("WEB", "Footer", api.TaskFields{})
	b.WaitEvent(func(e api.Event) bool { return e.Type == api.EventAgentConnected })

	require.Equal(t, `4 things need you:
- WEB-3 coder asks “Which colour?”
- WEB-2 the plan for “Redesign”
- HR-1 a review of “Salaries”
- coder wrote “@owner look”

1 task finished with nothing to merge:
- WEB-1 Login

1 task had failures:
- WEB-1 “Login” — owner sent it back (done since)

2 tasks are stuck:
- WEB-3 “Theme” waits for an answer
- WEB-5 “Smoke test” — tester is offline

1 task is in progress:
- WEB-4 “Search”, with coder

1 task waits its turn:
- WEB-6 “Footer” — coder is busy with other work

It cost $1.75.

By agent:
- coder: $1.75`, st.Do(t, b.Owner, api.BoardReport, api.BoardReportInput{}).Text)

	require.Equal(t, `Вас ждут 3 дела:
- WEB-3 coder спрашивает «Which colour?»
- WEB-2 план для «Redesign»
- coder пишет «@owner look»

Завершена 1 задача, не требующая слияния:
- WEB-1 Login

Неудачи в 1 задаче:
- WEB-1 «Login» — возвращена на доработку после ревью от owner (уже готова)

Застряли 2 задачи:
- WEB-3 «Theme» ждёт ответа
- WEB-5 «Smoke test» — tester не в сети

В работе 1 задача:
- WEB-4 «Search» у coder

В очереди 1 задача:
- WEB-6 «Footer» — агент coder занят другой работой

Потрачено 0,75 $.

По агентам:
- coder: 0,75 $`, strings.ReplaceAll(st.Do(t, b.Owner, api.BoardReport, api.BoardReportInput{Project: "web", Lang: "ru"}).Text, "\u00a0", " "))
}

func TestTheReportShowsOnlyWhatItsReaderSees(t *testing.T) {
	b := newBoard(t)
	b.Todo("WEB", "Footer", api.TaskFields{})
	b.Todo("WEB", "Header", api.TaskFields{Assignee: api.Set(b.Agent("gone").Name)})
	onlyHR := api.MemberFields{Projects: api.Set([]string{"HR"})}
	colleague, bridge := b.Member("colleague", api.KindHuman, onlyHR), b.Member("tg", api.KindBridge, onlyHR)
	st.Do(t, b.coder, api.ChatSend, api.ChatSendInput{Text: "@tg hello"})

	for _, reader := range []api.Caller{colleague, bridge} {
		report := st.Do(t, reader, api.BoardReport, api.BoardReportInput{})
		require.Equal(t, []string{"HR-1 a review of “Salaries”"}, texts(report.NeedsYou))
		require.InDelta(t, 1, report.CostUSD, 0)
		whole, err := json.Marshal(report)
		require.NoError(t, err)
		require.NotContains(t, string(whole), "WEB")
		require.Zero(t, report.Finished.Count+report.Failed.Count+report.Stuck.Count+report.InProgress.Count+report.Queued.Count)
	}
	st.Refused(t, api.CodeForbidden, bridge, api.BoardReport, api.BoardReportInput{OnBehalfOf: "telegram:1"})
}

func TestTheReportCoversItsPeriod(t *testing.T) {
	var clock testclock.Clock
	s := scene{Server: tb.New(t, clock.Use), t: t}
	tb.Change(t, s.Server, st.Approvals(1, 0))
	person := s.Member("person", api.KindHuman, api.MemberFields{}) // whose runs have no lease to outlive
	start := func(cost float64) api.Run {
		run := s.Take(person, s.todo(api.TaskFields{}))
		st.Do(t, person, api.RunAppend, api.RunAppendInput{RunWrite: tb.In(run), Entries: []api.Entry{}, Usage: &api.Usage{CostUSD: &cost}})
		return run
	}
	s.Judge(s.Submit(person, start(1)).Key, api.Approve)
	s.Judge(s.Submit(person, start(2)).Key, api.Reject)
	endsLater := start(4)
	start(8)
	clock.Advance(25 * time.Hour)
	s.Submit(person, endsLater)
	sum := func(since time.Time) string {
		r := st.Do(t, s.Owner, api.BoardReport, api.BoardReportInput{Since: since})
		return fmt.Sprintf("%.0f hours: %d finished, %d failed, $%v", r.Until.Sub(r.Since).Hours(), r.Finished.Count, r.Failed.Count, r.CostUSD)
	}

	require.Equal(t, "24 hours: 0 finished, 0 failed, $12", sum(time.Time{}))
	require.Equal(t, "744 hours: 1 finished, 1 failed, $15", sum(time.Unix(1, 0)))
	require.Equal(t, "-24 hours: 0 finished, 0 failed, $0", sum(clock.Now().Add(24*time.Hour)))
}

func TestTheReportSaysWhyWorkFailed(t *testing.T) {
	end := func(s scene, run api.Run, how api.EndReason, reason string, cause api.Cause) {
		st.Do(s.t, s.coder, api.RunEnd, api.RunEndInput{RunWrite: tb.In(run), EndReason: how, Reason: reason, Cause: cause})
	}
	work := func(s scene) api.Run { return s.Take(s.coder, s.todo(api.TaskFields{})) }
	for name, c := range map[string]struct {
		fail   func(scene)
		en, ru []string
	}{
		"a run, twice": {
			func(s scene) {
				run := work(s)
				end(s, run, api.EndReleased, "no key", "")
				end(s, s.Take(s.coder, run.Task), api.EndFailed, "exit 1\n\nBy agent:", "")
			},
			[]string{"WEB-1 “T” — a run of coder failed: exit 1 By agent: (2 failures in all)"},
			[]string{"WEB-1 «T» — сбой у агента coder: exit 1 By agent: (всего 2 неудачи)"},
		},
		"a check": {
			func(s scene) {
				runner := tb.Runner(s.Server, "ci", "test")
				run := s.Take(runner, s.submitted(api.PolicyPatch{Checks: api.Set([]string{"test"})}), api.RunCheck)
				st.Do(s.t, runner, api.CheckReport, api.CheckReportInput{RunWrite: tb.In(run), State: api.CheckFail, Output: "ok  a\n--- FAIL: TestB\nbye"})
			},
			[]string{"WEB-1 “T” — the check test failed: --- FAIL: TestB"}, []string{"WEB-1 «T» — не прошла проверка test: --- FAIL: TestB"},
		},
		"a conflict": {
			func(s scene) {
				r := s.repository()
				first, second := work(s), work(s)
				r.submit(first, "same.txt")
				r.submit(second, "same.txt")
				s.Judge(first.Task, api.Approve)
				s.WaitStatus(second.Task, api.StatusRejected)
			},
			[]string{"WEB-2 “T” — it had a merge conflict: same.txt"}, []string{"WEB-2 «T» — конфликт слияния: same.txt"},
		},
		"a reply": {
			func(s scene) {
				st.Do(s.t, s.Owner, api.ChatSend, api.ChatSendInput{Text: "@coder hello"})
				end(s, *st.Do(s.t, s.coder, api.ChatTake, api.ChatTakeInput{}).Run, api.EndFailed, "no model", "")
			},
			[]string{"coder could not reply in the chat: no model"}, []string{"агент coder не смог ответить в чате: no model"},
		},
		"a shutdown is none": {fail: func(s scene) { end(s, work(s), api.EndFailed, "stopping", api.CauseShutdown) }},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			c.fail(s)
			require.Equal(t, c.en, texts(s.report("").Failed))
			require.Equal(t, c.ru, texts(s.report(api.LangRussian).Failed))
		})
	}
}

func TestTheReportTellsAStoppedAgentFromAnOfflineOne(t *testing.T) {
	s := newScene(t)
	st.Do(t, s.idle("tester", api.TaskTakeInput{}), api.MemberUpdate, api.MemberUpdateInput{Member: "tester",
		RunnerProblems: api.Set([]api.RunnerProblem{{Code: api.ProblemStart, Agent: "tester", Text: "it cannot be made to ask"}})})
	s.Todo("WEB", "T", api.TaskFields{Assignee: api.Set("tester")})
	require.Equal(t, []string{"WEB-1 “T” — tester is stopped"}, texts(s.report("").Stuck))
	require.Equal(t, []string{"WEB-1 «T» — агент tester остановлен"}, texts(s.report(api.LangRussian).Stuck))
}

func TestTheReportNamesAReviewThatNobodyIsThereFor(t *testing.T) {
	s := newScene(t)
	st.Do(t, s.Owner, api.MemberUpdate, api.MemberUpdateInput{Member: s.Agent("ci").Name,
		MemberFields: api.MemberFields{Runner: api.Set(true), Commands: api.Set([]string{"test"})}})
	s.submitted(api.PolicyPatch{Checks: api.Set([]string{"test"})})
	require.Equal(t, []string{"WEB-1 “T” waits for a reviewer or a runner that is offline"}, texts(s.report("").Stuck))
	require.Zero(t, s.digest("").Stuck.Count)
}

func TestTheReportStopsCounting(t *testing.T) {
	s := newScene(t)
	_, err := s.Owner.Import(t.Context(), "WEB", strings.NewReader("title,status\n"+strings.Repeat("T,todo\n", api.MaxCount+1)), false, "")
	require.NoError(t, err)
	report := s.report(api.LangRussian)
	require.Equal(t, api.MaxCount, report.Stuck.Count)
	require.Contains(t, report.Text, "Застряло 1000+ задач:\n- WEB-1 «T» — coder не в сети\n")
	require.Contains(t, report.Text, "- WEB-10 «T» — coder не в сети\n- и ещё 990+")
}

// repository is the project's remote, with a clone in which the coder works.
type repository struct {
	scene
	remote string
}

func (s scene) repository() repository {
	work, _ := gittest.Seeded(s.t)
	r := repository{s, s.t.TempDir()}
	work.Git("clone", "--bare", ".", r.remote)
	tb.Change(s.t, s.Server, api.ProjectFields{Repo: api.Set(api.RepoPatch{URL: r.remote}), Policy: api.Set(api.PolicyPatch{HumanApprovals: api.Set(1)})})
	return r
}

func (r repository) submit(run api.Run, file string) {
	work := gittest.Work(r.t, r.remote)
	work.Start(run.Git.Start)
	head := work.Commit(map[string]string{file: run.Task})
	work.Push(run.Git.Branch)
	st.Do(r.t, r.coder, api.TaskSubmit, api.TaskSubmitInput{RunWrite: tb.In(run), Result: "done", Branch: run.Git.Branch, Head: head})
}

func TestAFeatureStandsForItsParts(t *testing.T) {
	s := newScene(t)
	r := s.repository()
	work := func(key string, cost float64) {
		run := s.Take(s.coder, key)
		st.Do(t, s.coder, api.RunAppend, api.RunAppendInput{RunWrite: tb.In(run), Entries: []api.Entry{}, Usage: &api.Usage{CostUSD: &cost}})
		r.submit(run, key+".txt")
	}
	land := func(key string) {
		s.WaitTask(key, func(task api.TaskDetail) bool {
			return len(task.WaitingFor) == 1 && task.WaitingFor[0].Code == api.WaitHumanReview
		})
		s.Judge(key, api.Approve)
		s.WaitStatus(key, api.StatusDone)
	}
	alone := s.Todo("WEB", "Typo", api.TaskFields{}).Key
	work(alone, 0.5)
	land(alone)
	feature := s.Todo("WEB", "Export", api.TaskFields{Feature: api.Set(true)}).Key
	inner := s.Todo("WEB", "Writers", api.TaskFields{Feature: api.Set(true), Parent: api.Set(feature)}).Key
	parts := []string{s.todo(tb.Under(feature)), s.todo(tb.Under(inner))}
	for _, part := range parts {
		work(part, 1)
		s.WaitStatus(part, api.StatusDone)
	}
	require.Equal(t, []string{"WEB-1 Typo"}, texts(s.report("").Merged))

	land(feature)
	require.Equal(t, `Nothing needs you.

2 changes merged:
- WEB-2 Export
- WEB-1 Typo

It cost $2.50.

By feature:
- WEB-2 Export: $2.00
- Other work: $0.50

By agent:
- coder: $2.50`, s.report("").Text)
	require.Contains(t, s.report(api.LangRussian).Text, "Влиты 2 изменения:\n")
}
