package cli

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/tidwall/gjson"

	"uix.su/teamboard/api"
)

const completionTimeout = 2 * time.Second

// source is a list whose items name what a field can hold.
type source struct {
	list       *api.Spec
	key, label string
}

var (
	tasks   = source{api.TaskList.Spec, "key", "title"}
	members = source{api.MemberList.Spec, "name", "kind"}
	sources = map[string]source{
		"task": tasks, "parent": tasks, "depends-on": tasks,
		"member": members, "assignee": members, "responder": members,
		"project":  {api.ProjectList.Spec, "key", "name"},
		"template": {api.TemplateList.Spec, "name", "description"},
	}
)

// complete offers a field's choices, or asks the tracker. It stays silent when that fails.
func (f *field) complete(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	from, listed := sources[f.name()]
	c, err := connect()
	if !listed || err != nil {
		return choices(f.schema), cobra.ShellCompDirectiveNoFileComp
	}
	ctx, cancel := context.WithTimeout(cmd.Context(), completionTimeout)
	defer cancel()
	input := map[string]any{"limit": api.MaxLimit}
	if from == tasks {
		input["order"] = "updated"
	}
	var page json.RawMessage
	_ = c.Call(ctx, from.list.Name, input, &page)
	var offers []string
	for _, item := range gjson.GetBytes(page, "items").Array() {
		if key := item.Get(from.key).String(); strings.HasPrefix(strings.ToLower(key), strings.ToLower(typed)) {
			offers = append(offers, cobra.CompletionWithDesc(key, cell(item.Get(from.label))))
		}
	}
	return offers, cobra.ShellCompDirectiveNoFileComp
}
