package mockmodel

import (
	"crypto/rand"

	"github.com/tidwall/gjson"
)

func readAnthropic(body gjson.Result) Request {
	r := Request{Tools: texts(body.Get("tools.#.name"))}
	for _, content := range body.Get(`messages.#(role=="user")#.content`).Array() {
		if !content.IsArray() {
			r.addPrompt(content.String())
			continue
		}
		for _, block := range content.Array() {
			if block.Get("type").String() == "tool_result" {
				r.Results = append(r.Results, text(block.Get("content")))
			}
			r.addPrompt(block.Get("text").String())
		}
	}
	return r
}

func writeAnthropic(out stream, reply Reply) {
	out.event("message_start", object{"message": object{"id": "msg_" + rand.Text(), "type": "message", "role": "assistant",
		"model": "scripted", "content": []object{}, "usage": object{"input_tokens": InputTokens, "output_tokens": 0}}})
	index, stop := 0, "end_turn"
	block := func(start, delta object) {
		out.event("content_block_start", object{"index": index, "content_block": start})
		out.event("content_block_delta", object{"index": index, "delta": delta})
		out.event("content_block_stop", object{"index": index})
		index++
	}
	if reply.Text != "" {
		block(object{"type": "text", "text": ""}, object{"type": "text_delta", "text": reply.Text})
	}
	if reply.Tool != "" {
		stop = "tool_use"
		block(object{"type": "tool_use", "id": "toolu_" + rand.Text(), "name": reply.Tool, "input": object{}},
			object{"type": "input_json_delta", "partial_json": encode(reply.Args)})
	}
	out.event("message_delta", object{"delta": object{"stop_reason": stop}, "usage": object{"output_tokens": OutputTokens}})
	out.event("message_stop", object{})
}
