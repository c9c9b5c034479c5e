package exchange

import (
	"bufio"
	"cmp"
	"context"
	"net/http"
	"slices"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/exchange/exchangedb"
	"uix.su/teamboard/server/internal/exchange/format"
	"uix.su/teamboard/server/internal/roster"
	"uix.su/teamboard/server/internal/store"
	"uix.su/teamboard/server/internal/task"
)

var exportSpec = &api.Spec{Name: "export", Level: api.LevelViewer}

var contentTypes = map[string]string{api.FormatJSONL: "application/jsonl; charset=utf-8", api.FormatCSV: "text/csv; charset=utf-8"}

// Export serves GET at api.ExportURL.
func (r Rules) Export(w http.ResponseWriter, request *http.Request, req call.Request) error {
	ctx, kind := request.Context(), cmp.Or(request.URL.Query().Get("format"), api.FormatJSONL)
	if contentTypes[kind] == "" {
		return words.Invalid("format", "import.export_format")
	}
	var project *roster.Project
	var tasks []exchangedb.TaskSizesRow
	_, err := r.pipeline.Route(ctx, req, exportSpec, api.Write{}, func(c *call.Call) error {
		return c.Read(ctx, func(tx *call.Tx) (err error) {
			if project, err = tx.Project(request.PathValue("project")); err == nil {
				tasks, err = exchangedb.New(tx).TaskSizes(ctx, project.Key)
			}
			return err
		})
	})
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", contentTypes[kind])
	w.Header().Set("Content-Disposition", "attachment; filename="+project.Key+"."+kind)
	if err := r.write(ctx, bufio.NewWriter(w), kind, tasks); err != nil {
		r.pipeline.Log.WarnContext(ctx, "an export broke off", "project", project.Key, "error", err)
		panic(http.ErrAbortHandler) // Only a broken connection tells the client that its file is not whole.
	}
	return nil
}

// write reads a page of tasks or of messages at a time, so that it holds little, and a slow client holds no database connection.
func (r Rules) write(ctx context.Context, out *bufio.Writer, kind string, tasks []exchangedb.TaskSizesRow) (err error) {
	write := format.NewLinesWriter(out)
	if kind == api.FormatCSV {
		if write, err = format.NewTableWriter(out); err != nil {
			return err
		}
	}
	for len(tasks) > 0 {
		keys := make([]string, pageOf(tasks, func(t exchangedb.TaskSizesRow) int { return int(t.Bytes) }))
		for i := range keys {
			keys[i] = tasks[i].Key
		}
		tasks = tasks[len(keys):]
		var records []format.Record
		threads := threads{db: exchangedb.New(r.pipeline.DB)}
		err = r.pipeline.SystemRead(ctx, func(tx *call.Tx) (err error) {
			if records, err = load(ctx, tx, keys); err == nil && kind != api.FormatCSV {
				threads.messages, err = exchangedb.New(tx).MessageSizes(ctx, keys)
			}
			return err
		})
		for i := 0; i < len(records) && err == nil; i++ {
			err = write(records[i], threads.of(ctx, slices.Index(keys, records[i].Ref)))
		}
		if err != nil {
			return err
		}
	}
	return out.Flush()
}

// pageOf counts the first items that make a page, by their number and their bytes.
func pageOf[T any](items []T, bytes func(T) int) (count int) {
	for room := store.PageBytes; count < min(len(items), api.MaxLimit) && room > 0; count++ {
		room -= bytes(items[count])
	}
	return count
}

func load(ctx context.Context, tx *call.Tx, keys []string) ([]format.Record, error) {
	tasks, err := task.Open(tx).LoadWhole(ctx, keys)
	records := make([]format.Record, len(tasks))
	for i, t := range tasks {
		records[i] = format.Record{
			Ref: t.Key, Title: t.Title, Description: t.Description, Acceptance: t.Acceptance, Status: t.Status(), Priority: t.Priority,
			Labels: t.Labels, Capabilities: t.Capabilities, Assignee: t.Assignee, Parent: t.Parent, DependsOn: t.DependsOn(),
			NotBefore: t.NotBefore, Gated: t.Gated, Command: t.Command, Result: t.Result, Outcome: t.Outcome,
			CreatedAt: t.CreatedAt.UTC(), Locked: t.LockedDependsOn(), When: (*format.Condition)(t.Condition), Advice: t.Advice,
			Profile: t.Profile, Policy: t.Override.ShownWithoutFloor(), Floor: t.Override.ShownFloor(),
			Ended: t.Override.HasEnded(), Placed: t.Placed > 0, Reshaped: t.Reshaped(), Feature: t.CopyIsFeature(),
		}
	}
	return records, err
}
