// Package mockmodel is a model server that follows a script, so that real
// agent programs can be tested offline. It speaks OpenAI's chat completions
// and Responses, Anthropic's messages and Gemini's generateContent.
package mockmodel

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// What every answer claims to have used.
const (
	InputTokens  = 1000
	OutputTokens = 100
)

// Request is a conversation so far, whichever API carried it.
type Request struct {
	Model string
	// Prompts are the user's texts, oldest first.
	Prompts []string
	// Results are those of the tool calls since the last prompt.
	Results []string
	Tools   []string

	// program is the one that Serve set up.
	program string
}

// Reply is the model's next step: words, a tool call, or both.
type Reply struct {
	Text string
	Tool string
	Args map[string]any
	// Status, if set, refuses the request with Text as the message.
	Status int
	// Code is the refusal's code, if it is not the status.
	Code string
	// ResetsAt is when the refusal says that a subscription's limit ends.
	ResetsAt time.Time
}

// Script answers each request that offers tools. As an http.Handler it is the server.
type Script func(Request) Reply

// Tool returns the offered tool whose name ends with name, since each agent
// prefixes MCP tools in its own way, or "" if there is none.
func (r Request) Tool(name string) string {
	if slices.Contains(r.Tools, name) {
		return name
	}
	for _, tool := range r.Tools {
		if strings.HasSuffix(tool, "_"+name) || strings.HasSuffix(tool, "."+name) || strings.HasSuffix(tool, "-"+name) {
			return tool
		}
	}
	return ""
}

// Call is the reply that calls the tool of that name.
func (r Request) Call(name string, args map[string]any) Reply {
	if r.Tool(name) == "" {
		return Reply{Text: fmt.Sprintf("I have no tool %s among %v.", name, r.Tools)}
	}
	return Reply{Tool: r.Tool(name), Args: args}
}

// Play returns the step that is due after the last prompt, and "Done." after the last step.
func (r Request) Play(steps ...Reply) Reply {
	if len(r.Results) < len(steps) {
		return steps[len(r.Results)]
	}
	return Reply{Text: "Done."}
}

func (r *Request) addPrompt(text string) {
	// Agents slip notes of their own between tool results.
	if text != "" && !strings.HasPrefix(text, "<system-reminder>") {
		r.Prompts, r.Results = append(r.Prompts, text), nil
	}
}

// dialect is one provider's API.
type dialect struct {
	read  func(body gjson.Result) Request
	write func(out stream, reply Reply)
}

var dialects = map[string]dialect{
	"/chat/completions":      {readChat, writeChat},
	"/responses":             {readResponses, writeResponses},
	"/messages":              {readAnthropic, writeAnthropic},
	":streamGenerateContent": {readGemini, writeGemini},
}

func (s Script) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	for suffix, d := range dialects {
		if r.Method == http.MethodPost && strings.HasSuffix(r.URL.Path, suffix) {
			s.answer(w, r, d)
			return
		}
	}
	http.NotFound(w, r)
}

func (s Script) answer(w http.ResponseWriter, r *http.Request, d dialect) {
	body, _ := io.ReadAll(r.Body)
	request := d.read(gjson.ParseBytes(body))
	if request.Model = gjson.GetBytes(body, "model").String(); request.Model == "" {
		request.Model, _, _ = strings.Cut(r.URL.Path[strings.LastIndex(r.URL.Path, "/")+1:], ":")
	}
	// Without tools it is the agent's own errand, such as a title.
	reply := Reply{Text: "Scripted"}
	if why := refusedSchema(gjson.GetBytes(body, "tools")); why != "" {
		reply = Reply{Status: http.StatusBadRequest, Text: why}
	} else if len(request.Tools) > 0 {
		reply = s(request)
	}
	if reply.Status != 0 {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(reply.Status)
		refusal := object{"code": reply.Status, "message": reply.Text}
		if reply.Code != "" {
			refusal["code"], refusal["type"] = reply.Code, reply.Code
		}
		if !reply.ResetsAt.IsZero() {
			refusal["resets_at"] = reply.ResetsAt.Unix()
		}
		_, _ = io.WriteString(w, encode(object{"error": refusal}))
		return
	}
	if reply.Args == nil {
		reply.Args = object{}
	}
	w.Header().Set("Content-Type", "text/event-stream")
	d.write(stream{w}, reply)
}

type object = map[string]any

// stream writes server-sent events.
type stream struct{ io.Writer }

func (s stream) data(value object) { _, _ = fmt.Fprintf(s, "data: %s\n\n", encode(value)) }

func (s stream) event(name string, value object) {
	value["type"] = name
	_, _ = fmt.Fprintf(s, "event: %s\n", name)
	s.data(value)
}

func encode(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

// text reads content that is either a string or a list of parts.
func text(content gjson.Result) string {
	if !content.IsArray() {
		return content.String()
	}
	return strings.Join(texts(content.Get("#.text")), "\n")
}

func texts(list gjson.Result) []string {
	var all []string
	for _, item := range list.Array() {
		all = append(all, item.String())
	}
	return all
}
