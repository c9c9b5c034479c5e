package workflow

import (
	"context"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/workflow/workflowdb"
)

func (r *rules) get(ctx context.Context, tx *call.Tx, in api.TemplateInput) (api.Template, error) {
	l, name, err := r.openLibraryAt(ctx, tx, in.Name)
	if err != nil {
		return api.Template{}, err
	}
	return l.show(ctx, tx, name)
}

func (r *rules) list(ctx context.Context, tx *call.Tx, in api.TemplateListInput) (page api.List[api.Template], err error) {
	after, err := call.After[string](tx, in.Page)
	if err != nil {
		return page, err
	}
	l, err := r.openLibrary(ctx, tx)
	if err != nil {
		return page, err
	}
	var items []api.Template
	for _, name := range l.names() {
		if (after == nil || name > *after) && len(items) <= in.Size() && l.find(name) != nil {
			shown, err := l.show(ctx, tx, name)
			if err != nil {
				return page, err
			}
			items = append(items, shown)
		}
	}
	return call.List(tx, in.Page, items, func(i int) string { return items[i].Name })
}

func (r *rules) remove(ctx context.Context, tx *call.Tx, in api.TemplateDeleteInput) (api.Template, error) {
	shown, err := r.get(ctx, tx, api.TemplateInput{Name: in.Name})
	if err != nil {
		return shown, err
	}
	if shown.Builtin {
		return shown, words.Refuse(api.CodeConflict, "template.built_in", "template", shown.Name)
	}
	if err := workflowdb.New(tx).TemplateDelete(ctx, shown.Name); err != nil {
		return shown, err
	}
	l, err := r.openLibrary(ctx, tx)
	if err != nil {
		return shown, err
	}
	tx.Notice("", "", words.New("notice.template_deleted", "member", tx.Actor.Name, "template", shown.Name))
	return shown, l.check()
}
