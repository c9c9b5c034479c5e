package server_test

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	st "uix.su/teamboard/server/servertest"
)

// The tables state each operation's rights apart from its declaration, so that
// neither a new operation nor a widened one goes unnoticed.
var (
	lowestLevel = map[api.Level][]string{
		api.LevelViewer: strings.Fields(`ask.get ask.list board.digest board.get board.insights board.report board.search bridge.list
			event.list event.subscribe file.list file.notes file.read file.versions inbox.list inbox.read member.get
			member.link_code member.list member.login_link member.me mr.diff mr.list project.get project.list rights.check rights.get run.get
			run.list run.transcript run.watch signin.get signin.unlink task.count task.dependents task.get task.history task.list template.get template.list`),
		api.LevelWorker: strings.Fields(`ask.answer ask.create bridge.find bridge.hold bridge.link bridge.pair bridge.save
			chat.delete chat.edit chat.replies chat.send chat.take chat.transcribe chat.unread check.report check.retry file.delete file.move file.write member.update run.append
			run.end run.heartbeat task.create task.plan task.release task.restore task.review task.submit task.take task.update`),
		api.LevelManager: strings.Fields(`board.update project.update run.steer run.stop task.assign task.move task.revert template.start`),
		api.LevelOwner: strings.Fields(`bridge.update callback.create callback.delete callback.list callback.resume forge.get forge.list
			member.create member.link member.unlink project.create repo.check repo.protect template.delete template.put
			retention.get retention.update signin.update token.create token.list token.revoke file.purge member.delete project.delete task.purge_history
			intake.create intake.delete intake.list release.list`),
	}
	delegateWrites = strings.Fields(`ask.answer board.update chat.edit chat.send file.write inbox.read member.update
		project.update run.steer run.stop task.assign task.create task.move task.plan task.update template.start`)
	bridgeWrites = strings.Fields(`ask.answer board.update bridge.hold bridge.link bridge.pair bridge.save chat.edit chat.send
		member.update project.update run.stop task.create task.plan task.revert task.review task.update template.start`)
)

func neededLevel(t *testing.T, spec *api.Spec) api.Level {
	t.Helper()
	for level, names := range lowestLevel {
		if slices.Contains(names, spec.Name) {
			return level
		}
	}
	t.Errorf("%s has no rights case; add it to lowestLevel", spec.Name)
	return spec.Level
}

func TestEveryOperationHasAHandlerAndARightsCase(t *testing.T) {
	t.Parallel()
	s := st.New(t)
	socket := dialSocket(t, s.Owner)
	for _, spec := range api.Operations() {
		assert.Equal(t, neededLevel(t, spec), spec.Level, spec.Name)
		assert.Equal(t, slices.Contains(delegateWrites, spec.Name), spec.Write && spec.Delegate, "%s for a delegate", spec.Name)
		assert.Equal(t, slices.Contains(bridgeWrites, spec.Name), spec.Write && spec.Bridge, "%s for a bridge", spec.Name)
		// Only an operation with a handler gets as far as its input; any other is not_found.
		err := socket.Call(t.Context(), spec.Name, map[string]any{"no_such_field": 1}, nil)
		assert.Equal(t, api.CodeInvalid, api.CodeOf(err), "%s: %v", spec.Name, err)
	}
	for _, name := range slices.Concat(slices.Collect(maps.Values(lowestLevel))...) {
		assert.NotNil(t, api.Lookup(name), "%s is no longer an operation", name)
	}
}

func TestEveryOperationRefusesNoToken(t *testing.T) {
	t.Parallel()
	s := st.New(t)
	revoked := st.Do(t, s.Owner, api.TokenCreate, api.TokenCreateInput{Member: "owner", Label: "old"})
	st.Do(t, client.New(s.URL(), revoked.Token), api.MemberMe, api.Empty{})
	st.Do(t, s.Owner, api.TokenRevoke, api.TokenRevokeInput{ID: revoked.ID})
	for _, token := range []string{"", "tb_unknown", revoked.Token} {
		stranger := client.New(s.URL(), token)
		for _, spec := range api.Operations() {
			err := stranger.Call(t.Context(), spec.Name, map[string]any{"no_such_field": 1}, nil)
			assert.Equal(t, api.CodeUnauthenticated, api.CodeOf(err), spec.Name)
		}
		_, err := stranger.Dial(t.Context(), client.SocketOptions{})
		assert.Equal(t, api.CodeUnauthenticated, api.CodeOf(err))
		_, err = stranger.Download(t.Context(), "WEB", "plan.md", client.DownloadOptions{})
		assert.Equal(t, api.CodeUnauthenticated, api.CodeOf(err))
	}
}

func TestEveryOperationRefusesTooFewRights(t *testing.T) {
	t.Parallel()
	s := st.New(t)
	values := newSamples(t, s, "WEB", "open")
	below := map[api.Level]api.Level{api.LevelWorker: api.LevelViewer, api.LevelManager: api.LevelWorker, api.LevelOwner: api.LevelManager}

	// Another's run would be refused by itself, so each caller takes its own before it loses rights.
	another := values["run"]
	refuses := func(name string, prepare func(st.Member) api.Caller, selects func(*api.Spec) bool) {
		m := s.Member(name, api.KindHuman, api.MemberFields{Level: api.LevelOwner})
		values["run"] = st.Do(t, m, api.TaskTake, api.TaskTakeInput{Task: s.Todo("WEB", name, api.TaskFields{}).Key}).Run.ID
		caller, before := prepare(m), lastingEvents(s)
		for _, spec := range api.Operations() {
			if selects(spec) {
				err := caller.Call(t.Context(), spec.Name, values.input(spec), nil)
				assert.Equal(t, api.CodeForbidden, api.CodeOf(err), "%s by %s: %v", spec.Name, name, err)
			}
		}
		assert.Equal(t, before, lastingEvents(s))
	}
	for needed, level := range below {
		refuses("a-"+string(level), func(m st.Member) api.Caller {
			st.Do(t, s.Owner, api.MemberUpdate, api.MemberUpdateInput{Member: m.Name, MemberFields: api.MemberFields{Level: level}})
			if level == api.LevelViewer {
				values["run"] = another // A viewer cannot keep a run.
			}
			return dialSocket(t, m.Client)
		}, func(spec *api.Spec) bool { return neededLevel(t, spec).AtLeast(needed) })
	}
	refuses("delegate", func(m st.Member) api.Caller { return newDelegate(t, s, m.Name) }, func(spec *api.Spec) bool {
		return spec.Level == api.LevelOwner || (spec.Write && !slices.Contains(delegateWrites, spec.Name))
	})
	refuses("bridged", func(st.Member) api.Caller {
		return s.Member("bridge", api.KindBridge, api.MemberFields{Level: api.LevelManager})
	}, func(spec *api.Spec) bool {
		return spec.Level == api.LevelOwner || (spec.Write && !slices.Contains(bridgeWrites, spec.Name))
	})
}

func TestDelegateCannotGrantOrAdministerThroughItsOwnOperations(t *testing.T) {
	t.Parallel()
	s := st.New(t)
	values := newSamples(t, s, "WEB", "open")
	delegate, before := newDelegate(t, s, "owner"), lastingEvents(s)
	lax := api.Set(api.PolicyPatch{HumanApprovals: api.Set(0)})

	st.Refused(t, api.CodeForbidden, delegate, api.AskAnswer, api.AskAnswerInput{Ask: values["ask"].(string), Answer: api.Allow})
	st.Refused(t, api.CodeForbidden, delegate, api.ProjectUpdate, api.ProjectUpdateInput{Project: "WEB", ProjectFields: api.ProjectFields{Policy: lax}})
	st.Refused(t, api.CodeForbidden, delegate, api.TaskCreate, api.TaskCreateInput{Project: "WEB", Title: "x", TaskFields: api.TaskFields{Policy: lax}})
	st.Refused(t, api.CodeForbidden, delegate, api.TaskCreate, api.TaskCreateInput{
		Project: "WEB", Title: "x", TaskFields: api.TaskFields{Command: api.Set(api.Command{Name: "deploy", Args: []string{}})}})
	st.Refused(t, api.CodeForbidden, delegate, api.TaskMove, api.TaskMoveInput{Task: "WEB-1", Status: api.StatusDone})
	st.Refused(t, api.CodeForbidden, delegate, api.MemberUpdate, api.MemberUpdateInput{
		Member: "holder-web", MemberFields: api.MemberFields{Runner: api.Set(true)}})
	assert.Equal(t, before, lastingEvents(s))

	said := st.Do(t, delegate, api.ChatSend, api.ChatSendInput{Text: "hello"})
	assert.Equal(t, []string{"owner", "voice"}, []string{said.Actor, said.Via})
}

func TestEveryOperationHidesAForeignProject(t *testing.T) {
	t.Parallel()
	const secret = "classified"
	s := st.New(t)
	own, foreign := newSamples(t, s, "OWN", "open"), newSamples(t, s, "FAR", secret)
	own["q"] = secret
	// An owner passes every check of level, so only the project can be the reason.
	outsider := s.Member("outsider", api.KindHuman, api.MemberFields{Level: api.LevelOwner, Projects: api.Set([]string{"OWN"})})
	own["run"] = st.Do(t, outsider, api.TaskTake, api.TaskTakeInput{Task: s.Todo("OWN", "mine", api.TaskFields{}).Key}).Run.ID
	socket, before, cases := dialSocket(t, outsider.Client), lastingEvents(s), 0

	for _, spec := range api.Operations() {
		if strings.HasPrefix(spec.Name, "bridge.") {
			continue // They name no project's things, and most take a bridge.
		}
		for _, field := range fieldNames(spec) {
			if !slices.Contains([]string{"project", "task", "parent", "depends_on", "run", "ask", "seq", "reply_to", "attachments"}, field) {
				continue
			}
			in := own.input(spec)
			if spec == api.FileRead.Spec {
				in = own.input(spec, "project", "path") // or an id, so the schema requires neither
			}
			in[field] = foreign[field]
			err := socket.Call(t.Context(), spec.Name, in, nil)
			if assert.Equal(t, api.CodeNotFound, api.CodeOf(err), "%s with a foreign %s: %v", spec.Name, field, err) {
				assert.NotContains(t, err.Error(), secret)
			}
			cases++
		}
		if !spec.Write {
			var answer json.RawMessage
			_ = socket.Call(t.Context(), spec.Name, own.input(spec), &answer) // A refusal shows nothing either.
			assert.NotContains(t, string(answer), secret, spec.Name)
			assert.NotContains(t, string(answer), "FAR-", spec.Name)
		}
	}
	require.Greater(t, cases, len(api.Operations()))
	assert.Equal(t, before, lastingEvents(s))

	_, err := outsider.Download(t.Context(), "FAR", "plan.md", client.DownloadOptions{})
	assert.Equal(t, api.CodeNotFound, api.CodeOf(err))
	_, err = outsider.Attachment(t.Context(), foreign["attachments"].([]any)[0].(string))
	assert.Equal(t, api.CodeNotFound, api.CodeOf(err))
	_, err = outsider.Upload(t.Context(), "FAR", "new.md", strings.NewReader("x"), client.UploadOptions{})
	assert.Equal(t, api.CodeNotFound, api.CodeOf(err))
	_, err = outsider.Export(t.Context(), "FAR", api.FormatCSV)
	assert.Equal(t, api.CodeNotFound, api.CodeOf(err))
	_, err = outsider.Import(t.Context(), "FAR", strings.NewReader("title\nx\n"), false, "")
	assert.Equal(t, api.CodeNotFound, api.CodeOf(err))
}

func newDelegate(t *testing.T, s *st.Server, member string) *client.Client {
	t.Helper()
	made := st.Do(t, s.Owner, api.TokenCreate, api.TokenCreateInput{Member: member, Label: "voice", Delegate: true})
	return client.New(s.URL(), made.Token)
}
