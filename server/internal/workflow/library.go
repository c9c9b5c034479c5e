package workflow

import (
	"context"
	"maps"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/store"
	"uix.su/teamboard/server/internal/workflow/template"
	"uix.su/teamboard/server/internal/workflow/workflowdb"
)

// library is every template as one transaction sees it: the stored ones over the built-in.
type library struct {
	sources map[string]string
	stored  map[string]bool
	parsed  *parsed
}

func (r *rules) openLibrary(ctx context.Context, tx *call.Tx) (*library, error) {
	l := &library{template.Builtin(tx.Language), map[string]bool{}, r.parsed}
	rows, err := workflowdb.New(tx).TemplateList(ctx)
	for _, row := range rows {
		l.sources[row.Name], l.stored[row.Name] = row.Source, true
	}
	return l, err
}

// openLibraryAt also finds one template's name, given in any letter case.
func (r *rules) openLibraryAt(ctx context.Context, tx *call.Tx, name string) (*library, string, error) {
	l, err := r.openLibrary(ctx, tx)
	if name = strings.ToLower(name); err == nil && l.find(name) == nil {
		err = words.Refuse(api.CodeNotFound, "template.not_found", "template", name, "templates", call.Clip(strings.Join(l.names(), ", "), 500))
	}
	return l, name, err
}

func (l *library) names() []string { return slices.Sorted(maps.Keys(l.sources)) }

// find is a template.Library.
func (l *library) find(name string) *template.Template {
	if source, exists := l.sources[name]; exists {
		return l.parsed.get(source)
	}
	return nil
}

// check refuses a change after which a template that nests the changed one would no longer start.
func (l *library) check() error {
	for _, name := range l.names() {
		if err := template.Check(l.find, name); err != nil {
			return words.Refuse(api.CodeConflict, "template.would_break", "template", name, "cause", err)
		}
	}
	return nil
}

func (l *library) show(ctx context.Context, tx *call.Tx, name string) (api.Template, error) {
	t := l.find(name)
	shown := api.Template{
		Name: name, Description: string(t.Description), Source: l.sources[name], Builtin: !l.stored[name],
		Params: []api.TemplateParam{}, Steps: []api.TemplateStep{},
	}
	for _, name := range slices.Sorted(maps.Keys(t.Params)) {
		param := api.TemplateParam{Name: name, Description: string(t.Params[name].Description), Required: t.Params[name].Default == nil}
		if !param.Required {
			param.Default = string(*t.Params[name].Default)
		}
		shown.Params = append(shown.Params, param)
	}
	for _, step := range t.Steps {
		shown.Steps = append(shown.Steps, api.TemplateStep{
			ID: string(step.ID), Title: string(step.Title), Needs: step.After(), Gated: step.Gated, Template: string(step.Template),
		})
	}
	if t.Schedule == nil {
		return shown, nil
	}
	project := strings.ToUpper(string(t.Schedule.Project))
	if !tx.Actor.Sees(project) {
		shown.Source = "" // The schedule is written in it.
		return shown, nil
	}
	row, err := workflowdb.New(tx).ScheduleGet(ctx, name)
	if store.Missing(err) {
		return shown, nil
	}
	shown.Schedule = &api.Schedule{
		Cron: string(t.Schedule.Cron), Timezone: t.Schedule.Zone(tx.Pipeline.Settings.Timezone).String(), Project: project,
		NextRun: row.NextRun, LastRun: row.LastRun, LastTask: row.LastTask, Failure: row.Failure, Wording: row.FailureWording,
	}
	return shown, err
}
