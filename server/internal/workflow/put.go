package workflow

import (
	"cmp"
	"context"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/workflow/template"
	"uix.su/teamboard/server/internal/workflow/workflowdb"
)

func (r *rules) put(ctx context.Context, c *call.Call, in api.TemplatePutInput) (api.Template, error) {
	if in.Source == "" && in.From == "" {
		return api.Template{}, words.Invalid("source", "edit.template_source")
	}
	if err := r.parseAll(ctx, c); err != nil {
		return api.Template{}, err
	}
	if in.Source != "" {
		t, err := template.Parse(in.Source)
		if err != nil {
			return api.Template{}, words.Of(err).Refusal(api.CodeInvalid, "source")
		}
		r.parsed.add(in.Source, t)
	}
	return call.Commit(ctx, c, call.Exclusive, func(tx *call.Tx) (api.Template, error) { return r.store(ctx, tx, in) })
}

func (r *rules) store(ctx context.Context, tx *call.Tx, in api.TemplatePutInput) (shown api.Template, err error) {
	name := strings.ToLower(in.Name)
	source, err := r.makeRoom(ctx, tx, name, in)
	if err != nil {
		return shown, err
	}
	if err := workflowdb.New(tx).TemplatePut(ctx, name, source); err != nil {
		return shown, err
	}
	l, err := r.openLibrary(ctx, tx)
	if err != nil {
		return shown, err
	}
	if err := template.Check(l.find, name); err != nil {
		return shown, words.Of(err).Refusal(api.CodeInvalid, "source")
	}
	if err := l.check(); err != nil {
		return shown, err
	}
	if err := putSchedule(ctx, tx, name, l.find(name)); err != nil {
		return shown, err
	}
	tx.Notice("", "", words.New("notice.template_stored", "member", tx.Actor.Name, "template", name))
	return l.show(ctx, tx, name)
}

// makeRoom sees that a put replaces only what its author means it to, and carries out a renaming. It returns the source to store.
func (r *rules) makeRoom(ctx context.Context, tx *call.Tx, name string, in api.TemplatePutInput) (source string, err error) {
	from := strings.ToLower(cmp.Or(in.From, name))
	l, err := r.openLibrary(ctx, tx)
	if err == nil && in.From != "" {
		l, _, err = r.openLibraryAt(ctx, tx, from)
	}
	if err != nil {
		return "", err
	}
	if _, taken := l.sources[name]; taken && (in.Create || from != name) {
		return "", words.Refuse(api.CodeConflict, "edit.template_exists", "template", name)
	}
	var old api.Template
	if l.find(from) != nil {
		if old, err = l.show(ctx, tx, from); err != nil {
			return "", err
		}
	}
	if err := call.Unchanged(in.Expect, in, old); err != nil {
		return "", err
	}
	switch {
	case from == name:
	case !l.stored[from]:
		err = words.Refuse(api.CodeConflict, "edit.template_builtin", "template", from)
	default:
		// The schedule follows by its foreign key, with its next turn and its last task.
		err = workflowdb.New(tx).TemplateRename(ctx, name, from)
	}
	return cmp.Or(in.Source, l.sources[from]), err
}
