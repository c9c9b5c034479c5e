package scripted

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"os/exec"
	"path/filepath"

	acp "github.com/coder/acp-go-sdk"
)

// ErrDenied is a refused permission request.
var ErrDenied = errors.New("permission denied by the client")

// Turn is one prompt, and the means to answer it.
type Turn struct {
	Prompt string
	// Pictures counts the images in the prompt.
	Pictures int
	// History is every prompt of the session, across resumes, this one last. Number is its length.
	History []string
	Number  int
	// Resumed says that the session was opened by an earlier process.
	Resumed bool
	Dir     string
	// Args are those given to Command.
	Args  []string
	Model string

	agent *agent
	ctx   context.Context
	usage acp.Usage
}

// Context ends when the turn is cancelled.
func (t *Turn) Context() context.Context { return t.ctx }

// Say sends a piece of the agent's message.
func (t *Turn) Say(text string) { t.send(acp.UpdateAgentMessageText(text)) }

// Think sends a thought.
func (t *Turn) Think(text string) { t.send(acp.UpdateAgentThoughtText(text)) }

// Plan sends a plan of steps still to do.
func (t *Turn) Plan(steps ...string) {
	entries := make([]acp.PlanEntry, len(steps))
	for i, step := range steps {
		entries[i] = acp.PlanEntry{Content: step, Priority: acp.PlanEntryPriorityMedium, Status: acp.PlanEntryStatusPending}
	}
	t.send(acp.UpdatePlan(entries...))
}

// Spend reports usage: the cost at once, and the tokens when the turn ends.
func (t *Turn) Spend(input, output int64, usd float64) {
	t.usage.InputTokens += input
	t.usage.OutputTokens += output
	t.usage.TotalTokens += input + output
	total := t.agent.remember(func(m *memory) { m.Cost += usd }).Cost
	t.send(object{"sessionUpdate": "usage_update", "used": t.usage.TotalTokens, "size": 200_000,
		"cost": object{"amount": total, "currency": "USD"}})
}

// Write asks for permission, and writes a file of the checkout.
func (t *Turn) Write(path, text string) error {
	title := "Write " + path
	if !filepath.IsAbs(path) {
		path = filepath.Join(t.Dir, path)
	}
	before, _ := os.ReadFile(path)
	call := object{"kind": "edit", "title": title, "rawInput": object{"path": path},
		"content": []object{{"type": "diff", "path": path, "oldText": string(before), "newText": text}}}
	_, err := t.tool(call, true, func() (string, error) {
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return "", err
		}
		return "", os.WriteFile(path, []byte(text), 0o644)
	})
	return err
}

// Shell asks for permission, and runs a command line in the checkout.
func (t *Turn) Shell(line string) (string, error) {
	return t.tool(object{"kind": "execute", "title": line, "rawInput": object{"command": line}}, true, func() (string, error) {
		cmd := exec.CommandContext(t.ctx, "sh", "-c", line)
		cmd.Dir = t.Dir
		out, err := cmd.CombinedOutput()
		return string(out), err
	})
}

// Permit asks for permission for a tool of an ACP kind, and does nothing with it.
func (t *Turn) Permit(kind, title string, input map[string]any) bool {
	_, err := t.tool(object{"kind": kind, "title": title, "rawInput": input}, true, func() (string, error) { return "", nil })
	return err == nil
}

// tool reports a call from start to end.
func (t *Turn) tool(call object, ask bool, do func() (string, error)) (string, error) {
	id := rand.Text()
	call["sessionUpdate"], call["toolCallId"], call["status"] = "tool_call", id, "in_progress"
	t.send(call)
	out, err := "", ErrDenied
	if !ask || t.permitted(id) {
		out, err = do()
	}
	end, shown := object{"sessionUpdate": "tool_call_update", "toolCallId": id, "status": "completed"}, out
	if err != nil {
		end["status"], shown = "failed", out+err.Error()
	}
	if shown != "" {
		end["content"] = []object{{"type": "content", "content": acp.TextBlock(shown)}}
	}
	t.send(end)
	return out, err
}

func (t *Turn) permitted(id string) bool {
	answer, err := acp.SendRequest[acp.RequestPermissionResponse](t.agent.conn, t.ctx, acp.ClientMethodSessionRequestPermission, object{
		"sessionId": t.agent.opened.Session, "toolCall": object{"toolCallId": id},
		"options": []acp.PermissionOption{
			{OptionId: "always", Name: "Always", Kind: acp.PermissionOptionKindAllowAlways},
			{OptionId: "once", Name: "Allow", Kind: acp.PermissionOptionKindAllowOnce},
			{OptionId: "reject", Name: "Reject", Kind: acp.PermissionOptionKindRejectOnce},
		}})
	return err == nil && answer.Outcome.Selected != nil && answer.Outcome.Selected.OptionId == "once"
}

func (t *Turn) send(update any) {
	_ = t.agent.conn.SendNotification(context.WithoutCancel(t.ctx), acp.ClientMethodSessionUpdate,
		object{"sessionId": t.agent.opened.Session, "update": update})
}
