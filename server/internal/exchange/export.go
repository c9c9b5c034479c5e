package exchange

import (
	"bufio"
	"cmp"
	"context"
	"net/http"
	"slices"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/exchange/exchangedb"
	"uix.su/teamboard/server/internal/exchange/format"
	"uix.su/teamboard/server/internal/roster"
	"uix.su/teamboard/server/internal/task"
)

var exportSpec = &api.Spec{Name: "export", Level: api.LevelViewer}

var contentTypes = map[string]string{api.FormatJSONL: "application/jsonl; charset=utf-8", api.FormatCSV: "text/csv; charset=utf-8"}

// Export serves GET at api.ExportURL.
func (r Rules) Export(w http.ResponseWriter, request *http.Request, req call.Request) error {
	ctx, kind := request.Context(), cmp.Or(request.URL.Query().Get("format"), api.FormatJSONL)
	if contentTypes[kind] == "" {
		return api.Invalid("format", "must be jsonl or csv")
	}
	var project *roster.Project
	var keys []string
	_, err := r.Pipeline.Route(ctx, req, exportSpec, api.Write{}, func(c *call.Call) error {
		return c.Read(ctx, func(tx *call.Tx) (err error) {
			if project, err = tx.Project(request.PathValue("project")); err == nil {
				keys, err = exchangedb.New(tx).TaskKeys(ctx, project.Key)
			}
			return err
		})
	})
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", contentTypes[kind])
	w.Header().Set("Content-Disposition", "attachment; filename="+project.Key+"."+kind)
	if err := r.write(ctx, bufio.NewWriter(w), kind, keys); err != nil {
		r.Pipeline.Log.WarnContext(ctx, "an export broke off", "project", project.Key, "error", err)
		panic(http.ErrAbortHandler) // Only a broken connection tells the client that its file is not whole.
	}
	return nil
}

// write reads a few tasks at a time, so that a slow client holds no database connection.
func (r Rules) write(ctx context.Context, out *bufio.Writer, kind string, keys []string) (err error) {
	write := format.NewLinesWriter(out)
	if kind == api.FormatCSV {
		if write, err = format.NewTableWriter(out); err != nil {
			return err
		}
	}
	for batch := range slices.Chunk(keys, api.MaxLimit) {
		var records []format.Record
		err = r.Pipeline.SystemRead(ctx, func(tx *call.Tx) (err error) {
			records, err = load(ctx, tx, batch)
			return err
		})
		for i := 0; i < len(records) && err == nil; i++ {
			err = write(records[i])
		}
		if err != nil {
			return err
		}
	}
	return out.Flush()
}

func load(ctx context.Context, tx *call.Tx, keys []string) ([]format.Record, error) {
	messages, err := exchangedb.New(tx).Messages(ctx, keys)
	if err != nil {
		return nil, err
	}
	threads, places := map[string][]format.Comment{}, map[int64]int{}
	for _, m := range messages {
		if place, edited := places[m.Seq]; edited {
			threads[m.Task][place].Text = m.Text
			continue
		}
		places[m.Seq] = len(threads[m.Task])
		threads[m.Task] = append(threads[m.Task], format.Comment{Author: m.Author, Text: m.Text, At: m.At.UTC()})
	}
	tasks, err := task.Open(tx).LoadWhole(ctx, keys)
	records := make([]format.Record, len(tasks))
	for i, t := range tasks {
		records[i] = format.Record{
			Ref: t.Key, Title: t.Title, Description: t.Description, Acceptance: t.Acceptance, Status: t.Status(), Priority: t.Priority,
			Labels: t.Labels, Capabilities: t.Capabilities, Assignee: t.Assignee, Parent: t.Parent, DependsOn: t.DependsOn(),
			NotBefore: t.NotBefore, Gated: t.Gated, Command: t.Command, Policy: t.Policy, Result: t.Result, Outcome: t.Outcome,
			CreatedAt: t.CreatedAt.UTC(), Comments: threads[t.Key], Locked: t.LockedDependsOn(), When: (*format.Condition)(t.Condition), Advice: t.Advice,
		}
	}
	return records, err
}
