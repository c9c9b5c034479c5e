package mockmodel

import "github.com/tidwall/gjson"

func readGemini(body gjson.Result) Request {
	r := Request{Tools: texts(body.Get("tools.#.functionDeclarations.#.name|@flatten"))}
	for _, part := range body.Get(`contents.#(role=="user")#.parts|@flatten`).Array() {
		if response := part.Get("functionResponse.response"); response.Exists() {
			r.Results = append(r.Results, response.Raw)
		}
		r.addPrompt(part.Get("text").String())
	}
	return r
}

func writeGemini(out stream, reply Reply) {
	var parts []object
	if reply.Text != "" {
		parts = append(parts, object{"text": reply.Text})
	}
	if reply.Tool != "" {
		parts = append(parts, object{"functionCall": object{"name": reply.Tool, "args": reply.Args}})
	}
	out.data(object{
		"candidates": []object{{"content": object{"role": "model", "parts": parts}, "finishReason": "STOP"}},
		"usageMetadata": object{"promptTokenCount": InputTokens, "candidatesTokenCount": OutputTokens,
			"totalTokenCount": InputTokens + OutputTokens}})
}
