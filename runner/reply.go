package runner

import (
	"context"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/runner/internal/prompt"
	"uix.su/teamboard/runner/internal/tools"
)

// reply answers messages, with the project's code to read.
func (r *run) reply(ctx context.Context) error {
	brief, err := r.brief(ctx)
	if err != nil {
		return err
	}
	defer r.removeScratch()
	if err := r.openScratch(ctx); err != nil {
		// An answer without the code is better than none.
		r.Git, brief.Run.Git = nil, nil
		brief.Remarks = append(brief.Remarks, "The project's code is not available: "+r.text(err.Error(), maxReason))
		if err := r.openScratch(ctx); err != nil {
			return err
		}
	}
	return r.converse(ctx, brief)
}

// answer posts a turn's final text, unless the agent has answered by itself, and reports whether the turn dealt with its messages.
func (r *run) answer(ctx context.Context, endpoint *tools.Endpoint, text string) (bool, error) {
	text = strings.TrimSpace(text)
	if endpoint.Spoke() || strings.Trim(text, "`*. ") == prompt.Silence {
		return true, nil
	}
	if text == "" {
		return endpoint.Wrote(), nil
	}
	_, err := api.ChatSend.Call(ctx, r.w.socket, api.ChatSendInput{
		Write: api.Write{Run: r.ID}, ReplyTo: r.replyTo(), Text: r.text(text, maxOutput)})
	return true, err
}

func (r *run) replyTo() int64 {
	if len(r.messages) == 0 {
		return 0
	}
	return r.messages[len(r.messages)-1].Seq
}
