package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/tidwall/gjson"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/internal/envflag"
)

func importCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "import FILE", Short: "Make tasks from a table, or an export of Jira, Asana, Trello, YouTrack, Beads or Team Board", Args: cobra.ExactArgs(1),
	}
	project := cmd.Flags().String("project", "", "The project that gets the tasks; required")
	_ = cmd.MarkFlagRequired("project") // It fails only for an unknown flag.
	dryRun := cmd.Flags().Bool("dry-run", false, "Show what would be made, and change nothing")
	encoding := cmd.Flags().String("encoding", "", "The character set of a file that is not Unicode (default windows-1251)")
	asJSON := jsonFlag(cmd)
	cmd.RunE = connected(func(cmd *cobra.Command, c *client.Client, args []string) error {
		file, _, err := openSource(cmd, args[0])
		if err != nil {
			return err
		}
		defer file.Close()
		report, err := c.Import(cmd.Context(), *project, file, *dryRun, *encoding)
		switch {
		case err != nil:
			return err
		case *asJSON:
			return printJSON(cmd.OutOrStdout(), report)
		}
		return printText(cmd.OutOrStdout(), describeImport(report))
	})
	return cmd
}

func describeImport(report api.ImportReport) string {
	var text strings.Builder
	tasks, _ := json.Marshal(report.Tasks) // They came as JSON.
	verb, layout := "Created", "row key status priority title labels"
	if report.DryRun {
		verb, layout = "Would create", "row status priority title labels assignee parent depends_on description"
	}
	writeTable(&text, layout, gjson.ParseBytes(tasks))
	if unlisted := report.Created + report.Existing - len(report.Tasks); unlisted > 0 {
		fmt.Fprintf(&text, "Tasks that are not shown here: %d.\n", unlisted)
	}
	fmt.Fprintf(&text, "\n%s %d tasks (%d ready for agents) and %d comments; %d were imported earlier.\n",
		verb, report.Created, report.Ready, report.Comments, report.Existing)
	if report.LeftOut > 0 {
		fmt.Fprintf(&text, "Rows left out: %d.\n", report.LeftOut)
	}
	if len(report.IgnoredColumns) > 0 {
		fmt.Fprintf(&text, "Ignored columns: %s\n", strings.Join(report.IgnoredColumns, ", "))
	}
	for _, warning := range report.Warnings {
		fmt.Fprintf(&text, "Warning: %s\n", warning)
	}
	return text.String()
}

func exportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "export [FILE]", Short: "Write a project's tasks as JSON Lines or CSV", Args: cobra.MaximumNArgs(1),
	}
	project := cmd.Flags().String("project", "", "The project; required when there are several")
	format := cmd.Flags().String("format", "", "jsonl | csv (default csv for a FILE named *.csv, else jsonl)")
	force := forceFlag(cmd)
	cmd.RunE = connected(func(cmd *cobra.Command, c *client.Client, args []string) (err error) {
		path := optional(args, 0)
		switch {
		case *format == "" && strings.EqualFold(filepath.Ext(path), ".csv"):
			*format = api.FormatCSV
		case *format == "":
			*format = api.FormatJSONL
		case *format != api.FormatCSV && *format != api.FormatJSONL:
			return envflag.Usagef("--format: give jsonl or csv")
		}
		if *project == "" {
			if *project, err = onlyProject(cmd.Context(), c); err != nil {
				return err
			}
		}
		content, err := c.Export(cmd.Context(), *project, *format)
		if err != nil {
			return err
		}
		defer content.Close()
		return writeContent(cmd, content, path, *force)
	})
	return cmd
}

func onlyProject(ctx context.Context, c api.Caller) (string, error) {
	projects, err := api.ProjectList.Call(ctx, c, api.ProjectListInput{})
	if err != nil {
		return "", err
	}
	if len(projects.Items) != 1 {
		return "", envflag.Usagef("name a project with --project; `teamboard project list` shows them")
	}
	return projects.Items[0].Key, nil
}
