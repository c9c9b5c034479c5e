// Package reply has the agent answer messages, with the project's code to read.
package reply

import (
	"context"
	"errors"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/runner/internal/checkout"
	"uix.su/teamboard/runner/internal/conversation"
	"uix.su/teamboard/runner/internal/prompt"
	"uix.su/teamboard/runner/internal/run"
	"uix.su/teamboard/runner/internal/tools"
	"uix.su/teamboard/runner/internal/workspace"
)

// Kind performs reply runs.
type Kind struct {
	tracker    api.Caller
	workspaces *workspace.Opener
	model      *conversation.Model
}

// New returns a Kind.
func New(tracker api.Caller, workspaces *workspace.Opener, model *conversation.Model) *Kind {
	return &Kind{tracker: tracker, workspaces: workspaces, model: model}
}

// Perform implements run.Kind.
func (k *Kind) Perform(ctx context.Context, r *run.Run) error {
	brief, err := k.model.Brief(ctx, r)
	if err != nil {
		return err
	}
	scratch := k.workspaces.Scratch(r)
	defer scratch.Remove()
	answered := k.answered(ctx, r)
	asked := false
	w := revisit(ctx, r, scratch, brief, answered)
	if w == nil {
		if w, err = open(ctx, r, scratch, brief, answered); err != nil {
			return err
		}
		defer func() { k.remember(r, w, answered, asked || r.Lease.Asked()) }()
	}
	return k.model.Converse(ctx, w, brief, conversation.Terms{
		Goal: words.New("runner.goal_answer"),
		// A reply has no task to change anything for, and should not call a person to look at code.
		ReadOnly: true,
		AfterTurn: func(ctx context.Context, endpoint *tools.Endpoint, text string) (bool, error) {
			asked = prompt.Asks(text)
			return k.answer(ctx, r, endpoint, text)
		},
	})
}

// revisit returns the task's own checkout and session, if the agent is asked about what it has submitted and still has them.
func revisit(ctx context.Context, r *run.Run, scratch *workspace.Scratch, brief *prompt.Brief, answered checkout.Question) *workspace.Workspace {
	task := brief.Task
	if answered.Run != "" || task == nil || task.LastHolder != r.Member || (task.Status != api.StatusInReview && task.Status != api.StatusDone) {
		return nil
	}
	w, err := scratch.Revisit(ctx, task.Task)
	if err != nil {
		r.Transcript.Note("The task's own session cannot be used, so a new one answers: " + r.Reason(err.Error()))
	}
	return w
}

func open(ctx context.Context, r *run.Run, scratch *workspace.Scratch, brief *prompt.Brief, answered checkout.Question) (*workspace.Workspace, error) {
	w, err := scratch.OpenReply(ctx, answered)
	if err == nil {
		return w, nil
	}
	// An answer without the code is better than none.
	r.Git, brief.Run.Git = nil, nil
	brief.Remarks = append(brief.Remarks, "The project's code is not available: "+r.Reason(err.Error()))
	return scratch.OpenReply(ctx, answered)
}

// answer posts a turn's final text, unless the agent has answered by itself, and reports whether the turn dealt with its messages.
func (k *Kind) answer(ctx context.Context, r *run.Run, endpoint *tools.Endpoint, text string) (bool, error) {
	text = strings.TrimSpace(text)
	if endpoint.Spoke() || strings.Trim(text, "`*. ") == prompt.Silence {
		return true, nil
	}
	if text == "" {
		return endpoint.Wrote(), nil
	}
	_, err := api.ChatSend.Call(ctx, k.tracker, api.ChatSendInput{
		Write: api.Write{Run: r.ID}, ReplyTo: r.ReplyTo(), Text: r.Redact(text, run.MaxOutput)})
	// The only message was deleted meanwhile. With others beside it the run fails, so that those are answered afresh.
	if refusal, ok := errors.AsType[*api.Error](err); ok && refusal.Field == "reply_to" && len(r.Messages) == 1 {
		return true, nil
	}
	return true, err
}
