package mcp

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"uix.su/teamboard/api"
)

// Unread is the Trailer for a client that works without a runner: the messages
// that have reached its live runs. Asking names each run, and so renews its lease.
// A failure adds nothing, and the messages wait for the next call.
func Unread(ctx context.Context, caller api.Caller) string {
	me, err := api.MemberMe.Call(ctx, caller, api.Empty{})
	if err != nil || me.Kind != api.KindAgent {
		return ""
	}
	runs, err := api.RunList.Call(ctx, caller, api.RunListInput{Member: me.Name, State: api.RunLive})
	if err != nil {
		return ""
	}
	var messages []api.Event
	for _, run := range runs.Items {
		if unread, err := api.ChatUnread.Call(ctx, caller, api.ChatUnreadInput{RunWrite: api.RunWrite{Run: run.ID}}); err == nil {
			messages = append(messages, unread.Messages...)
		}
	}
	return quote(messages)
}

// quote marks every line of a message, so that its text cannot pass for another author's.
func quote(messages []api.Event) string {
	if len(messages) == 0 {
		return ""
	}
	var text strings.Builder
	text.WriteString("New messages for you. Answer with chat_send and reply_to.\n")
	for _, message := range messages {
		author := message.Actor
		if message.Data.Guest != "" {
			author = fmt.Sprintf("the guest %q", message.Data.Guest)
		}
		if message.Data.Voice != nil {
			author += ", by voice (words may be misheard),"
		}
		fmt.Fprintf(&text, "\nFrom %s in %s, seq %d:\n> %s\n", author, cmp.Or(message.Task, message.Project, "the team room"),
			message.Seq, strings.ReplaceAll(message.Data.Text, "\n", "\n> "))
		for _, file := range message.Data.Attachments {
			fmt.Fprintf(&text, "Attached: %q, file id %s\n", file.Path, file.ID)
		}
	}
	return text.String()
}
