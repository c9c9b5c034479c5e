package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"
	"github.com/tidwall/gjson"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/patch"
)

const (
	maxCell = 100
	// cellTasks bounds the tasks of an Ask that a table names.
	cellTasks = 3
)

// columns names what a table shows of each listed thing, by its schema's name.
// A column is a JSON path, or a heading, a colon and paths of which the first
// with a value shows. Any other thing shows all of its plain fields.
var columns = map[string]string{
	"Task":         "key status priority member:holder,assignee title waiting:waiting_for.0.text,unattended.text",
	"Member":       "name kind level online paused capabilities profiles projects",
	"Project":      "key name paused archived repository:repo.url",
	"Run":          "id kind task member state model:agent.model started:started_at latest:end_reason,activity",
	"Ask":          "id kind state task:task,tasks from text options answer",
	"Event":        "seq at type actor:data.guest,actor where:task,project text:data.text,data.voice.recordings.0.reason,data.voice.recordings.0.state,data.review.comment,data.ask.text,data.task.title,data.file.path,data.member.name",
	"EarlierTexts": "version by:replaced_by at:replaced_at title description acceptance",
	"Intake":       "id label format status today:tasks_today received:received_at url",
	"MR":           "task state branch base_branch url",
	"File":         "path version size draft by:created_by at:created_at",
	"FileText":     "path version text",
	"Entry":        "index kind status text",
	"Hit":          "kind where:task,path,project seq title snippet",
	"Template":     "name builtin schedule:schedule.cron description",
	"InboxItem":    "kind task:task.key,ask.task,ask.tasks,message.task ask:ask.id text:ask.text,message.data.text,message.data.voice.recordings.0.reason,wait.text,task.title options:ask.options",
}

// bodies names the field that is all that a person wants from a result.
var bodies = map[*api.Spec]string{
	api.MRDiff.Spec: "diff", api.FileRead.Spec: "text", api.BoardDigest.Spec: "text", api.BoardReport.Spec: "text",
	api.MemberLoginLink.Spec: "url",
}

// printResult shows a list as a table and one thing as an outline. Remarks go to standard error.
func printResult(cmd *cobra.Command, spec *api.Spec, raw json.RawMessage) error {
	result := gjson.ParseBytes(raw)
	switch {
	case result.Get("next_cursor").Exists():
		defer cmd.PrintErrln("There is more: add --all.")
	case result.Get("next_offset").Exists():
		defer cmd.PrintErrf("There is more: add --offset %d.\n", result.Get("next_offset").Int())
	case spec == api.MRDiff.Spec && result.Get("truncated").Bool():
		defer nameMissingFiles(cmd, raw)
	case spec == api.AskAnswer.Spec && result.Get("state").String() == string(api.AskOpen):
		var ask api.Ask
		if err := json.Unmarshal(raw, &ask); err != nil {
			return err
		}
		defer cmd.PrintErrf("Your words are in the chat, but the Ask is still open. Mend its cause, or answer %s.\n", strings.Join(ask.Options, " or "))
	case result.Get("truncated").Bool():
		defer cmd.PrintErrln("This is only the beginning; the whole is too large.")
	case result.Get(`data.voice.recordings.#(state=="waiting")`).Exists():
		seq := cmp.Or(result.Get("data.edits").Int(), result.Get("seq").Int())
		defer cmd.PrintErrf("The recording is being transcribed. To read its words: teamboard event list --after %d --limit 1\n", seq-1)
	}
	if body, ok := bodies[spec]; ok {
		return printText(cmd.OutOrStdout(), result.Get(body).String())
	}
	var text strings.Builder
	if list := spec.OutputSchema().Properties["items"]; list != nil {
		items := result.Get("items")
		if spec == api.MemberList.Spec {
			var remark string
			items, remark = withoutDisabled(items)
			defer cmd.PrintErr(remark)
		}
		writeTable(&text, columns[strings.TrimPrefix(list.Items.Ref, api.SchemaPrefix)], items)
	} else {
		writeOutline(&text, result, "")
	}
	if text.Len() == 0 && len(spec.OutputSchema().Properties) > 0 {
		cmd.PrintErrln("Nothing.")
	}
	return printText(cmd.OutOrStdout(), text.String())
}

// nameMissingFiles follows a diff that was too large to print whole.
func nameMissingFiles(cmd *cobra.Command, raw json.RawMessage) {
	var diff api.Diff
	if cmd.Flags().Changed("path") || json.Unmarshal(raw, &diff) != nil || diff.Files == nil {
		cmd.PrintErrln("This is only the beginning; the whole is too large.")
		return
	}
	printed := map[string]api.DiffFile{}
	for _, part := range patch.Split(diff.Diff) {
		printed[part.Path] = part.DiffFile
	}
	cmd.PrintErrln("The whole is too large. Add --path to see each of these files:")
	for _, file := range diff.Changed() {
		if part, found := printed[file.Path]; !found || part.Added != file.Added || part.Deleted != file.Deleted {
			cmd.PrintErrf("  %q  +%d -%d\n", file.Path, file.Added, file.Deleted)
		}
	}
}

func writeTable(w io.Writer, layout string, items gjson.Result) {
	rows := items.Array()
	if len(rows) == 0 {
		return
	}
	shown := strings.Fields(layout)
	if layout == "" {
		shown = plainFields(rows)
	}
	var aligned strings.Builder
	table := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	for _, column := range shown {
		heading, _, _ := strings.Cut(column, ":")
		fmt.Fprint(table, strings.ToUpper(strings.ReplaceAll(heading, "_", " ")), "\t")
	}
	for _, row := range rows {
		fmt.Fprintln(table)
		for _, column := range shown {
			fmt.Fprint(table, firstCell(row, column[strings.Index(column, ":")+1:]), "\t")
		}
	}
	_ = table.Flush() // A strings.Builder takes everything.
	for line := range strings.Lines(aligned.String()) {
		fmt.Fprintln(w, strings.TrimRight(line, " \n"))
	}
}

func plainFields(rows []gjson.Result) []string {
	var names []string
	seen := map[string]bool{}
	for _, row := range rows {
		for key, value := range row.ForEach {
			if !seen[key.Str] && !value.IsObject() {
				seen[key.Str] = true
				names = append(names, key.Str)
			}
		}
	}
	return names
}

func firstCell(row gjson.Result, paths string) string {
	for path := range strings.SplitSeq(paths, ",") {
		value := row.Get(path)
		if ask, ok := strings.CutSuffix(path, "tasks"); ok && value.IsArray() {
			value = summarizeTasks(value, row.Get(ask+"task_count"))
		}
		if text := cell(value); text != "" {
			return text
		}
	}
	return ""
}

// summarizeTasks names the first tasks of an Ask and counts the rest, which its list may not even hold.
func summarizeTasks(tasks, count gjson.Result) gjson.Result {
	var keys []string
	for _, task := range tasks.Array() {
		keys = append(keys, task.Str)
	}
	shown := min(len(keys), cellTasks)
	text := strings.Join(keys[:shown], ", ")
	if rest := max(int(count.Int()), len(keys)) - shown; rest > 0 {
		text += fmt.Sprintf(" and %d more", rest)
	}
	return gjson.Result{Type: gjson.String, Str: text}
}

// cell fits a value on one short line.
func cell(value gjson.Result) string {
	line := []rune(strings.Join(strings.Fields(printable(plain(value))), " "))
	if len(line) > maxCell {
		return string(line[:maxCell-1]) + "…"
	}
	return string(line)
}

// plain words a scalar or a list of them, with times in the local zone.
func plain(value gjson.Result) string {
	switch {
	case value.IsArray():
		var items []string
		for _, item := range value.Array() {
			items = append(items, item.String())
		}
		return strings.Join(items, ", ")
	case value.Type == gjson.True:
		return "yes"
	case value.Type == gjson.False:
		return "no"
	case value.Type == gjson.Number && strings.Contains(value.Raw, "."):
		// Sums of money carry the noise of floating point.
		return strconv.FormatFloat(math.Round(value.Num*1e6)/1e6, 'f', -1, 64)
	}
	if at, err := time.Parse(time.RFC3339, value.Str); err == nil {
		return at.Local().Format(time.DateTime)
	}
	return value.String()
}

// writeOutline prints the fields that hold something. A text's further lines
// are indented, so that they cannot pass for fields.
func writeOutline(w io.Writer, object gjson.Result, indent string) {
	for key, value := range object.ForEach {
		label := indent + strings.ReplaceAll(key.Str, "_", " ") + ":"
		var nested strings.Builder
		switch text := plain(value); {
		case key.Str == "wording": // It repeats the text beside it.
		case value.IsObject():
			writeOutline(&nested, value, indent+"  ")
		case key.Str == "children":
			var table strings.Builder
			writeTable(&table, columns["Task"], value)
			writeIndented(&nested, table.String(), indent+"  ")
		case value.IsArray() && value.Get("0").IsObject():
			for _, item := range value.Array() {
				var outline strings.Builder
				writeOutline(&outline, item, indent+"    ")
				nested.WriteString(strings.Replace(outline.String(), indent+"    ", indent+"  - ", 1))
			}
		case strings.Contains(text, "\n"):
			writeIndented(&nested, text, indent+"  | ")
		case text != "":
			fmt.Fprintln(w, label, text)
		}
		if nested.Len() > 0 {
			fmt.Fprint(w, label, "\n", nested.String())
		}
	}
}

func writeIndented(w io.Writer, text, indent string) {
	for line := range strings.Lines(text) {
		fmt.Fprintln(w, indent+strings.TrimRight(line, "\r\n"))
	}
}
