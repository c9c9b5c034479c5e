package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
)

// operationCommand derives a command from an operation's declaration.
func operationCommand(spec *api.Spec) *cobra.Command {
	_, verb, _ := strings.Cut(spec.Name, ".")
	cmd := &cobra.Command{Use: hyphenate(verb), Short: spec.Summary, Args: cobra.MaximumNArgs(len(spec.Args))}
	if verb != cmd.Use {
		cmd.Aliases = []string{verb}
	}
	for _, name := range spec.Args {
		if slices.Contains(spec.InputSchema().Required, name) {
			cmd.Use += " " + strings.ToUpper(name)
		} else {
			cmd.Use += " [" + strings.ToUpper(name) + "]"
		}
	}
	form := newForm(cmd, spec)
	asJSON := jsonFlag(cmd)
	var all bool
	if spec.InputSchema().Properties["cursor"] != nil {
		cmd.Flags().BoolVar(&all, "all", false, "Read every page")
	}
	cmd.RunE = connected(func(cmd *cobra.Command, c *client.Client, args []string) error {
		input, err := form.read(cmd.InOrStdin(), args)
		if err != nil {
			return err
		}
		remark := repliesLeft(cmd, c, spec, input)
		var result json.RawMessage
		if all {
			result, err = allPages(cmd.Context(), c, spec, input)
		} else {
			err = c.Call(cmd.Context(), spec.Name, input, &result)
		}
		if err != nil {
			return err
		}
		defer cmd.PrintErr(remark)
		defer nameDependents(cmd, c, spec, result)
		if *asJSON {
			return printJSON(cmd.OutOrStdout(), result)
		}
		return printResult(cmd, spec, result)
	})
	return cmd
}

// reportCommand is the short name of `board report`.
func reportCommand() *cobra.Command { return operationCommand(api.BoardReport.Spec) }

// allPages returns the first page with every page's items. Its head is the
// earliest, so the events after it cover whatever changed meanwhile.
func allPages(ctx context.Context, c api.Caller, spec *api.Spec, input map[string]any) (json.RawMessage, error) {
	var whole map[string]any
	items := []json.RawMessage{}
	input["limit"] = cmp.Or(input["limit"], any(api.MaxLimit))
	for {
		var raw json.RawMessage
		var page api.List[json.RawMessage]
		if err := c.Call(ctx, spec.Name, input, &raw); err != nil {
			return nil, err
		}
		if err := json.Unmarshal(raw, &page); err != nil {
			return nil, err
		}
		if whole == nil {
			if err := json.Unmarshal(raw, &whole); err != nil {
				return nil, err
			}
		}
		items = append(items, page.Items...)
		if page.NextCursor == "" || len(page.Items) == 0 {
			whole["items"] = items
			delete(whole, "next_cursor")
			return json.Marshal(whole)
		}
		input["cursor"] = page.NextCursor
	}
}

func jsonFlag(cmd *cobra.Command) *bool {
	return cmd.Flags().Bool("json", false, "Print the result as JSON")
}

func hyphenate(name string) string { return strings.ReplaceAll(name, "_", "-") }
