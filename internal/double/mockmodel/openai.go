package mockmodel

import (
	"cmp"
	"crypto/rand"
	"io"
	"strings"

	"github.com/tidwall/gjson"
)

func readChat(body gjson.Result) Request {
	r := Request{Tools: texts(body.Get("tools.#.function.name"))}
	for _, message := range body.Get("messages").Array() {
		switch message.Get("role").String() {
		case "user":
			// Part by part, since an agent's own note may share a message with the prompt.
			for _, part := range message.Get("content").Array() {
				r.addPrompt(cmp.Or(part.Get("text").String(), part.Str))
			}
		case "tool":
			r.Results = append(r.Results, text(message.Get("content")))
		}
	}
	return r
}

func writeChat(out stream, reply Reply) {
	delta, finish := object{"role": "assistant", "content": reply.Text}, "stop"
	if reply.Tool != "" {
		finish = "tool_calls"
		delta["tool_calls"] = []object{{"index": 0, "id": "call_" + rand.Text(), "type": "function",
			"function": object{"name": reply.Tool, "arguments": encode(reply.Args)}}}
	}
	out.data(object{"id": "chat", "object": "chat.completion.chunk", "choices": []object{{"index": 0, "delta": delta}}})
	out.data(object{"id": "chat", "object": "chat.completion.chunk",
		"choices": []object{{"index": 0, "delta": object{}, "finish_reason": finish}},
		"usage":   object{"prompt_tokens": InputTokens, "completion_tokens": OutputTokens, "total_tokens": InputTokens + OutputTokens}})
	_, _ = io.WriteString(out, "data: [DONE]\n\n")
}

// readResponses names a tool inside a namespace as namespace.tool.
func readResponses(body gjson.Result) Request {
	var r Request
	for _, tool := range body.Get("tools").Array() {
		if tool.Get("type").String() != "namespace" {
			r.Tools = append(r.Tools, tool.Get("name").String())
		}
		for _, name := range texts(tool.Get("tools.#.name")) {
			r.Tools = append(r.Tools, tool.Get("name").String()+"."+name)
		}
	}
	for _, item := range body.Get("input").Array() {
		if item.Get("role").String() == "user" {
			r.addPrompt(text(item.Get("content")))
		} else if item.Get("output").Exists() {
			r.Results = append(r.Results, text(item.Get("output")))
		}
	}
	return r
}

func writeResponses(out stream, reply Reply) {
	out.event("response.created", object{"response": object{"id": "response"}})
	if reply.Text != "" {
		message := object{"type": "message", "role": "assistant", "id": "msg_" + rand.Text(), "content": []object{}}
		out.event("response.output_item.added", object{"item": message})
		out.event("response.output_text.delta", object{"delta": reply.Text})
		message["content"] = []object{{"type": "output_text", "text": reply.Text}}
		out.event("response.output_item.done", object{"item": message})
	}
	if reply.Tool != "" {
		call := object{"type": "function_call", "call_id": "call_" + rand.Text(), "name": reply.Tool, "arguments": encode(reply.Args)}
		if namespace, name, ok := strings.Cut(reply.Tool, "."); ok {
			call["namespace"], call["name"] = namespace, name
		}
		out.event("response.output_item.done", object{"item": call})
	}
	out.event("response.completed", object{"response": object{"id": "response",
		"usage": object{"input_tokens": InputTokens, "output_tokens": OutputTokens, "total_tokens": InputTokens + OutputTokens}}})
}
