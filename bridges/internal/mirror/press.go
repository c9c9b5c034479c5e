package mirror

import (
	"context"
	"strconv"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
)

// press answers an Ask or judges a revision. The tracker decides whether the person may.
func (s *session) press(ctx context.Context, u Update) error {
	if s.Dialect.Reactions && u.Data == "" {
		return s.otherReaction(ctx, u)
	}
	shown, err := s.recordsOf(ctx, u, u.Message)
	if err != nil {
		return err
	}
	if len(shown) > 0 && strings.HasPrefix(shown[0].Subject, subjectRevert) {
		return s.settleRevert(ctx, u, shown[0])
	}
	outcome := "stale"
	if len(shown) > 0 {
		if ask, ok := strings.CutPrefix(shown[0].Subject, subjectAsk); ok {
			outcome, err = s.choose(ctx, u, ask)
		} else if revision, ok := strings.CutPrefix(shown[0].Subject, subjectReview); ok {
			outcome, err = s.judge(ctx, u, revision)
		}
	}
	if api.CodeOf(err) == api.CodeConflict {
		outcome, err = "stale", nil
	}
	if err != nil {
		return err
	}
	return s.acknowledge(ctx, u, s.say(words.New("room."+outcome)))
}

func (s *session) choose(ctx context.Context, u Update, id string) (outcome string, err error) {
	ask, err := api.AskGet.Call(ctx, s.socket, api.AskInput{Ask: id})
	if err != nil {
		return "", err
	}
	for i, option := range options(ask) {
		if u.Data == strconv.Itoa(i) {
			_, err = api.AskAnswer.Call(ctx, s.socket, api.AskAnswerInput{Write: s.writeFor(u), Ask: id, Answer: option})
			return "pressed_answer", err
		}
	}
	return "stale", nil
}

func (s *session) judge(ctx context.Context, u Update, subject string) (outcome string, err error) {
	task, revision, _ := strings.Cut(subject, " ")
	_, err = api.TaskReview.Call(ctx, s.socket, api.TaskReviewInput{Write: s.writeFor(u), Task: task, Revision: revision, Verdict: api.Verdict(u.Data)})
	return "pressed_" + u.Data, err
}

// acknowledge tries once: a service shows the answer to a press only for a few seconds.
func (s *session) acknowledge(ctx context.Context, u Update, text string) error {
	if s.Dialect.Reactions {
		return s.acknowledgeInThread(ctx, u, text)
	}
	if err := s.Service.Acknowledge(ctx, u.Press, clip(text, 180)); err != nil {
		s.Logger.Debug("cannot answer a press", "error", err)
	}
	return ctx.Err()
}
