package server_test

import (
	"net/http"
	"net/http/httptest"
	"net/netip"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server"
	st "uix.su/teamboard/server/servertest"
)

// unlogged has the writes that change nothing which the team shares, each with what it does change.
var unlogged = map[string]string{
	"run.heartbeat":    "a lease",
	"run.append":       "a transcript, which run.watch announces",
	"chat.unread":      "what a run has collected",
	"inbox.read":       "the caller's own read marks",
	"member.link_code": "a code that does nothing until bridge.link uses it",
	"bridge.save":      "a bridge's place in the log",
}

// loggedElsewhere has the writes that need a repository or a speech service, whose tests look for their events.
var loggedElsewhere = map[string]bool{"repo.protect": true, "task.revert": true, "chat.transcribe": true}

func TestEveryWriteIsInTheLog(t *testing.T) {
	t.Parallel()
	s := st.New(t, func(c *server.Config) { c.CallbackNetworks = []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")} })
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	t.Cleanup(receiver.Close)
	tried := map[string]bool{}
	type fields = map[string]any
	write := func(c api.Caller, operation string, in fields) (out fields) {
		t.Helper()
		before := len(lastingEvents(s))
		require.NoError(t, c.Call(t.Context(), operation, in, &out), operation)
		assert.Equal(t, unlogged[operation] == "", len(lastingEvents(s)) > before, "whether %s adds an event", operation)
		tried[operation] = true
		return out
	}
	owner := func(operation string, in fields) fields { t.Helper(); return write(s.Owner, operation, in) }
	runOf := func(taken fields) any { return taken["run"].(fields)["id"] }

	owner("project.create", fields{"key": "WEB", "name": "Web"})
	owner("project.update", fields{"project": "WEB", "policy": fields{"checks": []string{"test"}}})
	owner("member.create", fields{"name": "helper", "kind": "agent"})
	owner("member.update", fields{"member": "helper", "capabilities": []string{"go"}})
	owner("board.update", fields{"responder": "helper"})
	owner("member.link", fields{"member": "owner", "identity": "telegram:1"})
	owner("member.unlink", fields{"member": "owner", "identity": "telegram:1"})
	owner("member.login_link", fields{"member": "owner"})
	s.Exec("insert into passwords_off default values")
	s.Exec("insert into oidc_accounts values ('owner', 'https://id.example.com', '1', '', now())")
	owner("signin.update", fields{"passwords": true})
	owner("signin.unlink", fields{"member": "owner"})
	owner("retention.update", fields{"days": 90})
	owner("token.revoke", fields{"id": owner("token.create", fields{"member": "helper", "label": "spare"})["id"]})
	callback := fields{"id": owner("callback.create", fields{"member": "owner", "url": receiver.URL})["id"]}
	owner("callback.resume", callback)
	owner("callback.delete", callback)
	owner("intake.delete", fields{"id": owner("intake.create", fields{"project": "WEB", "label": "alerts", "format": "json"})["id"]})

	owner("file.write", fields{"project": "WEB", "path": "a.md", "text": "A"})
	owner("file.move", fields{"project": "WEB", "path": "a.md", "to": "b.md"})
	owner("file.delete", fields{"project": "WEB", "path": "b.md"})

	owner("task.create", fields{"project": "WEB", "title": "T"})
	owner("task.update", fields{"task": "WEB-1", "description": "More"})
	owner("task.restore", fields{"task": "WEB-1", "version": s.Task("WEB-1").Version})
	owner("task.move", fields{"task": "WEB-1", "status": "todo"})
	coder := s.Member("coder", api.KindAgent, api.MemberFields{Runner: api.Set(true), Commands: api.Set([]string{"test"})})
	owner("task.assign", fields{"task": "WEB-1", "assignee": "coder"})
	take := func(kind string) any {
		return runOf(write(coder, "task.take", fields{"task": "WEB-1", "kinds": []string{kind}}))
	}
	write(coder, "task.release", fields{"run": take("work")})
	owner("run.stop", fields{"run": take("work")})
	owner("ask.answer", fields{"ask": write(coder, "ask.create", fields{"run": take("work"), "text": "Which?"})["id"], "answer": "Both"})
	run := take("work")
	owner("run.steer", fields{"run": run, "text": "Hurry"})
	write(coder, "chat.unread", fields{"run": run})
	write(coder, "run.heartbeat", fields{"runs": []any{run}})
	write(coder, "run.append", fields{"run": run, "index": 0, "entries": []fields{{"kind": "text", "text": "On it"}}})
	write(coder, "task.submit", fields{"run": run, "result": "Done"})
	write(coder, "check.report", fields{"run": take("check"), "state": "fail"})
	owner("check.retry", fields{"task": "WEB-1"})
	write(coder, "check.report", fields{"run": take("check"), "state": "pass"})
	owner("task.review", fields{"task": "WEB-1", "revision": s.Task("WEB-1").Revision, "verdict": "approve"})
	owner("task.plan", fields{"project": "WEB", "tasks": []fields{{"ref": "a", "title": "A"}}})

	owner("template.put", fields{"name": "one", "source": "description: One step.\nsteps: [{id: a, title: A}]"})
	owner("template.start", fields{"template": "one", "project": "WEB", "title": "One"})
	owner("template.delete", fields{"name": "one"})

	said := owner("chat.send", fields{"text": "@coder helo"})["seq"]
	owner("chat.edit", fields{"seq": said, "text": "@coder hello"})
	write(coder, "run.end", fields{"run": runOf(write(coder, "chat.take", fields{})), "end_reason": "completed"})
	owner("inbox.read", fields{"chat": said})

	bridge := s.Member("telegram", api.KindBridge, api.MemberFields{})
	write(bridge, "bridge.hold", fields{"instance": "only-one", "service": "telegram", "lease_seconds": 600})
	write(bridge, "bridge.pair", fields{"instance": "only-one", "room": fields{"id": "1", "title": "Team"}})
	write(bridge, "bridge.save", fields{"instance": "only-one", "state": fields{"place": "1"}})
	write(bridge, "bridge.link", fields{"instance": "only-one", "account": "1", "code": owner("member.link_code", fields{})["code"]})
	owner("bridge.update", fields{"member": "telegram", "language": "ru"})

	owner("chat.delete", fields{"seq": said})
	owner("file.purge", fields{"project": "WEB", "path": "b.md"})
	owner("task.purge_history", fields{"task": "WEB-1"})
	owner("member.update", fields{"member": "helper", "disabled": true})
	owner("member.delete", fields{"member": "helper"})
	owner("project.update", fields{"project": "WEB", "archived": true})
	owner("project.delete", fields{"project": "WEB"})

	for _, spec := range api.Operations() {
		assert.Equal(t, spec.Write, tried[spec.Name] || loggedElsewhere[spec.Name], "%s needs a line in this test", spec.Name)
	}
}
