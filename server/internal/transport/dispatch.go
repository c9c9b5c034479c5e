package transport

import (
	"context"
	"encoding/json"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
)

func (s *socket) dispatch(frame []byte) {
	rpc, refusal := parseRequest(frame, s.reader)
	if refusal != nil {
		s.send(refusal)
		return
	}
	if rpc.Method == api.NotifyCancel {
		s.cancelCall(rpc)
		return
	}
	req := call.Request{Token: s.token, Operation: rpc.Method, Input: rpc.Params, Transport: call.Socket, Language: s.reader.Language}
	s.presence.Touch(s.member, req.Transport)
	if err := s.admit(s.member, req); err != nil {
		s.answer(rpc, nil, err)
		return
	}
	// These two run in the order of the frames, so a write sent right after them is seen.
	switch rpc.Method {
	case api.EventSubscribe.Name:
		s.subscribe(rpc, req)
	case api.RunWatch.Name:
		s.watch(rpc, req)
	default:
		if s.start(rpc, req) {
			return
		}
		s.answer(rpc, nil, errStopping)
	}
	s.callQuota.release(s.member)
}

// start runs a call beside the others. Only a call that may wait ends with the
// socket: any other finishes, and a repeat with its key gets the result.
func (s *socket) start(rpc rpcRequest, req call.Request) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stopped {
		return false
	}
	ctx, done := s.life, func() {}
	if mayWait()[rpc.Method] {
		ctx, done = s.cancellable(string(rpc.ID))
	}
	s.calls.Go(func() {
		defer s.callQuota.release(s.member)
		if paged()[rpc.Method] {
			select {
			case s.pages <- struct{}{}:
				defer func() { <-s.pages }()
			case <-s.ctx.Done():
				return // nobody is left to read it
			}
		}
		result, err := s.perform(withRequestID(ctx, s.id+"/"+string(rpc.ID)), s.member, req)
		done()
		s.answer(rpc, result, err)
	})
	return true
}

// cancellable is called under mu.
func (s *socket) cancellable(id string) (ctx context.Context, done func()) {
	ctx, cancel := context.WithCancel(s.ctx)
	if s.waiting == nil {
		s.waiting = map[string]*context.CancelFunc{}
	}
	s.waiting[id] = &cancel
	return ctx, func() {
		cancel()
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.waiting[id] == &cancel {
			delete(s.waiting, id)
		}
	}
}

func (s *socket) cancelCall(rpc rpcRequest) {
	var target struct {
		ID json.RawMessage `json:"id"`
	}
	err := decodeStrict(rpc.Params, &target)
	s.mu.Lock()
	cancel := s.waiting[string(target.ID)]
	s.mu.Unlock()
	if cancel != nil {
		(*cancel)()
	}
	s.answer(rpc, json.RawMessage("{}"), err)
}

func (s *socket) finishCalls() {
	s.mu.Lock()
	s.stopped = true
	s.mu.Unlock()
	s.calls.Wait()
}

func (s *socket) answer(rpc rpcRequest, result json.RawMessage, err error) {
	switch {
	case rpc.ID == nil:
	case err != nil:
		s.send(refusalFrame(rpc, s.reader.Word(s.pipeline.Problem(s.ctx, rpc.Method, err))))
	default:
		s.send(resultFrame(rpc.ID, result))
	}
}
