package transport

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
)

// The error codes of JSON-RPC 2.0. A client acts on the problem document in error.data.
const (
	rpcParseError     = -32700
	rpcInvalidRequest = -32600
	rpcNoMethod       = -32601
	rpcInvalidParams  = -32602
	rpcInternal       = -32603
	rpcRefused        = -32000
)

const maxIDBytes = 256

// rpcRequest is a call, or a notification when ID is nil.
type rpcRequest struct {
	JSONRPC string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id"`
	Method  string          `json:"method"`
	Params  json.RawMessage `json:"params"`
}

// parseRequest returns a request, or else the frame that refuses it.
func parseRequest(frame []byte, reader words.Reader) (req rpcRequest, refusal []byte) {
	err := json.Unmarshal(frame, &req)
	if _, broken := errors.AsType[*json.SyntaxError](err); broken {
		return req, errorFrame(nil, rpcParseError, reader.Word(words.Refuse(api.CodeInvalid, "request.not_json")))
	}
	if !validID(req.ID) {
		return req, errorFrame(nil, rpcInvalidRequest, reader.Word(words.Invalid("id", "request.id")))
	}
	if err != nil || req.JSONRPC != "2.0" || req.Method == "" {
		return req, errorFrame(req.ID, rpcInvalidRequest, reader.Word(words.Refuse(api.CodeInvalid, "request.frame")))
	}
	return req, nil
}

// validID is given valid JSON, so the first byte tells the type.
func validID(id json.RawMessage) bool {
	return id == nil || (len(id) <= maxIDBytes && utf8.Valid(id) && !strings.ContainsRune("{[tf", rune(id[0])))
}

func resultFrame(id, result json.RawMessage) []byte {
	return slices.Concat([]byte(`{"jsonrpc":"2.0","id":`), id, []byte(`,"result":`), result, []byte(`}`))
}

func refusalFrame(req rpcRequest, problem *api.Error) []byte {
	code := rpcRefused
	switch {
	case problem.Code == api.CodeInvalid:
		code = rpcInvalidParams
	case problem.Code == api.CodeInternal:
		code = rpcInternal
	case problem.Code == api.CodeNotFound && api.Lookup(req.Method) == nil:
		code = rpcNoMethod
	}
	return errorFrame(req.ID, code, problem)
}

func errorFrame(id json.RawMessage, code int, problem *api.Error) []byte {
	frame, _ := json.Marshal(map[string]any{ // Each part is known to encode.
		"jsonrpc": "2.0", "id": id,
		"error": map[string]any{"code": code, "message": problem.Detail, "data": problem},
	})
	return frame
}

// appendNotification adds a notification to buf, which its caller reuses.
func appendNotification(buf []byte, method string, params json.RawMessage) []byte {
	buf = append(buf, `{"jsonrpc":"2.0","method":"`...)
	buf = append(buf, method...)
	buf = append(buf, `","params":`...)
	buf = append(buf, params...)
	return append(buf, '}')
}
