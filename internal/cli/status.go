package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/tidwall/gjson"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
)

var statusSections = []struct {
	field, heading, layout, state string
	list                          *api.Spec
}{
	{"members", "Team", "name kind level online paused capabilities", "", api.MemberList.Spec},
	{"runs", "Live runs", "id kind task member started:started_at activity", api.RunLive, api.RunList.Spec},
	{"asks", "Open Asks", "id kind task:task,tasks from text options", api.AskOpen, api.AskList.Spec},
}

func statusCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "status", Short: "Show the team, its live runs and its open Asks", Args: cobra.NoArgs}
	asJSON := jsonFlag(cmd)
	cmd.RunE = connected(func(cmd *cobra.Command, c *client.Client, _ []string) error {
		status, err := readStatus(cmd.Context(), c)
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(cmd.OutOrStdout(), status)
		}
		var text strings.Builder
		board := gjson.ParseBytes(status["board"])
		fmt.Fprintf(&text, "Team Board %s at %s\n", board.Get("version"), c.URL())
		if board.Get("paused").Bool() {
			text.WriteString("Everything is paused. Resume with: teamboard board update --paused=false\n")
		}
		for _, section := range statusSections {
			items := gjson.ParseBytes(status[section.field])
			fmt.Fprintf(&text, "\n%s (%d)\n", section.heading, len(items.Array()))
			writeTable(&text, section.layout, items)
		}
		return printText(cmd.OutOrStdout(), text.String())
	})
	return cmd
}

func readStatus(ctx context.Context, c api.Caller) (map[string]json.RawMessage, error) {
	var board json.RawMessage
	if err := c.Call(ctx, api.BoardGet.Name, api.Empty{}, &board); err != nil {
		return nil, err
	}
	status := map[string]json.RawMessage{"board": board}
	for _, section := range statusSections {
		input := map[string]any{}
		if section.state != "" {
			input["state"] = section.state
		}
		list, err := allPages(ctx, c, section.list, input)
		if err != nil {
			return nil, err
		}
		status[section.field] = json.RawMessage(gjson.GetBytes(list, "items").Raw)
	}
	return status, nil
}
