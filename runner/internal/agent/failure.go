package agent

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	acp "github.com/coder/acp-go-sdk"

	"uix.su/teamboard/api"
)

// ACP has a code only for a missing login, so the rest is known by the
// providers' words. A quota comes first, since its message may mention a key.
var (
	quotaWords = regexp.MustCompile(`(?i)rate.?limit|quota|usage limit|hit your .{0,20}limit|credit balance|insufficient.(balance|credit)|` +
		`too many requests|resource.exhausted|\b(402|429)\b`)
	loginWords = regexp.MustCompile(`(?i)unauthori[sz]ed|unauthenticated|authenticat(e|ion)|api.?key|not logged in|/login|` +
		`(log|sign) ?in again|token (has |is )?(expired|revoked)|\b401\b`)
	outageWords = regexp.MustCompile(`(?i)overloaded|high demand|unavailable|bad gateway|internal server error|server_error|timed? ?out|` +
		`ECONN|ENOTFOUND|EAI_AGAIN|(unable to|cannot) connect|connection (error|refused|reset)|fetch failed|network|` +
		`stream disconnected|\b(50[0234]|529)\b`)
)

// causedError is an agent's failure, with what is to blame if not the task.
type causedError struct {
	text  string
	cause api.Cause
}

func (b *causedError) Error() string { return b.text }

// Cause tells a provider's outage or a broken login from other errors, for which it is empty.
func Cause(err error) api.Cause {
	var b *causedError
	if errors.As(err, &b) {
		return b.cause
	}
	return ""
}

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
		return &causedError{text, api.CauseLogin}
	}
	return &causedError{text, classify(describe(refusal))}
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
	b := &causedError{text: "the agent exited"}
	if err := s.process.Wait(); err != nil {
		b.text += " (" + err.Error() + ")"
	}
	output := strings.TrimSpace(s.stderr.String())
	if output != "" {
		b.text += ": " + output
	}
	// Only before the session opens: later, the output may be about the task's own code.
	if s.id == "" {
		b.cause = classify(output)
	}
	return b
}

func classify(text string) api.Cause {
	switch {
	case quotaWords.MatchString(text):
		return api.CauseOutage
	case loginWords.MatchString(text):
		return api.CauseLogin
	case outageWords.MatchString(text):
		return api.CauseOutage
	default:
		return ""
	}
}

// describe words an error for a person.
func describe(err error) string {
	var refusal *acp.RequestError
	if !errors.As(err, &refusal) {
		return err.Error()
	}
	return clip(strings.TrimSpace(refusal.Message+" "+unlessEmpty(refusal.Data)), 2000)
}
