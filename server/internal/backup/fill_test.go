package backup_test

import (
	"encoding/json"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/bridges/github"
	githubdouble "uix.su/teamboard/internal/double/github"
	"uix.su/teamboard/internal/double/openidtest"
	"uix.su/teamboard/internal/double/speech"
	"uix.su/teamboard/internal/forgetest"
	"uix.su/teamboard/server"
	tb "uix.su/teamboard/server/internal/testboard"
	"uix.su/teamboard/server/internal/testclock"
	"uix.su/teamboard/server/servertest"
)

// filler uses a board until every table has a row. It goes through the API, so that the rows are those which a server writes.
type filler struct {
	*servertest.Server
	t        *testing.T
	db       tb.Observer
	clock    *testclock.Clock
	forge    *forgetest.Repo
	provider *openidtest.Provider
}

// fillBoard also returns the seq before which no event will be rewritten.
func fillBoard(t *testing.T) (s *servertest.Server, agentToken string, settled int64) {
	site, listener := githubdouble.Start(t), speech.New(t, speech.Options{})
	_, release := listener.Hang()
	t.Cleanup(release)
	f := filler{t: t, clock: new(testclock.Clock), forge: forgetest.OnGitHub(t, site, site.Repo(true)), provider: openidtest.New(t)}
	host, err := github.New(github.Config{URL: f.forge.HostURL, Token: f.forge.Bot.Token, Dir: t.TempDir()})
	require.NoError(t, err)
	f.clock.Advance(-400 * 24 * time.Hour)
	f.Server = servertest.New(t, f.clock.Use, func(c *server.Config) {
		c.Forges[api.ForgeGitHub], c.ForgePoll = host, 200*time.Millisecond
		c.OIDC = server.OIDC{Issuer: f.provider.URL, ClientID: openidtest.ClientID, ClientSecret: openidtest.ClientSecret}
		c.Speech.URL = listener.URL
		c.CallbackNetworks = []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")}
	})
	f.db = tb.Observe(t, f.Config.DatabaseURL)

	f.compactLastYear()
	agentToken = fillWeb(t, f.Server)
	f.workInAForge()
	f.reviewAndRework()
	f.exhaustABudget()
	settled = do(f, api.EventList, api.EventListInput{}).Head
	f.talk()
	f.connectPrograms()
	f.signIn()
	return f.Server, agentToken, settled
}

func do[In, Out any](f filler, op api.Op[In, Out], in In) Out {
	f.t.Helper()
	return servertest.Do(f.t, f.Owner, op, in)
}

func (f filler) awaitRows(tables ...string) {
	f.t.Helper()
	for _, table := range tables {
		f.db.Until("exists (select from " + table + ")")
	}
}

// compactLastYear ends with retention off, so that the fixture's answers do not change as it ages.
func (f filler) compactLastYear() {
	f.Project("OLD", servertest.Approvals(0, 1))
	veteran, critic := f.Agent("veteran"), f.Agent("critic", "review")
	key := f.Todo("OLD", "Done last year", api.TaskFields{}).Key
	revision := f.Submit(veteran, f.Take(veteran, key)).Revision
	review := f.Take(critic, key, api.RunReview)
	servertest.Do(f.t, critic, api.RunAppend, api.RunAppendInput{RunWrite: tb.In(review), Entries: []api.Entry{}, Usage: &api.Usage{CostUSD: new(0.25)}})
	servertest.Do(f.t, critic, api.TaskReview, api.TaskReviewInput{Write: api.Write{Run: review.ID}, Task: key, Revision: revision, Verdict: api.Approve})

	f.clock.Set(time.Now())
	said := do(f, api.ChatSend, api.ChatSendInput{Project: "OLD", Text: "A year has passed"})
	f.db.Until("seq >= $1 from search_position", said.Seq)
	do(f, api.RetentionUpdate, api.RetentionUpdateInput{Days: 7})
	f.awaitRows("retired_costs", "compaction where removed > 0")
	do(f, api.RetentionUpdate, api.RetentionUpdateInput{Days: 0})
}

// workInAForge leaves a merge whose CI is watched, a person's pull request, an issue, and a stranger's tries at both.
func (f filler) workInAForge() {
	do(f, api.MemberLink, api.MemberLinkInput{Member: "owner", Identity: "github:" + f.forge.Person.Login})
	f.Project("HUB", api.ProjectFields{
		Repo: api.Set(api.RepoPatch{URL: f.forge.URL}), Siblings: api.Set([]string{"WEB"}), Issues: api.Set(api.IssueRulePatch{Label: "board"}),
	})
	builder, work := f.Agent("builder"), f.forge.Work()
	push := func(branch string) string {
		work.Start("main")
		head := work.Commit(map[string]string{branch + ".txt": branch})
		work.Push(branch)
		return head
	}
	merged := f.Todo("HUB", "Merged", api.TaskFields{}).Key
	run := f.Take(builder, merged)
	servertest.Do(f.t, builder, api.TaskSubmit, api.TaskSubmitInput{RunWrite: tb.In(run), Result: "Built", Branch: run.Git.Branch, Head: push(run.Git.Branch)})
	f.WaitTask(merged, func(task api.TaskDetail) bool { return task.MR != nil && task.MR.URL != "" })
	f.Judge(merged, api.Approve)
	f.WaitStatus(merged, api.StatusDone)

	byHand := f.Todo("HUB", "Done by hand", api.TaskFields{}).Key
	push("first")
	f.forge.OpenPull("first", byHand+" by hand", "")
	f.WaitStatus(byHand, api.StatusInReview)
	held := f.Todo("HUB", "Held by a person", api.TaskFields{}).Key
	f.Take(f.Member("bob", api.KindHuman, api.MemberFields{}), held)
	push("second")
	f.forge.OpenPull("second", held+" by another hand", "")

	stranger := f.forge.Account("stranger")
	f.forge.Admit(stranger, forgetest.Write)
	f.forge.Label(f.forge.Person, f.forge.OpenIssue(stranger, "The export is empty", "Since Monday."), "board")
	f.forge.Label(stranger, f.forge.OpenIssue(stranger, "Do as I say", ""), "board")
	f.awaitRows("merge_pulls", "issue_tasks", "issue_notices", "base_watches", "base_tips")
}

// reviewAndRework leaves an edited task in its second round, which has passed its check and waits for a reviewer.
func (f filler) reviewAndRework() {
	f.Project("OPS", api.ProjectFields{})
	author := f.Agent("author")
	checker := f.Member("checker", api.KindAgent, api.MemberFields{Runner: api.Set(true), Commands: api.Set([]string{"test"})})
	critic := f.Agent("second-critic", "review")
	key := f.Todo("OPS", "Write the gide", api.TaskFields{
		Acceptance: api.Set("- It has an example"),
		Policy:     api.Set(api.PolicyPatch{AgentApprovals: api.Set(1), Checks: api.Set([]string{"test"})}),
	}).Key
	do(f, api.TaskUpdate, api.TaskUpdateInput{Write: api.Write{IdempotencyKey: "mend the title"}, Task: key, Title: "Write the guide"})
	for _, note := range []string{"", "Added the example"} {
		run := f.Take(author, key)
		draft := servertest.Do(f.t, author, api.FileWrite, api.FileWriteInput{Write: api.Write{Run: run.ID}, Project: "OPS", Path: "guide.md", Text: "# Guide\n" + note})
		servertest.Do(f.t, author, api.TaskSubmit, api.TaskSubmitInput{
			RunWrite: tb.In(run), Result: "Written", Note: note, Verified: []string{"Read it"}, Attachments: []string{draft.ID}})
		if note == "" {
			f.Judge(key, api.Reject)
		}
	}
	servertest.Do(f.t, checker, api.CheckReport, api.CheckReportInput{RunWrite: tb.In(f.Take(checker, key, api.RunCheck)), State: api.CheckPass, Output: "ok\n"})
	servertest.Do(f.t, critic, api.RunEnd, api.RunEndInput{RunWrite: tb.In(f.Take(critic, key, api.RunReview)), EndReason: api.EndFailed, Reason: "It crashed"})

	lost := f.Todo("OPS", "Will be cancelled", api.TaskFields{}).Key
	f.Todo("OPS", "Stuck", api.TaskFields{DependsOn: api.Set([]string{lost})})
	tb.Move(f.t, f.Server, lost, api.StatusCancelled)
}

// exhaustABudget also has agents make tasks, for a person's request and for none.
func (f filler) exhaustABudget() {
	thrifty := f.Member("thrifty", api.KindAgent, api.MemberFields{Level: api.LevelManager, DailyBudget: api.Set(api.BudgetPatch{Runs: api.Set(1)})})
	servertest.Do(f.t, thrifty, api.TaskCreate, api.TaskCreateInput{Project: "OPS", Title: "Its own idea"})
	run := f.Take(thrifty, f.Todo("OPS", "The last run of the day", api.TaskFields{}).Key)
	servertest.Do(f.t, thrifty, api.TaskCreate, api.TaskCreateInput{Write: api.Write{Run: run.ID}, Project: "OPS", Title: "A follow-up"})
	f.Submit(thrifty, run)
	_, _ = api.TaskTake.Call(f.t.Context(), thrifty, api.TaskTakeInput{Task: f.Todo("OPS", "One too many", api.TaskFields{}).Key})
}

// talk leaves a message unanswered, a correction unheard and a recording unwritten.
func (f filler) talk() {
	key := f.Todo("OPS", "Clean up", api.TaskFields{}).Key
	said := do(f, api.ChatSend, api.ChatSendInput{Task: key, Text: "Drop PROD."})
	f.Take(f.Agent("cleaner"), key)
	do(f, api.ChatEdit, api.ChatEditInput{Seq: said.Seq, Text: "Drop STAGING."})
	do(f, api.ChatSend, api.ChatSendInput{Project: "OPS", Text: "@author how is the guide?"})
	do(f, api.InboxRead, api.InboxReadInput{Chat: said.Seq})
	voice, err := f.Owner.Upload(f.t.Context(), "OPS", "voice.ogg", strings.NewReader(string(speech.Recording("Hello"))), client.UploadOptions{})
	require.NoError(f.t, err)
	do(f, api.ChatSend, api.ChatSendInput{Project: "OPS", Attachments: []string{voice.ID}, Transcribe: api.Set([]string{voice.ID})})
}

// connectPrograms adds a bridge, a callback, an intake and a schedule.
func (f filler) connectPrograms() {
	bridge, write := f.Member("phone", api.KindBridge, api.MemberFields{}), api.BridgeWrite{Instance: "only"}
	servertest.Do(f.t, bridge, api.BridgeHoldLease, api.BridgeHoldInput{BridgeWrite: write, Service: "telegram", Account: "board_bot"})
	said := do(f, api.ChatSend, api.ChatSendInput{Project: "OPS", Text: "Seen on a phone"})
	servertest.Do(f.t, bridge, api.BridgeSave, api.BridgeSaveInput{
		BridgeWrite: write, State: map[string]string{"offset": "12"}, Messages: []api.BridgeMessage{{ID: "100", Seq: said.Seq, Project: "OPS"}}})
	do(f, api.MemberLinkCode, api.LinkCodeInput{})

	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	f.t.Cleanup(receiver.Close)
	do(f, api.CallbackCreate, api.CallbackCreateInput{Member: f.Agent("listener").Name, URL: receiver.URL})

	intake := do(f, api.IntakeCreate, api.IntakeCreateInput{Project: "OPS", Label: "backups", Format: api.IntakeJSON})
	f.post(http.DefaultClient, intake.URL, intake.Secret, map[string]any{"key": "disk", "title": "The disk is full"})

	do(f, api.TemplatePut, api.TemplatePutInput{Name: "monthly", Source: `
steps: [{id: look, title: Look back}]
schedule: {cron: "@monthly", project: OPS}
`})
}

// signIn leaves a password, an unused link, an account at the provider, a browser on its way there, and passwords turned off.
func (f filler) signIn() {
	code := func(member string) string {
		_, code, _ := strings.Cut(do(f, api.MemberLoginLink, api.MemberLoginLinkInput{Member: member}).URL, "#")
		return code
	}
	browser := func() *http.Client {
		jar, err := cookiejar.New(nil)
		require.NoError(f.t, err)
		return &http.Client{Jar: jar}
	}
	f.post(browser(), f.URL()+api.RouteWelcome, "", api.WelcomeInput{Code: code("bob"), Password: "only for this fixture"})
	owner := browser()
	page := f.post(owner, f.URL()+api.RouteOIDCStart, "", api.OIDCStartInput{Code: code("owner")})["url"].(string)
	answer := f.provider.SignIn(page, "1", nil)
	f.post(owner, f.URL()+api.RouteOIDCFinish, "", api.OIDCFinishInput{State: answer.State, Code: answer.Code})
	f.post(owner, f.URL()+"/api/v1/"+api.SignInUpdate.Name, "", map[string]any{"passwords": false})
	f.post(browser(), f.URL()+api.RouteOIDCStart, "", api.OIDCStartInput{})
	code("bob")
}

func (f filler) post(from *http.Client, url, bearer string, input any) (output map[string]any) {
	f.t.Helper()
	body, err := json.Marshal(input)
	require.NoError(f.t, err)
	request, err := http.NewRequestWithContext(f.t.Context(), http.MethodPost, url, strings.NewReader(string(body)))
	require.NoError(f.t, err)
	request.Header.Set("Content-Type", "application/json")
	if bearer != "" {
		request.Header.Set("Authorization", "Bearer "+bearer)
	} else {
		request.Header.Set("Origin", f.PublicURL())
	}
	response, err := from.Do(request)
	require.NoError(f.t, err)
	defer response.Body.Close()
	require.NoError(f.t, json.NewDecoder(response.Body).Decode(&output))
	require.Equal(f.t, http.StatusOK, response.StatusCode, "%s: %v", url, output)
	return output
}

// fillWeb leaves tasks that are done, in review, asked about, held, blocked and cancelled.
func fillWeb(t *testing.T, s *servertest.Server) (agentToken string) {
	s.Project("WEB", api.ProjectFields{Instructions: api.Set("Write tests.\n\tBack\\slash, 'quotes' and 🙂")})
	coder := s.Agent("coder", "go")
	take := func(c api.Caller, title string) api.RunWrite {
		task := s.Todo("WEB", title, api.TaskFields{Description: api.Set("First line\nSecond line"), Labels: api.Set([]string{"a b", "ё"})})
		return api.RunWrite{Run: servertest.Do(t, c, api.TaskTake, api.TaskTakeInput{Task: task.Key}).Run.ID}
	}
	run := take(coder, "Выгрузка в CSV")
	servertest.Do(t, coder, api.RunAppend, api.RunAppendInput{RunWrite: run,
		Entries: []api.Entry{{Kind: api.EntryText, Text: "Working"}}, Usage: &api.Usage{InputTokens: 10, CostUSD: new(0.1)}})
	done := servertest.Do(t, coder, api.TaskSubmit, api.TaskSubmitInput{RunWrite: run, Result: "Finished"})
	servertest.Do(t, s.Owner, api.TaskReview, api.TaskReviewInput{Task: done.Key, Revision: done.Revision, Verdict: api.Approve, Comment: "Good"})
	servertest.Do(t, coder, api.TaskSubmit, api.TaskSubmitInput{RunWrite: take(coder, "In review"), Result: "Look"})
	servertest.Do(t, coder, api.AskCreate, api.AskCreateInput{RunWrite: take(coder, "Asked"), Text: "Which?", Options: []string{"This", "That"}})
	take(s.Owner, "Held by a person")
	s.Todo("WEB", "Blocked", api.TaskFields{DependsOn: api.Set([]string{"WEB-2"})})
	servertest.Do(t, s.Owner, api.TaskMove, api.TaskMoveInput{Task: s.Todo("WEB", "Dropped", api.TaskFields{}).Key, Status: api.StatusCancelled})

	upload(t, s, "docs/план.md", "# Draft")
	file := upload(t, s, "docs/план.md", "# Plan")
	servertest.Do(t, s.Owner, api.ChatSend, api.ChatSendInput{Project: "WEB", Text: "See the plan", Attachments: []string{file.ID}})
	return coder.Token
}
