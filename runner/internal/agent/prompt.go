package agent

import (
	"context"
	"encoding/base64"
	"errors"
	"strings"
	"sync/atomic"
	"time"

	acp "github.com/coder/acp-go-sdk"

	"uix.su/teamboard/api"
)

const (
	// cancelGrace is how long an agent has to end a cancelled turn.
	cancelGrace = 5 * time.Second

	afterDenial = "That request was denied. Do not repeat it: find another way, or say what you cannot do."
	maxDenials  = 10
)

// Picture is an image in a prompt.
type Picture struct {
	MIME string
	Data []byte
}

// Turn is how the agent answered a prompt.
type Turn struct {
	// Text is its last message: what it said after its last tool call, or else before.
	Text       string
	StopReason string
	// Cancelled says that Cancel or the context cut the turn short.
	Cancelled bool
}

// turn is a prompt in progress. Session.mu guards the message and what follows it.
type turn struct {
	// ctx ends when the turn is cancelled or over.
	ctx    context.Context
	cancel context.CancelFunc
	denied atomic.Bool

	message     strings.Builder
	messageOver bool
	// lastPiece is the last piece of text, failed is Codex's word that it was an error, and acted says that a tool was called.
	lastPiece     string
	failed, acted bool
}

// Prompt sends one prompt and waits for the turn to end. When ctx ends, the
// turn is cancelled and the error is ctx's cause.
func (s *Session) Prompt(ctx context.Context, text string, pictures ...Picture) (Turn, error) {
	t := &turn{}
	t.ctx, t.cancel = context.WithCancel(ctx)
	defer t.cancel()
	s.setTurn(t)
	defer s.setTurn(nil)

	// The request outlives a cancellation, so that the turn's usage still arrives.
	waiting, giveUp := context.WithCancel(context.WithoutCancel(ctx))
	defer giveUp()
	stop := context.AfterFunc(t.ctx, func() { s.interrupt(waiting) })
	answer, err := s.converse(waiting, t, s.blocks(text, pictures))
	cancelled := !stop()

	s.mu.Lock()
	result := Turn{Text: strings.TrimSpace(clip(t.message.String(), maxText)), StopReason: answer.StopReason,
		Cancelled: cancelled}
	hidden := s.hiddenFailure(t, answer.StopReason)
	s.mu.Unlock()
	var refusal *acp.RequestError
	switch {
	case ctx.Err() != nil:
		return result, context.Cause(ctx)
	case err == nil && !cancelled:
		return result, hidden
	case err == nil, cancelled && errors.As(err, &refusal) && !s.exited(refusal):
		// Some agents answer a cancellation with an error.
		return result, nil
	default:
		return result, s.failure(ctx, err)
	}
}

// converse prompts, and prompts again an agent that takes a denial for the
// end of its turn, as Codex, OpenCode 2, Qwen and Copilot do.
func (s *Session) converse(ctx context.Context, t *turn, prompt []acp.ContentBlock) (promptAnswer, error) {
	for denials := 0; ; denials++ {
		answer, err := acp.SendRequest[promptAnswer](s.conn, ctx, acp.AgentMethodSessionPrompt,
			acp.PromptRequest{SessionId: s.id, Prompt: prompt})
		s.reportUsage(func(m *meter) { m.addTokens(answer.Usage, s.launch.preset.TotalsTokens) })
		stopped := answer.StopReason == string(acp.StopReasonCancelled) || err == nil && s.launch.preset.StopsAtDenial
		gaveUp := t.denied.Swap(false) && stopped && t.ctx.Err() == nil
		if !gaveUp || denials == maxDenials {
			return answer, err
		}
		s.emit(api.Entry{Kind: api.EntryPrompt, Text: afterDenial})
		s.mu.Lock()
		t.messageOver = true
		s.mu.Unlock()
		prompt = s.blocks(afterDenial, nil)
	}
}

// Cancel interrupts the turn in progress, if any. Its Prompt then returns.
func (s *Session) Cancel() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.turn != nil {
		s.turn.cancel()
	}
}

// interrupt asks the agent to end its turn, and ends an agent that will not.
func (s *Session) interrupt(waiting context.Context) {
	// Apart, because the write blocks if the agent has stopped reading. It
	// repeats because the first may overtake the prompt itself.
	go func() {
		for waiting.Err() == nil {
			_ = s.conn.SendNotification(waiting, acp.AgentMethodSessionCancel, acp.CancelNotification{SessionId: s.id})
			time.Sleep(time.Second)
		}
	}()
	select {
	case <-waiting.Done():
	case <-time.After(cancelGrace):
		s.note("The agent ignored a cancellation, and was ended.")
		s.process.Stop()
	}
}

func (s *Session) setTurn(t *turn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.turn, s.lastActive = t, time.Now()
	clear(s.tools)
}

func (s *Session) blocks(text string, pictures []Picture) []acp.ContentBlock {
	if len(pictures) > 0 && !s.abilities.PromptCapabilities.Image {
		s.note("The agent takes no pictures, so they were left out of the prompt.")
		pictures = nil
	}
	blocks := []acp.ContentBlock{acp.TextBlock(text)}
	for _, p := range pictures {
		blocks = append(blocks, acp.ImageBlock(base64.StdEncoding.EncodeToString(p.Data), p.MIME))
	}
	return blocks
}
