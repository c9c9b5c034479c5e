package mirror

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/internal/richtext"
)

// subjectThread is followed by the key of the task whose thread a post starts.
const subjectThread = "thread "

func isDecision(shown api.BridgeMessage) bool {
	return strings.HasPrefix(shown.Subject, subjectAsk) || strings.HasPrefix(shown.Subject, subjectReview)
}

// postInThread chooses the flat thread for every post of a card. A decision starts its own,
// since a reply can name only a thread, and must not be taken for the answer to another.
func (s *session) postInThread(ctx context.Context, c card, post Post, state map[string]string) error {
	post.ReplyTo = c.replyTo
	switch {
	case len(c.buttons) > 0 || slices.ContainsFunc(c.about, isDecision):
		post.ReplyTo = ""
	case c.replyTo == "" && c.isTalkOfOneTask():
		return s.postInTasksThread(ctx, c, post, state)
	}
	return s.postAsPlaced(ctx, c, post, state)
}

func (c card) isTalkOfOneTask() bool {
	return len(c.about) > 0 && !slices.ContainsFunc(c.about, func(m api.BridgeMessage) bool {
		return m.Task == "" || m.Task != c.about[0].Task || m.Seq == 0 || m.Subject == subjectDigest
	})
}

// postInTasksThread starts the thread if there is none, or if it was deleted, which the bridge may not have seen.
func (s *session) postInTasksThread(ctx context.Context, c card, post Post, state map[string]string) error {
	project, task := c.about[0].Project, c.about[0].Task
	heads, err := s.find(ctx, api.BridgeFindInput{Subject: subjectThread + task})
	if err != nil {
		return err
	}
	for _, head := range slices.Backward(heads) {
		post.ReplyTo, post.InThread = head.ID, true
		if err := s.postAsPlaced(ctx, c, post, state); !errors.Is(err, ErrThreadGone) {
			return err
		}
		head.Subject = ""
		if err := s.save(ctx, nil, head); err != nil {
			return err
		}
	}
	title, err := s.threadTitle(ctx, task)
	if err != nil {
		return err
	}
	head := card{about: []api.BridgeMessage{{Project: project, Task: task, Subject: subjectThread + task}}}
	if err := s.postAsPlaced(ctx, head, Post{Text: title, Silent: c.silent || s.quiet(time.Now())}, nil); err != nil && !errors.Is(err, ErrRefused) {
		return err
	}
	post.ReplyTo, post.InThread = head.about[0].ID, false
	return s.postAsPlaced(ctx, c, post, state)
}

func (s *session) threadTitle(ctx context.Context, key string) (richtext.Text, error) {
	task, err := api.TaskGet.Call(ctx, s.socket, api.TaskInput{Task: key})
	if api.CodeOf(err) == api.CodeNotFound {
		err = nil
	}
	return richtext.Join(" · ", s.thread("", key), richtext.Bold(task.Title)), err
}

// retitleThread writes a task's present title over one that has been erased.
func (s *session) retitleThread(ctx context.Context, task string) error {
	heads, err := s.find(ctx, api.BridgeFindInput{Subject: subjectThread + task})
	if err != nil || len(heads) == 0 {
		return err
	}
	title, err := s.threadTitle(ctx, task)
	if err != nil {
		return err
	}
	for _, head := range heads {
		if err := s.edit(ctx, head.ID, title); err != nil && !errors.Is(err, ErrRefused) {
			return err
		}
	}
	return nil
}

// answered returns what the message shows that u answers. In a flat thread that is the
// decision which starts the thread, or else the service's guess if the board has that message.
func (s *session) answered(ctx context.Context, u Update) ([]api.BridgeMessage, error) {
	guess, err := s.recordsOf(ctx, u, u.ReplyTo)
	if err != nil || u.Thread == "" || u.Thread == u.ReplyTo {
		return guess, err
	}
	first, err := s.recordsOf(ctx, u, u.Thread)
	if err != nil || slices.ContainsFunc(first, isDecision) || len(guess) == 0 || guess[0].Seq == 0 {
		return first, err
	}
	return guess, nil
}
