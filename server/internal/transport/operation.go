package transport

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"runtime/debug"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/labstack/echo/v4"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/jsonsize"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/call"
)

// operation serves POST /api/v1/<operation>, and GET for a read.
func (t *Transport) operation(c echo.Context) error {
	r := c.Request()
	req, actor, err := t.identify(r)
	if err != nil {
		return err
	}
	req.Operation = c.Param("operation")
	if err := t.admitHTTP(r, actor.Name, req); err != nil {
		return err
	}
	defer t.callQuota.release(actor.Name)
	if req.Input, err = operationInput(r, api.Lookup(req.Operation)); err != nil {
		return err
	}
	result, err := t.perform(r.Context(), actor.Name, req)
	if err != nil {
		return err
	}
	c.Response().Header().Set("Content-Length", strconv.Itoa(len(result)))
	_ = c.JSONBlob(http.StatusOK, result) // The client may have gone.
	return nil
}

func operationInput(r *http.Request, spec *api.Spec) ([]byte, error) {
	switch {
	case spec == nil:
		return nil, nil // The pipeline refuses it.
	case r.Method == http.MethodPost && r.URL.RawQuery != "":
		return nil, words.Refuse(api.CodeInvalid, "request.post_query")
	case r.Method == http.MethodPost:
		return readBody(r, api.MaxRequestBytes)
	case spec.Write || (r.Method != http.MethodGet && r.Method != http.MethodHead):
		return nil, words.Refuse(api.CodeInvalid, "request.needs_post", "operation", spec.Name)
	}
	return queryInput(spec, r.URL.RawQuery)
}

func readBody(r *http.Request, limit int64) ([]byte, error) {
	if r.ContentLength <= limit {
		body, err := io.ReadAll(io.LimitReader(r.Body, limit+1))
		if err != nil {
			return nil, words.Refuse(api.CodeInvalid, "request.cut_short")
		}
		if int64(len(body)) <= limit {
			return body, nil
		}
	}
	return nil, words.Refuse(api.CodeTooLarge, "request.too_large", "limit", limit>>10)
}

// admitHTTP notes the member's presence too, unless the request is a trial: an agent must not look online while it is only being installed.
func (t *Transport) admitHTTP(r *http.Request, member string, req call.Request) error {
	if !isTrial(r) {
		t.presence.Touch(member, req.Transport)
	}
	return t.admit(member, req)
}

func isTrial(r *http.Request) bool { return r.Header.Get(api.HeaderTrial) != "" }

// admit applies a member's limits. Unless it fails, the caller releases callQuota once the answer is sent.
func (t *Transport) admit(member string, req call.Request) error {
	err := t.callRates.spend(member)
	if err == nil {
		err = t.callQuota.acquire(member)
	}
	if err != nil {
		t.metrics.count(req, err)
	}
	return err
}

// perform runs an admitted call. Every error is an *api.Error.
func (t *Transport) perform(ctx context.Context, member string, req call.Request) (result json.RawMessage, err error) {
	defer func(began time.Time) {
		if fault := recover(); fault != nil {
			err = t.pipeline.Problem(ctx, req.Operation, fmt.Errorf("panic: %v\n%s", fault, debug.Stack()))
		}
		took := time.Since(began)
		t.metrics.observe(req, took, err)
		if t.log.Enabled(ctx, slog.LevelDebug) {
			t.log.DebugContext(ctx, "call", "operation", operationLabel(req), "member", member, "transport", req.Transport, "code", codeLabel(err), "took", took)
		}
	}(time.Now())
	if mayWait()[req.Operation] {
		var cancel context.CancelFunc
		ctx, cancel = context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(t.draining, cancel)()
	}
	return t.pipeline.Do(ctx, req)
}

// mayWait names the operations that can wait for work, and so are worth interrupting.
var mayWait = sync.OnceValue(func() map[string]bool {
	names := map[string]bool{}
	for _, spec := range api.Operations() {
		names[spec.Name] = spec.InputSchema().Properties["wait_seconds"] != nil
	}
	return names
})

// paged names the reads that answer with a page. None of them waits for a writer or a repository.
var paged = sync.OnceValue(func() map[string]bool {
	names := map[string]bool{}
	for _, spec := range api.Operations() {
		names[spec.Name] = spec.InputSchema().Properties["cursor"] != nil
	}
	return names
})

// decodeStrict reads the input of a route or a socket method that the pipeline does not validate.
func decodeStrict(raw []byte, in any) error {
	if len(bytes.TrimSpace(raw)) == 0 {
		return nil
	}
	if err := jsonsize.Request.Check(raw); err != nil {
		return err
	}
	if !utf8.Valid(raw) || !json.Valid(raw) {
		return words.Refuse(api.CodeInvalid, "request.not_json")
	}
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(in)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mismatch.Field != "" {
		return words.Invalid(mismatch.Field, "input.wrong_value", "value", call.Clip(mismatch.Value, 100))
	} else if ok {
		return words.Refuse(api.CodeInvalid, "request.not_object")
	} else if err != nil {
		field := strings.Trim(strings.TrimPrefix(err.Error(), "json: unknown field "), `"`)
		return words.Invalid(call.Clip(field, 100), "input.unknown_field")
	}
	return nil
}
