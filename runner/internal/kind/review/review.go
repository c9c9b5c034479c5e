// Package review gives a fresh session exactly what was submitted, for a verdict.
package review

import (
	"context"

	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/runner/internal/conversation"
	"uix.su/teamboard/runner/internal/executor"
	"uix.su/teamboard/runner/internal/run"
	"uix.su/teamboard/runner/internal/workspace"
)

// Kind performs review runs.
type Kind struct {
	workspaces *workspace.Opener
	executor   *executor.Executor
	model      *conversation.Model
}

// New returns a Kind.
func New(workspaces *workspace.Opener, executor *executor.Executor, model *conversation.Model) *Kind {
	return &Kind{workspaces: workspaces, executor: executor, model: model}
}

// Perform implements run.Kind.
func (k *Kind) Perform(ctx context.Context, r *run.Run) error {
	brief, err := k.model.Brief(ctx, r)
	if err != nil {
		return err
	}
	scratch := k.workspaces.Scratch(r)
	defer scratch.Remove()
	w, err := scratch.OpenSubmission(ctx, brief.Task.Submitted)
	if err != nil {
		return err
	}
	// A change that breaks the setup is for the reviewer to reject.
	if err := k.executor.SetUp(ctx, w); err != nil {
		brief.Remarks = append(brief.Remarks, "On this change, "+r.Reason(err.Error()))
	}
	return k.model.Converse(ctx, w, brief, conversation.Terms{Goal: words.New("runner.goal_verdict")})
}
