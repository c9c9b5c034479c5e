package mirror

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
)

// The codes of the warnings that the board shows, beside those of package api.
const (
	warnPrivacy     = "privacy_mode"
	warnCannotPost  = "cannot_post"
	warnNoTopics    = "no_topics"
	warnOtherPoller = "another_poller"
)

const (
	// failuresTolerated in a row pass unannounced, since every service drops a call now and then.
	failuresTolerated = 2
	// answerTime is longer than any poll waits, and shorter than what is left of a lease that is being renewed.
	answerTime = 14 * time.Second
	// rivalSeconds is how long another poller is remembered. Two pollers take turns, so one good poll proves nothing.
	rivalSeconds = 30
)

var errNoAnswer = errors.New("the chat service does not answer in time")

// way is a direction of the traffic. A service may well answer polls and fail every post.
type way int

const (
	reading way = iota
	writing
)

// health is what the bridge knows of its connection. The session's mu guards it.
type health struct {
	// warnings holds the detail of each warning that is raised, by its code.
	warnings map[string]string
	failures [2]int
	// accepted is set once the service has taken the token, and rivalAt when it last named another poller.
	accepted bool
	rivalAt  time.Time
}

// observe learns from the outcome of a call to the service. A refusal is an answer too.
func (s *session) observe(way way, err error) {
	switch {
	case errors.Is(err, context.Canceled), api.CodeOf(err) != "":
	case errors.Is(err, ErrUnauthorized):
		s.warn(api.BridgeUnreachable, false)
		s.raise(api.BridgeTokenRefused, err)
	case isAnswer(err):
		var failing bool
		s.locked(func() {
			s.health.failures[way], s.health.accepted = 0, true
			failing = max(s.health.failures[reading], s.health.failures[writing]) > failuresTolerated
		})
		s.warn(api.BridgeTokenRefused, false)
		if !failing {
			s.warn(api.BridgeUnreachable, false)
		}
	default:
		var failing bool
		s.locked(func() {
			if s.health.failures[way]++; errors.Is(err, errNoAnswer) || errors.Is(err, context.DeadlineExceeded) {
				s.health.failures[way] += failuresTolerated // that has taken long enough
			}
			failing = s.health.failures[way] > failuresTolerated
		})
		if failing {
			s.warn(api.BridgeTokenRefused, false)
			s.raise(api.BridgeUnreachable, err)
		}
	}
}

func isAnswer(err error) bool {
	_, busy := errors.AsType[*BusyError](err)
	_, moved := errors.AsType[*MovedError](err)
	return err == nil || busy || moved ||
		slices.ContainsFunc([]error{ErrRefused, ErrCannotPost, ErrTopicGone, ErrOtherPoller}, func(answer error) bool { return errors.Is(err, answer) })
}

// observePoll is observe for the listener, who alone meets other pollers.
func (s *session) observePoll(err error) {
	s.observe(reading, err)
	var rivalAt time.Time
	s.locked(func() {
		if errors.Is(err, ErrOtherPoller) {
			s.health.rivalAt = time.Now()
		}
		rivalAt = s.health.rivalAt
	})
	if errors.Is(err, ErrOtherPoller) {
		s.raise(warnOtherPoller, err)
	} else if err == nil && time.Since(rivalAt) > rivalSeconds*s.Second {
		s.warn(warnOtherPoller, false)
	}
}

// within ends a call to the service at a deadline, and blames the service only if it had its time.
func within(ctx context.Context, deadline time.Time, call func(ctx context.Context) error) error {
	attempt, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	hadTime := time.Until(deadline) >= answerTime
	switch err := call(attempt); {
	case err == nil || attempt.Err() == nil:
		return err
	case ctx.Err() == nil && hadTime:
		return errNoAnswer
	}
	return context.Canceled
}

// warn raises or clears a warning on the board.
func (s *session) warn(code string, on bool) {
	if on {
		s.raise(code, nil)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, raised := s.health.warnings[code]; raised {
		delete(s.health.warnings, code)
		s.Logger.Info("a warning no longer holds", "code", code)
		signal(s.changed)
	}
}

// raise keeps the first cause, since each change is an event in the log, and an error's text may differ every time.
func (s *session) raise(code string, cause error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, raised := s.health.warnings[code]; raised {
		return
	}
	warning := api.BridgeWarning{Code: code}
	if cause != nil {
		// An error may quote any bytes that a server sent, and the tracker would refuse the lease along with them.
		warning.Detail = clip(strings.Join(strings.FieldsFunc(cause.Error(), func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }), " "), 300)
	}
	s.health.warnings[code] = warning.Detail
	s.Logger.Warn(words.OfBridgeWarning(s.Name, s.name, warning).String(), "code", code, "detail", warning.Detail)
	signal(s.changed)
}

// inherit takes over the warnings that the tracker has kept from the last instance. The caller holds mu.
func (s *session) inherit(warnings []api.BridgeWarning) {
	for _, warning := range warnings {
		s.health.warnings[warning.Code] = warning.Detail
	}
}

// raised lists the warnings for the tracker. The caller holds mu.
func (s *session) raised() (warnings []api.BridgeWarning) {
	for _, code := range slices.Sorted(maps.Keys(s.health.warnings)) {
		warning := api.BridgeWarning{Code: code, Detail: s.health.warnings[code]}
		warning.Text = words.OfBridgeWarning(s.Name, s.name, warning).In(s.bridge.Language)
		warnings = append(warnings, warning)
	}
	return warnings
}
