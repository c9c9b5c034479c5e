// Package scripted is an ACP agent that follows a Go function instead of a
// model, for tests and the demo. A program becomes one by starting itself again.
package scripted

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync"

	acp "github.com/coder/acp-go-sdk"
)

const flag = "--scripted-agent"

// Failures that a script may return, worded as providers word them.
var (
	ErrOutage = errors.New("529 the provider is overloaded")
	ErrLogin  = errors.New("401 invalid API key")
)

// Script plays one turn. Its error fails the prompt.
type Script func(*Turn) error

// Command starts this program as the agent that plays the named script.
func Command(script string, args ...string) []string {
	self, err := os.Executable()
	if err != nil {
		self = os.Args[0]
	}
	return append([]string{self, flag, script}, args...)
}

// Main serves ACP and exits if this process was started by Command. Otherwise it returns.
func Main(scripts map[string]Script) {
	if len(os.Args) < 3 || os.Args[1] != flag {
		return
	}
	a := &agent{script: scripts[os.Args[2]], args: os.Args[3:], cancel: func() {}}
	if a.script == nil {
		fmt.Fprintln(os.Stderr, "no script is named", os.Args[2])
		os.Exit(2)
	}
	a.mu.Lock()
	a.conn = acp.NewConnection(a.serve, os.Stdout, os.Stdin)
	a.conn.SetLogger(slog.New(slog.DiscardHandler))
	a.mu.Unlock()
	<-a.conn.Done()
	os.Exit(0)
}

// VersionFile is a variable that may name a file with the version to report, so that a test can replace the program.
const VersionFile = "SCRIPTED_VERSION_FILE"

func version() string {
	if text, err := os.ReadFile(os.Getenv(VersionFile)); err == nil {
		return string(text)
	}
	return "1.0"
}

type object = map[string]any

type agent struct {
	script Script
	args   []string

	mu      sync.Mutex
	conn    *acp.Connection
	cancel  context.CancelFunc
	opened  opening
	resumed bool
	model   string
	memory  memory
}

// opening is the request that opened the session.
type opening struct {
	Session string                    `json:"sessionId"`
	Dir     string                    `json:"cwd"`
	Servers []acp.McpServerHttpInline `json:"mcpServers"`
}

// memory is what a session keeps from one process to the next.
type memory struct {
	Prompts []string
	Cost    float64
}

func (a *agent) serve(ctx context.Context, method string, params json.RawMessage) (any, *acp.RequestError) {
	if method == acp.AgentMethodSessionPrompt {
		return a.prompt(ctx, params)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	switch method {
	case acp.AgentMethodInitialize:
		return object{"protocolVersion": acp.ProtocolVersionNumber, "agentInfo": object{"name": "scripted", "version": version()}, "agentCapabilities": object{
			"mcpCapabilities": object{"http": true}, "promptCapabilities": object{"image": true},
			"sessionCapabilities": object{"resume": object{}}}}, nil
	case acp.AgentMethodSessionNew, acp.AgentMethodSessionResume:
		if err := a.open(params, method == acp.AgentMethodSessionResume); err != nil {
			return nil, acp.NewInvalidParams(err.Error())
		}
		return object{"sessionId": a.opened.Session, "configOptions": []object{
			{"id": "model", "name": "Model", "category": "model", "type": "select", "currentValue": "scripted",
				"options": []object{{"value": "scripted", "name": "Scripted"}}}}}, nil
	case acp.AgentMethodSessionSetConfigOption:
		var choice struct{ Value string }
		_ = json.Unmarshal(params, &choice)
		a.model = choice.Value
		return object{}, nil
	case acp.AgentMethodSessionCancel:
		a.cancel()
		return nil, nil
	default:
		return nil, acp.NewMethodNotFound(method)
	}
}

func (a *agent) open(params json.RawMessage, resume bool) error {
	if err := json.Unmarshal(params, &a.opened); err != nil {
		return err
	}
	if a.resumed = resume; !resume {
		a.opened.Session, a.memory = rand.Text(), memory{}
		return nil
	}
	saved, err := os.ReadFile(a.memoryFile())
	if err != nil {
		return err
	}
	return json.Unmarshal(saved, &a.memory)
}

// memoryFile is not under TMPDIR, which goes with each run.
func (a *agent) memoryFile() string {
	return filepath.Join("/tmp", fmt.Sprint("teamboard-scripted-", os.Getuid()), filepath.Base(a.opened.Session))
}

// remember changes the memory and saves it. A session that cannot be saved is simply not resumed.
func (a *agent) remember(change func(*memory)) memory {
	a.mu.Lock()
	defer a.mu.Unlock()
	change(&a.memory)
	saved, _ := json.Marshal(a.memory)
	_ = os.MkdirAll(filepath.Dir(a.memoryFile()), 0o700)
	_ = os.WriteFile(a.memoryFile(), saved, 0o600)
	return a.memory
}

func (a *agent) prompt(ctx context.Context, params json.RawMessage) (any, *acp.RequestError) {
	var request acp.PromptRequest
	if err := json.Unmarshal(params, &request); err != nil {
		return nil, acp.NewInvalidParams(err.Error())
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	a.mu.Lock()
	a.cancel = cancel
	t := &Turn{Dir: a.opened.Dir, Args: a.args, Model: a.model, Resumed: a.resumed, agent: a, ctx: ctx}
	a.mu.Unlock()
	for _, block := range request.Prompt {
		if block.Text != nil {
			t.Prompt += block.Text.Text
		} else if block.Image != nil {
			t.Pictures++
		}
	}
	t.History = a.remember(func(m *memory) { m.Prompts = append(m.Prompts, t.Prompt) }).Prompts
	t.Number = len(t.History)

	err := a.script(t)
	switch {
	case ctx.Err() != nil:
		return acp.PromptResponse{StopReason: acp.StopReasonCancelled, Usage: &t.usage}, nil
	case err != nil:
		return nil, acp.NewRequestError(acp.NewInternalError(nil).Code, err.Error(), nil)
	default:
		return acp.PromptResponse{StopReason: acp.StopReasonEndTurn, Usage: &t.usage}, nil
	}
}
