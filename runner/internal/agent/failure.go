package agent

import (
	"context"
	"errors"
	"strings"
	"time"

	acp "github.com/coder/acp-go-sdk"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
)

// causedError is an agent's failure, with what is to blame if not the task.
type causedError struct {
	says            words.Phrase
	cause           api.Cause
	full, cannotAsk bool
	resetAt         time.Time
	signIn          string
}

func (b *causedError) Error() string { return b.says.String() }

// Wording lets people read the failure in their language.
func (b *causedError) Wording() api.Wording { return b.says.Wording() }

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
		return words.Error("runner.no_answer", "cause", context.Cause(ctx))
	case !errors.As(err, &refusal):
		return err
	case s.exited(refusal):
		return s.exitError()
	}
	text := words.Of(err).Changed(strings.NewReplacer(refusal.Error(), describe(refusal)).Replace)
	if refusal.Code == acp.NewAuthRequired(nil).Code && refusal.Message == acp.NewAuthRequired(nil).Message {
		return &causedError{says: text, cause: api.CauseLogin, signIn: s.signInCommand()}
	}
	return s.blame(text, describe(refusal))
}

// blame makes an error of text, by what the program's own words say about it.
func (s *Session) blame(text words.Phrase, said string) *causedError {
	b := &causedError{says: text, cause: classify(said)}
	switch {
	// Advice about a full context may mention an upgrade of the plan, but a limit on tokens a minute is no full context.
	case fullWords.MatchString(said) && !rateWords.MatchString(said):
		b.cause, b.full = "", true
	case b.cause == api.CauseOutage:
		b.resetAt = resetTime(said, time.Now().In(s.launch.zone()))
	case b.cause == api.CauseLogin:
		b.signIn = s.signInCommand()
	}
	return b
}

// hiddenFailure finds a failure that the program reported as a turn's ordinary end. The caller holds s.mu.
func (s *Session) hiddenFailure(t *turn, stopReason string) error {
	prefix := s.launch.preset.ErrorPrefix
	said := clip(strings.TrimSpace(t.lastPiece), 2000)
	switch b := s.blame(words.Plain(said), said); {
	case t.failed:
		if said == "" {
			b.says = words.New("runner.turn_failed")
		}
		return b
	// The model may begin a message in the same way, so the rest must be a provider's words too.
	case prefix != "" && !t.messageOver && strings.HasPrefix(said, prefix) && (b.full || b.cause != ""):
		return b
	case stopReason == string(acp.StopReasonMaxTokens) && said == "" && !t.acted:
		return &causedError{says: words.New("runner.context_full"), full: true}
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
	text := words.New("runner.exited")
	if err := s.process.Wait(); err != nil {
		text = words.New("runner.exited_with", "status", err)
	}
	output := strings.TrimSpace(s.stderr.String())
	text = words.Join(": ", text, words.Plain(output))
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
