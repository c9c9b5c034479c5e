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
	{"members", "Team", "name kind level online paused usd_today:spent_today.cost_usd usd_a_day:daily_budget.cost_usd capabilities profiles", "", api.MemberList.Spec},
	{"runs", "Live runs", "id kind task member started:started_at activity", api.RunLive, api.RunList.Spec},
	{"asks", "Open Asks", "id kind task:task,tasks from text options", api.AskOpen, api.AskList.Spec},
}

func statusCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "status", Short: "Show the team, its live runs, its open Asks, the ready tasks that nobody takes, and the chat bridges", Args: cobra.NoArgs}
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
			if section.field == "members" {
				items, _ = withoutDisabled(items)
			}
			fmt.Fprintf(&text, "\n%s (%d)\n", section.heading, len(items.Array()))
			writeTable(&text, section.layout, items)
		}
		writeUnattended(&text, gjson.ParseBytes(status["unattended"]))
		if err := writeBridges(&text, status["bridges"]); err != nil {
			return err
		}
		if err := writeProblems(&text, status["members"]); err != nil {
			return err
		}
		return printText(cmd.OutOrStdout(), text.String())
	})
	return cmd
}

// statusTasks is how many unattended tasks the status names. A board may have thousands.
const statusTasks = 20

func writeUnattended(w *strings.Builder, unattended gjson.Result) {
	items, count := unattended.Get("items"), int(unattended.Get("count").Int())
	if len(items.Array()) == 0 {
		return
	}
	orMore := ""
	if count >= api.MaxCount {
		orMore = "+"
	}
	fmt.Fprintf(w, "\nUnattended (%d%s)\n", count, orMore)
	writeTable(w, "key title why:unattended.text", items)
	if count > len(items.Array()) {
		w.WriteString("See them all with: teamboard task list --unattended --all\n")
	}
}

// readUnattended returns the first of the ready tasks that nobody is about to take, and their count.
func readUnattended(ctx context.Context, c api.Caller) (json.RawMessage, error) {
	filter := api.TaskFilter{Status: []api.Status{api.StatusTodo, api.StatusRejected}, Unattended: true}
	first, err := api.TaskList.Call(ctx, c, api.TaskListInput{TaskFilter: filter, Page: api.Page{Limit: statusTasks}})
	if err != nil {
		return nil, err
	}
	counted, err := api.TaskCount.Call(ctx, c, api.TaskCountInput{TaskFilter: filter})
	if err != nil {
		return nil, err
	}
	count := min(counted.Counts[api.StatusTodo]+counted.Counts[api.StatusRejected], api.MaxCount)
	return json.Marshal(map[string]any{"count": count, "items": first.Items})
}

// writeProblems says why agents are stopped. Each working agent of a runner reports the same, and an absent one's word may be old.
func writeProblems(w *strings.Builder, list json.RawMessage) error {
	var members []api.Member
	if err := json.Unmarshal(list, &members); err != nil {
		return err
	}
	var lines []string
	seen := map[api.RunnerProblem]bool{}
	for _, m := range members {
		switch {
		case m.Disabled:
		case m.NoToken:
			lines = append(lines, fmt.Sprintf("%s has no token, since its last one was revoked.", m.Name))
		case m.Online:
			for _, problem := range m.RunnerProblems {
				what := "has stopped " + problem.Agent
				if problem.Code == api.ProblemReload {
					what = "refused its changed file"
				}
				if !seen[problem] {
					seen[problem] = true
					lines = append(lines, strings.Join(strings.Fields(fmt.Sprintf("The runner of %s %s: %s", m.Name, what, problem.Text)), " "))
				}
			}
		}
	}
	if len(lines) > 0 {
		fmt.Fprintf(w, "\nProblems (%d)\n%s\n", len(lines), strings.Join(lines, "\n"))
	}
	return nil
}

func readStatus(ctx context.Context, c api.Caller) (map[string]json.RawMessage, error) {
	var board json.RawMessage
	if err := c.Call(ctx, api.BoardGet.Name, api.Empty{}, &board); err != nil {
		return nil, err
	}
	unattended, err := readUnattended(ctx, c)
	if err != nil {
		return nil, err
	}
	bridges, err := allPages(ctx, c, api.BridgeList.Spec, map[string]any{})
	if err != nil {
		return nil, err
	}
	status := map[string]json.RawMessage{"board": board, "unattended": unattended, "bridges": json.RawMessage(gjson.GetBytes(bridges, "items").Raw)}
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
