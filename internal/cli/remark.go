package cli

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/tidwall/gjson"

	"uix.su/teamboard/api"
)

// nameDependents follows a cancellation. The task is cancelled by then, so a failure here is only a remark too.
func nameDependents(cmd *cobra.Command, c api.Caller, spec *api.Spec, result json.RawMessage) {
	task := gjson.ParseBytes(result)
	if spec != api.TaskMove.Spec || task.Get("status").String() != string(api.StatusCancelled) {
		return
	}
	key := task.Get("key").String()
	found, err := api.TaskDependents.Call(cmd.Context(), c, api.TaskDependentsInput{Tasks: []string{key}})
	if err != nil || found.Count+found.Elsewhere == 0 {
		return
	}
	cmd.PrintErrf("These tasks depend on %s, and wait until somebody says in the inbox whether they go on without it:\n", key)
	for _, dependent := range found.Items {
		cmd.PrintErrf("  %s  %s\n", dependent.Key, printable(dependent.Title))
	}
	if more := found.Count + found.Elsewhere - len(found.Items); more > 0 {
		cmd.PrintErrf("  %d that are not shown here\n", more)
	}
	cmd.PrintErrf("To take this back: teamboard task move %s todo\n", key)
}

// repliesLeft is called before a deletion, and returns the remark that follows it: the replies that stay, and may repeat the message.
func repliesLeft(cmd *cobra.Command, c api.Caller, spec *api.Spec, input any) (remark string) {
	if spec != api.ChatDelete.Spec {
		return ""
	}
	var in api.ChatDeleteInput
	if data, err := json.Marshal(input); err != nil || json.Unmarshal(data, &in) != nil {
		return "" // the deletion itself says what is wrong
	}
	replies, _ := api.ChatReplies.Call(cmd.Context(), c, api.ChatRepliesInput{Seq: in.Seq})
	for _, reply := range replies.Items {
		if !slices.Contains(in.Replies, reply.Seq) {
			remark += fmt.Sprintf("  %d  %s\n", reply.Seq, printable(reply.Author))
		}
	}
	if remark == "" {
		return ""
	}
	return "These replies stay, and may repeat its words. Read them, and delete any that does:\n" + remark
}

// withoutDisabled takes the disabled members out of the rows of a table, and names them in a remark.
func withoutDisabled(items gjson.Result) (rest gjson.Result, remark string) {
	var rows, names []string
	for _, member := range items.Array() {
		if member.Get("disabled").Bool() {
			names = append(names, member.Get("name").String())
		} else {
			rows = append(rows, member.Raw)
		}
	}
	if len(names) > 0 {
		remark = "Disabled: " + strings.Join(names, ", ") + ".\n"
	}
	return gjson.Parse("[" + strings.Join(rows, ",") + "]"), remark
}
