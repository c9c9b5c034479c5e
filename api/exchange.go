package api

import (
	"net/url"
	"reflect"
)

// MaxImportBytes is the largest file that an import reads.
const MaxImportBytes = 64 << 20

// The formats of an export.
const (
	FormatJSONL = "jsonl"
	FormatCSV   = "csv"
)

// ImportURL is where a manager POSTs a file's bytes, to get an ImportReport.
// The content tells the format. encoding names the character set of a file
// that is not Unicode, and is windows-1251 when empty.
func ImportURL(project string, dryRun bool, encoding string) string {
	query := url.Values{}
	if dryRun {
		query.Set("dry_run", "true")
	}
	if encoding != "" {
		query.Set("encoding", encoding)
	}
	address := url.URL{Path: "/api/v1/import/" + project, RawQuery: query.Encode()}
	return address.String()
}

// ExportURL is where a GET streams a project's tasks, in FormatJSONL or FormatCSV.
func ExportURL(project, format string) string {
	address := url.URL{Path: "/api/v1/export/" + project, RawQuery: url.Values{"format": {format}}.Encode()}
	return address.String()
}

// ImportReport says what an import did, or in a dry run would do.
type ImportReport struct {
	DryRun         bool           `json:"dry_run"`
	Format         string         `json:"format" enum:"csv,beads,teamboard,trello,asana"`
	Created        int            `json:"created"`
	Existing       int            `json:"existing" doc:"Tasks passed over, because an earlier import made them"`
	LeftOut        int            `json:"left_out" doc:"Filled rows that became no task; the warnings say why"`
	Ready          int            `json:"ready" doc:"New tasks that agents could take at once"`
	Comments       int            `json:"comments"`
	IgnoredColumns []string       `json:"ignored_columns"`
	Warnings       []string       `json:"warnings"`
	Tasks          []ImportedTask `json:"tasks" doc:"The first 200 of the file"`
}

// ImportedTask previews one task of a file.
type ImportedTask struct {
	Row         int      `json:"row"`
	Ref         string   `json:"ref,omitempty" doc:"Its id in the file, which parent and depends_on name"`
	Key         string   `json:"key,omitempty" doc:"Absent for a new task in a dry run"`
	Existing    bool     `json:"existing"`
	Title       string   `json:"title"`
	Description string   `json:"description" doc:"Its beginning"`
	Status      Status   `json:"status" enum:"backlog,todo,in_progress,in_review,rejected,done,cancelled"`
	Priority    int      `json:"priority"`
	Labels      []string `json:"labels"`
	Assignee    string   `json:"assignee,omitempty"`
	Parent      string   `json:"parent,omitempty"`
	DependsOn   []string `json:"depends_on"`
}

func init() { otherSchemas = append(otherSchemas, reflect.TypeFor[ImportReport]()) }
