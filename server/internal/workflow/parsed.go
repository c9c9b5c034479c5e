package workflow

import (
	"context"
	"maps"
	"sync"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/workflow/template"
)

// parsed keeps this server's templates by their sources. One source may take a second to parse, and a
// change checks them all, which must not happen under the board's lock. Nobody may change a template that it returns.
type parsed struct {
	mu       sync.Mutex
	bySource map[string]*template.Template
}

func (p *parsed) get(source string) *template.Template {
	p.mu.Lock()
	t, known := p.bySource[source]
	p.mu.Unlock()
	if !known {
		t, _ = template.ParseStored(source) // It was checked when it was stored.
		p.add(source, t)
	}
	return t
}

func (p *parsed) add(source string, t *template.Template) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.bySource[source] = t
}

// keepOnly forgets the sources that no name has any more.
func (p *parsed) keepOnly(byName map[string]string) {
	current := map[string]bool{}
	for _, source := range byName {
		current[source] = true
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	maps.DeleteFunc(p.bySource, func(source string, _ *template.Template) bool { return !current[source] })
}

// parseAll parses, outside any transaction, the templates that this server has not seen yet.
func (r *rules) parseAll(ctx context.Context, c *call.Call) error {
	var l *library
	err := c.Read(ctx, func(tx *call.Tx) (err error) {
		l, err = r.openLibrary(ctx, tx)
		return err
	})
	if err != nil {
		return err
	}
	r.parsed.keepOnly(l.sources)
	for name := range l.sources {
		l.find(name)
	}
	return nil
}

// handleParsed is call.Handle for a write that needs the templates.
func handleParsed[In, Out any](r *rules, op api.Op[In, Out], fn call.Handler[In, Out]) {
	call.HandleSteps(r.pipeline, op, func(ctx context.Context, c *call.Call, in In) (none Out, err error) {
		if err := r.parseAll(ctx, c); err != nil {
			return none, err
		}
		return call.Commit(ctx, c, call.Exclusive, func(tx *call.Tx) (Out, error) { return fn(ctx, tx, in) })
	})
}
