package reply

import (
	"context"
	"slices"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/runner/internal/checkout"
	"uix.su/teamboard/runner/internal/run"
	"uix.su/teamboard/runner/internal/workspace"
)

// chatPatience is how long the next message of whoever was asked in the chat counts as the answer.
const chatPatience = 24 * time.Hour

// answered finds the question that the run's messages answer. It is zero if there is none.
func (k *Kind) answered(ctx context.Context, r *run.Run) checkout.Question {
	open := k.workspaces.Questions().All()
	for _, m := range r.Messages {
		if m.Data.Answers == "" {
			continue
		}
		ask, _ := api.AskGet.Call(ctx, k.tracker, api.AskInput{Ask: m.Data.Answers}) // without it, the answer gets a new session
		if i := slices.IndexFunc(open, func(q checkout.Question) bool { return q.Run == ask.Run }); i >= 0 {
			return open[i]
		}
	}
	for _, q := range open {
		here := q.Project == r.Project && q.Task == r.Task && r.StartedAt.Sub(q.Session.Since) < chatPatience
		if here && slices.ContainsFunc(r.Messages, func(m api.Event) bool { return m.Actor == q.To }) {
			return q
		}
	}
	return checkout.Question{}
}

// remember keeps the session of a run that has asked something, in place of the one that it went on with.
func (k *Kind) remember(r *run.Run, w *workspace.Workspace, answered checkout.Question, asked bool) {
	var next []checkout.Question
	if session := w.Record().Session; asked && session.ID != "" && len(r.Messages) > 0 {
		next = append(next, checkout.Question{Run: r.ID, Project: r.Project, Task: r.Task,
			To: r.Messages[len(r.Messages)-1].Actor, Dir: w.Dir.Path, Session: session})
	} else if answered.Run == "" {
		return
	}
	if err := k.workspaces.Questions().Replace(answered.Run, next...); err != nil {
		r.Log.Warn("cannot store the session for the answer", "error", err)
	}
}
