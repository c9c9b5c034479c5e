//go:build e2e

package e2e

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
)

// question is one read by the owner. Its input is JSON.
type question struct{ operation, input string }

// export stands in a question for the download, which is no operation.
const export = "export"

// questions lists every read of the board as it is now.
func (s *stage) questions() (all []question) {
	add := func(operation string, in object) {
		input, err := json.Marshal(in)
		require.NoError(s.t, err)
		all = append(all, question{operation, string(input)})
	}
	for _, operation := range []string{
		"task.list", "task.count", "mr.list", "ask.list", "run.list", "member.list", "project.list", "board.insights",
	} {
		add(operation, object{})
	}
	add("task.list", object{"ready": true})
	add("task.list", object{"ready": false})
	add("task.list", object{"order": "updated"})
	add("mr.list", object{"state": api.MROpen})
	add("ask.list", object{"state": api.AskOpen})
	add("run.list", object{"state": api.RunLive})
	add("event.list", object{"after": 0})
	// The release left a pause out of the inbox and a budget out of the digest, so these are the projects with neither.
	add("inbox.list", object{"project": "WEB"})
	add("inbox.list", object{"project": "OPS"})
	add("board.digest", object{"since": s.began, "project": "WEB"})
	add("template.get", object{"name": "release"})
	add("file.read", object{"project": "OPS", "path": "guide.md"})
	add("file.read", object{"project": "OPS", "path": "guide.md", "task": s.keys["document"]})
	add("file.versions", object{"project": "OPS", "path": "guide.md"})
	for _, project := range do(s, "owner", api.ProjectList, api.ProjectListInput{}).Items {
		add(export, object{"project": project.Key, "format": api.FormatJSONL})
		add(export, object{"project": project.Key, "format": api.FormatCSV})
	}
	for _, task := range s.tasks() {
		for _, operation := range []string{"task.get", "ask.list", "run.list"} {
			add(operation, object{"task": task.Key})
		}
		if task.MR != nil {
			add("mr.diff", object{"task": task.Key})
		}
	}
	reworked := s.task("awaits a person")
	add("mr.diff", object{"task": reworked.Key, "since": reworked.Reviews[0].Revision})
	for _, run := range do(s, "owner", api.RunList, api.RunListInput{Page: wholePage}).Items {
		add("run.transcript", object{"run": run.ID})
	}
	return all
}

// answers holds plain JSON, since this build's types would hide a field that they have lost.
func (s *stage) answers(questions []question) map[question]any {
	answers := map[question]any{}
	for _, q := range questions {
		var in object
		require.NoError(s.t, json.Unmarshal([]byte(q.input), &in))
		if q.operation == export {
			answers[q] = s.exported(in["project"].(string), in["format"].(string))
			continue
		}
		var items []any
		for more := true; more; {
			var page object
			require.NoError(s.t, s.as("owner").Call(s.t.Context(), q.operation, in, &page), q)
			if listed, ok := page["items"].([]any); ok {
				items = append(items, listed...)
				page["items"] = items
			}
			in["cursor"], more = page["next_cursor"]
			delete(page, "epoch") // a restore changes it
			answers[q] = page
		}
	}
	return answers
}

func (s *stage) exported(project, format string) (lines []any) {
	content, err := s.as("owner").Export(s.t.Context(), project, format)
	require.NoError(s.t, err)
	defer content.Close()
	text, err := io.ReadAll(content)
	require.NoError(s.t, err)
	if format == api.FormatCSV {
		return s.cells(string(text))
	}
	for line := range strings.Lines(string(text)) {
		var value any
		require.NoError(s.t, json.Unmarshal([]byte(line), &value))
		lines = append(lines, value)
	}
	return lines
}

// cells names each cell of a row by its position, so that a table may gain columns only at its end.
func (s *stage) cells(table string) (rows []any) {
	records, err := csv.NewReader(strings.NewReader(table)).ReadAll()
	require.NoError(s.t, err)
	for _, record := range records {
		row := object{}
		for i, cell := range record {
			row[fmt.Sprint(i)] = cell
		}
		rows = append(rows, row)
	}
	return rows
}

// uncountSkipped corrects the release's insights, which counted a skipped step as finished work.
func uncountSkipped(answers map[question]any) {
	skipped := 0.0
	for _, task := range answers[question{"task.list", "{}"}].(object)["items"].([]any) {
		if task.(object)["outcome"] == "skipped" {
			skipped++
		}
	}
	insights := answers[question{"board.insights", "{}"}].(object)
	days := insights["days"].([]any)
	for _, figures := range []object{insights["total"].(object), days[len(days)-1].(object)} {
		figures["done"] = figures["done"].(float64) - skipped
	}
}

// changes lists where a JSON value has lost or altered something. It may gain fields.
func changes(path string, was, is any) (found []string) {
	switch was := was.(type) {
	case object:
		if is, ok := is.(object); ok {
			for _, field := range slices.Sorted(maps.Keys(was)) {
				if !mayGrow(was, field, is[field]) {
					found = append(found, changes(path+"."+field, was[field], is[field])...)
				}
			}
			return found
		}
	case []any:
		if is, ok := is.([]any); ok && len(is) == len(was) {
			for i := range was {
				found = append(found, changes(fmt.Sprintf("%s[%d]", path, i), was[i], is[i])...)
			}
			return found
		}
	case float64:
		// The release adds up money as floats, whose last digit depends on the order of the rows.
		if is, ok := is.(float64); ok && math.Abs(is-was) < 1e-12 {
			return nil
		}
	default:
		if was == is {
			return nil
		}
	}
	before, _ := json.Marshal(was) // both came from JSON
	after, _ := json.Marshal(is)
	return []string{fmt.Sprintf("%s was %.2000s and is %.2000s", path, before, after)}
}

// mayGrow allows two changes. A lease starts afresh when a server does. An Ask's
// text may go on after its old words, also where a wait or the digest quotes it.
func mayGrow(owner object, field string, value any) bool {
	was, wasText := owner[field].(string)
	is, isText := value.(string)
	switch {
	case !wasText || !isText:
		return false
	case field == "lease_expires_at":
		before, _ := time.Parse(time.RFC3339, was)
		after, err := time.Parse(time.RFC3339, is)
		return err == nil && !after.Before(before)
	case field == "text" && (owner["options"] != nil || owner["code"] == string(api.WaitAsk)), field == "title" && owner["ask"] != nil:
		return strings.HasPrefix(is, was)
	}
	return false
}

func TestE2EUpgradeComparisonAllowsOnlyGrowth(t *testing.T) {
	for name, c := range map[string]struct {
		was, is string
		allowed bool
	}{
		"an added field":          {`{"a":[{"b":1}]}`, `{"a":[{"b":1,"c":2}]}`, true},
		"a lost field":            {`{"a":[{"b":false}]}`, `{"a":[{}]}`, false},
		"another value":           {`{"cost_usd":0.35}`, `{"cost_usd":0.3}`, false},
		"a float's last digit":    {`{"cost_usd":0.30000000000000004}`, `{"cost_usd":0.3}`, true},
		"an added item":           {`[1]`, `[1,2]`, false},
		"another order":           {`[1,2]`, `[2,1]`, false},
		"null for an empty list":  {`{"a":[]}`, `{"a":null}`, false},
		"a longer Ask":            {`{"text":"Go?","options":[]}`, `{"text":"Go? Two wait.","options":[]}`, true},
		"a reworded Ask":          {`{"text":"Go?","options":[]}`, `{"text":"Stop?","options":[]}`, false},
		"a longer message":        {`{"text":"Go?"}`, `{"text":"Go? Now."}`, false},
		"a lease that is renewed": {`{"lease_expires_at":"2027-01-01T10:00:00Z"}`, `{"lease_expires_at":"2027-01-01T10:00:05Z"}`, true},
		"a lease that is cut":     {`{"lease_expires_at":"2027-01-01T10:00:00Z"}`, `{"lease_expires_at":"2027-01-01T09:00:00Z"}`, false},
	} {
		var was, is any
		require.NoError(t, json.Unmarshal([]byte(c.was), &was), name)
		require.NoError(t, json.Unmarshal([]byte(c.is), &is), name)
		assert.Equal(t, c.allowed, len(changes("", was, is)) == 0, name)
	}
}
