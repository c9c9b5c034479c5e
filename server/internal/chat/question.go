package chat

import (
	"context"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/ask"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/run"
)

// openQuestion opens a reply run for one question alone, so that the run's end says whether people are needed.
func openQuestion(ctx context.Context, tx *call.Tx, question ask.Addressed, leaseSeconds int) (out api.Messages, err error) {
	asked, err := FindEvent(ctx, tx, question.Event)
	if err != nil {
		return out, err
	}
	// A runner that knows nothing of such questions shows its model only the text.
	if asked.Data.Text = asked.Data.Ask.Text; len(asked.Data.Ask.Options) > 0 {
		asked.Data.Text += "\n\n- " + strings.Join(asked.Data.Ask.Options, "\n- ")
	}
	reply := run.Run{Origin: question.Origin}
	reply.Run = api.Run{ID: run.NewID(), Kind: api.RunReply, Project: asked.Project, Task: asked.Task}
	if reply.Git, err = codeFor(ctx, tx, asked.Project, asked.Task); err != nil {
		return out, err
	}
	if reply, err = run.Start(ctx, tx, reply, leaseSeconds); err != nil {
		return out, err
	}
	return api.Messages{Run: &reply.Run, Messages: []api.Event{asked}}, ask.HandTo(ctx, tx, question.ID, reply.ID)
}
