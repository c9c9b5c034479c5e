// Package exchange brings tasks in from files, and writes them out.
package exchange

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/semaphore"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/exchange/format"
	"uix.su/teamboard/server/internal/review"
	"uix.su/teamboard/server/internal/roster"
	"uix.su/teamboard/server/internal/task"
)

// Rules serves the routes of import and export.
type Rules struct {
	pipeline *call.Pipeline
	// importing has one place. A parsed file takes many times its size, and imports wait for one another at the board's lock anyway.
	importing *semaphore.Weighted
}

// New returns the routes' handlers.
func New(p *call.Pipeline) Rules { return Rules{p, semaphore.NewWeighted(1)} }

var (
	// ImportSpec states the rights of an import. A file may set commands, policies and closed statuses, which only a person may.
	ImportSpec = &api.Spec{Name: "import", Level: api.LevelManager, Write: true, HumanOnly: true}
	// errPreview undoes a dry run.
	errPreview = errors.New("only a preview")
)

// Import serves POST at api.ImportURL.
func (r Rules) Import(w http.ResponseWriter, request *http.Request, req call.Request) error {
	ctx, project := request.Context(), request.PathValue("project")
	dryRun, err := isDryRun(request)
	if err != nil {
		return err
	}
	// Rights come before the file is held in memory.
	_, err = r.pipeline.Route(ctx, call.Request{Token: req.Token, Operation: req.Operation}, ImportSpec, api.Write{}, func(c *call.Call) error {
		_, err := c.Roster.Project(c.Actor.Member, project)
		return err
	})
	if err != nil {
		return err
	}
	data, err := io.ReadAll(http.MaxBytesReader(w, request.Body, api.MaxImportBytes))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return words.Refuse(api.CodeTooLarge, "import.large_file", "limit", api.MaxImportBytes>>20)
	} else if err != nil {
		return words.Refuse(api.CodeInvalid, "import.broke_off")
	}
	result, err := r.importData(ctx, request, req, data, dryRun)
	if err == nil {
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(result) // The import is done, whether or not the client hears it.
	}
	return err
}

func (r Rules) importData(ctx context.Context, request *http.Request, req call.Request, data []byte, dryRun bool) (json.RawMessage, error) {
	if err := r.importing.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer r.importing.Release(1)
	// Summed first, so that the bytes can be freed once they are decoded.
	req.Input = fmt.Appendf(nil, "%s %x", request.URL.RequestURI(), sha256.Sum256(data))
	file, err := format.Read(data, request.URL.Query().Get("encoding"))
	if err != nil {
		return nil, err
	}

	var report api.ImportReport
	result, err := r.pipeline.Route(ctx, req, ImportSpec, api.Write{}, func(c *call.Call) error {
		_, err := call.Commit(ctx, c, call.Exclusive, func(tx *call.Tx) (_ api.ImportReport, err error) {
			if report, err = importFile(ctx, tx, request.PathValue("project"), file, dryRun); err == nil && dryRun {
				err = errPreview
			}
			return report, err
		})
		if errors.Is(err, errPreview) {
			return nil
		}
		return err
	})
	if err == nil && dryRun {
		return json.Marshal(report)
	}
	return result, err
}

// isDryRun refuses unknown parameters, since a misspelt dry_run would import for real.
func isDryRun(request *http.Request) (dryRun bool, err error) {
	for name, values := range request.URL.Query() {
		if name == "dry_run" {
			if dryRun, err = strconv.ParseBool(values[0]); err != nil {
				return false, words.Invalid(name, "import.not_boolean")
			}
		} else if name != "encoding" {
			return false, words.Refuse(api.CodeInvalid, "import.unknown_parameter", "value", name)
		}
	}
	return dryRun, nil
}

func importFile(ctx context.Context, tx *call.Tx, key string, file *format.File, dryRun bool) (report api.ImportReport, err error) {
	project, err := tx.Project(key)
	if err != nil {
		return report, err
	}
	if dryRun {
		// Once altered, a sequence is rolled back with the transaction, so a preview uses up no task numbers.
		if _, err := tx.Exec(ctx, "alter sequence "+roster.TaskNumbers(project.Key)+" no cycle"); err != nil {
			return report, err
		}
	}
	set := task.Open(tx)
	p := &plan{set: set, file: file, warnings: file.Clone(), graph: task.Graph{Project: project.Key}}
	if err := p.build(ctx); err != nil {
		return report, err
	}
	var created []*task.Task
	if len(p.graph.Tasks) > 0 {
		if created, err = set.Create(ctx, p.graph); err == nil {
			err = review.Save(ctx, set)
		}
		if err != nil {
			return report, err
		}
	}
	report = api.ImportReport{
		DryRun: dryRun, Format: file.Format, Created: len(created), Existing: len(file.Records) - len(created), LeftOut: file.LeftOut,
		IgnoredColumns: append([]string{}, file.Ignored...), Warnings: p.warnings.In(tx.Language), Tasks: []api.ImportedTask{},
	}
	for _, record := range file.Records {
		t, existing := p.existing[record.Ref]
		if !existing {
			t, created = created[0], created[1:]
			report.Comments += comment(tx, t, record.Comments)
			if t.Ready() {
				report.Ready++
			}
		}
		if len(report.Tasks) < api.MaxLimit {
			report.Tasks = append(report.Tasks, preview(p.keptLinks(record), t, existing, dryRun))
		}
	}
	return report, nil
}

// comment writes straight to the log, past the chat's delivery, so that no mention wakes anyone.
func comment(tx *call.Tx, t *task.Task, comments []format.Comment) int {
	for _, c := range comments {
		signature, when := c.Author, c.WrittenAt
		if !c.At.IsZero() {
			when = c.At.UTC().Format(time.DateOnly)
		}
		if when != "" {
			signature = strings.TrimSpace(signature + " (" + when + ")")
		}
		if signature != "" {
			c.Text = signature + ": " + c.Text
		}
		tx.Emit(api.Event{Type: api.EventMessage, Project: t.Project, Task: t.Key, Data: api.EventData{Text: c.Text}})
	}
	return len(comments)
}

func preview(record format.Record, t *task.Task, existing, dryRun bool) api.ImportedTask {
	shown := api.ImportedTask{
		Row: record.Row, Ref: record.Ref, Existing: existing, Title: t.Title, Description: call.Clip(t.Description, 300),
		Status: t.Status(), Priority: t.Priority, Labels: append([]string{}, t.Labels...), Assignee: t.Assignee,
		Parent: record.Parent, DependsOn: append([]string{}, record.DependsOn...),
	}
	if existing || !dryRun {
		shown.Key = t.Key
	}
	return shown
}
