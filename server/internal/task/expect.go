package task

import (
	"context"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
)

// unchanged holds an edit against the task as task.get shows it, where the policy that a person reads is the effective one.
func (s *Set) unchanged(ctx context.Context, t *Task, in api.TaskUpdateInput) error {
	if in.Expect == nil {
		return nil
	}
	shown := struct {
		api.Task
		Policy      api.Policy `json:"policy"`
		Attachments []string   `json:"attachments"`
	}{t.withTexts(t.card()), s.Policy(t), []string{}}
	if _, expected := (*in.Expect)["attachments"]; expected {
		files, err := Files(ctx, s.Tx, t, Attachment)
		if err != nil {
			return err
		}
		for _, file := range files {
			shown.Attachments = append(shown.Attachments, file.ID)
		}
	}
	return call.Unchanged(in.Expect, in, shown)
}
