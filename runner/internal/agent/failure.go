package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	acp "github.com/coder/acp-go-sdk"

	"uix.su/teamboard/api"
)

// causedError is an agent's failure, with what is to blame if not the task.
type causedError struct {
	text            string
	cause           api.Cause
	full, cannotAsk bool
	resetAt         time.Time
	signIn          string
}

func (b *causedError) Error() string { return b.text }

func caused(err error) causedError {
	if b, ok := errors.AsType[*causedError](err); ok {
		return *b
	}
	return causedError{}
}

// Cause tells a provider's outage or a broken login from other errors, for which it is empty.
func Cause(err error) api.Cause { return caused(err).cause }

// Full reports a session whose context has no room left, and which would fail every further prompt.
func Full(err error) bool { return caused(err).full }

// ResetAt is when the limit behind an outage ends, and zero if the program did not say.
func ResetAt(err error) time.Time { return caused(err).resetAt }

// SignIn is the command that mends a broken login, if the preset knows one.
func SignIn(err error) string { return caused(err).signIn }

// failure says truthfully why a request failed.
func (s *Session) failure(ctx context.Context, err error) error {
	var refusal *acp.RequestError
	switch {
	case ctx.Err() != nil:
		return fmt.Errorf("the agent did not answer: %w", context.Cause(ctx))
	case !errors.As(err, &refusal):
		return err
	case s.exited(refusal):
		return s.exitError()
	}
	text := strings.Replace(err.Error(), refusal.Error(), describe(refusal), 1)
	if refusal.Code == acp.NewAuthRequired(nil).Code && refusal.Message == acp.NewAuthRequired(nil).Message {
		return &causedError{text: text, cause: api.CauseLogin, signIn: s.signInCommand()}
	}
	return s.blame(text, describe(refusal))
}

// blame makes an error of text, by what the program's own words say about it.
func (s *Session) blame(text, words string) *causedError {
	b := &causedError{text: text, cause: classify(words)}
	switch {
	// Advice about a full context may mention an upgrade of the plan, but a limit on tokens a minute is no full context.
	case fullWords.MatchString(words) && !rateWords.MatchString(words):
		b.cause, b.full = "", true
	case b.cause == api.CauseOutage:
		b.resetAt = resetTime(words, time.Now().In(s.launch.zone()))
	case b.cause == api.CauseLogin:
		b.signIn = s.signInCommand()
	}
	return b
}

// hiddenFailure finds a failure that the program reported as a turn's ordinary end. The caller holds s.mu.
func (s *Session) hiddenFailure(t *turn, stopReason string) error {
	prefix := s.launch.preset.ErrorPrefix
	words := clip(strings.TrimSpace(t.lastPiece), 2000)
	switch b := s.blame(words, words); {
	case t.failed:
		b.text = cmp.Or(b.text, "the agent's turn failed")
		return b
	// The model may begin a message in the same way, so the rest must be a provider's words too.
	case prefix != "" && !t.messageOver && strings.HasPrefix(words, prefix) && (b.full || b.cause != ""):
		return b
	case stopReason == string(acp.StopReasonMaxTokens) && words == "" && !t.acted:
		return &causedError{text: "the agent's context is full", full: true}
	default:
		return nil
	}
}

// exited tells the SDK's own errors, for a pipe that closed, from an agent's answers.
func (s *Session) exited(refusal *acp.RequestError) bool {
	data := string(refusal.Data)
	if !strings.Contains(data, "peer disconnected") && !strings.Contains(data, "closed pipe") {
		return false
	}
	select {
	case <-s.process.Done():
	case <-time.After(cancelGrace):
		s.process.Stop()
	}
	return true
}

func (s *Session) exitError() error {
	text := "the agent exited"
	if err := s.process.Wait(); err != nil {
		text += " (" + err.Error() + ")"
	}
	output := strings.TrimSpace(s.stderr.String())
	if output != "" {
		text += ": " + output
	}
	// Once the session is open, the output may be about the task's own code.
	if s.id != "" {
		output = ""
	}
	return s.blame(text, output)
}

// describe words an error for a person.
func describe(err error) string {
	var refusal *acp.RequestError
	if !errors.As(err, &refusal) {
		return err.Error()
	}
	return clip(strings.TrimSpace(refusal.Message+" "+unlessEmpty(refusal.Data)), 2000)
}
