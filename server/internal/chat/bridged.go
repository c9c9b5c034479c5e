package chat

import (
	"regexp"
	"strings"

	"uix.su/teamboard/api"
)

// Two kinds of message from a bridged chat ask nothing of an agent, and so wake none.

// isBareQuotation reports a message without a word or a file of its sender's own.
func isBareQuotation(in api.ChatSendInput) bool {
	for line := range strings.Lines(in.Text) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '>' {
			return false
		}
	}
	return in.OnBehalfOf != "" && len(in.Attachments) == 0
}

var taskCommand = regexp.MustCompile(`^[/!]task\b`)

// isDictation reports recordings of which the bridge is making a task. It sends them to have their words, and an agent would plan them a second time.
func isDictation(in api.ChatSendInput) bool {
	return in.OnBehalfOf != "" && len(in.Attachments) > 0 && taskCommand.MatchString(in.Text)
}
