package runner_test

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/runner"
	"uix.su/teamboard/server/servertest"
)

func TestReviewerRunsCommandsAndNoOtherWork(t *testing.T) {
	tm := newTeam(t, unreviewed)
	calls := tm.recordCalls()
	reviewer := tm.hire("reviewer", runner.Agent{Role: "reviewer", Capabilities: []string{"go"}}, api.MemberFields{Runner: api.Set(true)})
	tm.config.Commands = map[string]runner.Command{"quiet": {Run: []string{"true"}}}
	ordinary := []string{
		tm.todo("For anybody"),
		tm.Todo("WEB", "Needs Go", api.TaskFields{Capabilities: api.Set([]string{"go"})}).Key,
		tm.Todo("WEB", "Assigned", api.TaskFields{Assignee: api.Set("reviewer")}).Key,
	}
	tm.start()
	tm.eventually("the runner waits for work", func() bool { return len(calls(api.TaskTake.Name)) > 0 })
	step := tm.Todo("WEB", "Run", api.TaskFields{Command: api.Set(api.Command{Name: "quiet"})}).Key
	tm.WaitStatus(step, api.StatusDone)
	tm.eventually("it waits again", func() bool { return len(calls(api.TaskTake.Name)) > 1 })

	assert.Empty(t, calls(api.TaskList.Name))
	for _, params := range calls(api.TaskTake.Name) {
		var in api.TaskTakeInput
		require.NoError(t, json.Unmarshal(params, &in))
		assert.True(t, in.CommandsOnly)
		assert.Positive(t, in.WaitSeconds)
		assert.ElementsMatch(t, []api.RunKind{api.RunReview, api.RunCheck, api.RunWork}, in.Kinds)
	}
	for _, key := range ordinary {
		assert.Empty(t, servertest.Do(t, tm.Owner, api.RunList, api.RunListInput{Task: key}).Items, key)
	}
	assert.Empty(t, reviewer.turns)
}

func TestAgentThatCannotStartBacksOff(t *testing.T) {
	tm := newTeam(t, unreviewed)
	tm.config.Agents["broken"] = runner.Agent{Token: tm.Agent("broken").Token, Command: []string{"false"}}
	slept := make(chan time.Duration, 1)
	tm.sleep = func(ctx context.Context, d time.Duration) bool {
		slept <- d
		<-ctx.Done()
		return false
	}
	for range 5 {
		tm.todo("Write")
	}
	tm.start()
	tm.eventually("it backs off", func() bool { return len(slept) > 0 })
	assert.Equal(t, time.Second, <-slept)
	assert.Len(t, tm.Events(api.EventRunStarted), 3)
}

// recordCalls leads the runner's socket through a proxy, and returns a function that lists the inputs of an operation.
func (tm *team) recordCalls() func(operation string) []json.RawMessage {
	var mu sync.Mutex
	inputs := map[string][]json.RawMessage{}
	record := func(frame []byte) {
		var call struct {
			Method string
			Params json.RawMessage
		}
		assert.NoError(tm.t, json.Unmarshal(frame, &call))
		mu.Lock()
		defer mu.Unlock()
		inputs[call.Method] = append(inputs[call.Method], call.Params)
	}
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := http.Header{"Authorization": r.Header["Authorization"]}
		tracker, _, err := websocket.Dial(r.Context(), tm.URL()+r.URL.Path, &websocket.DialOptions{HTTPHeader: header})
		if !assert.NoError(tm.t, err) {
			return
		}
		client, err := websocket.Accept(w, r, nil)
		if !assert.NoError(tm.t, err) {
			return
		}
		go relay(r.Context(), tracker, client, func([]byte) {})
		relay(r.Context(), client, tracker, record)
	}))
	tm.t.Cleanup(proxy.Close)
	tm.config.URL = proxy.URL
	return func(operation string) []json.RawMessage {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(inputs[operation])
	}
}

func relay(ctx context.Context, from, to *websocket.Conn, see func(frame []byte)) {
	defer func() { _ = to.CloseNow() }()
	from.SetReadLimit(-1)
	for {
		kind, frame, err := from.Read(ctx)
		if err != nil {
			return
		}
		if see(frame); to.Write(ctx, kind, frame) != nil {
			return
		}
	}
}
