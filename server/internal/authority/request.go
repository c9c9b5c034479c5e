package authority

import (
	"cmp"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/call"
)

// Table is the pipeline's call.Judge.
type Table struct{}

// Request refuses a write to an archived project, and an operation or a field that the table does not give to a model.
func (Table) Request(c *call.Call, spec *api.Spec, input map[string]any) error {
	project, _ := input["project"].(string)
	if err := MayCallIn(c.Actor, c.Roster, spec, strings.ToUpper(project)); err != nil {
		return err
	}
	if !Binds(c.Actor) {
		return nil
	}
	entry, listed := operations[spec.Name]
	if !listed || entry.closed {
		return words.Refuse(api.CodeForbidden, "rights.person", "act", call.Deed(spec))
	}
	if field := allowed[spec.Name].unlisted(input); field != "" {
		return words.New("rights.field", "field", field, "operation", spec.Name).Refusal(api.CodeForbidden, field)
	}
	return mayWriteIn(c, spec, strings.ToUpper(project))
}

// Changes refuses a write that turns out to have reached an archived project, or an agent's a paused one.
// Every change is an event, so these tell where it went, however the input named the place.
func (Table) Changes(c *call.Call, spec *api.Spec, events []api.Event) error {
	for _, event := range events {
		// A guest's event has no actor, and the tracker's own has come through nothing.
		if event.Actor == c.Actor.Name || (c.Actor.Guest && event.Via == c.Actor.Via) {
			if err := MayCallIn(c.Actor, c.Roster, spec, event.Project); err != nil {
				return err
			}
		}
		if event.Actor == c.Actor.Name {
			if err := mayWriteIn(c, spec, event.Project); err != nil {
				return err
			}
		}
	}
	return nil
}

func mayWriteIn(c *call.Call, spec *api.Spec, project string) error {
	if !spec.Write || operations[spec.Name].whilePaused {
		return nil
	}
	return MayWorkIn(c.Actor, c.Roster, project)
}

// fieldTree holds the allowed fields of an object. One with no fields of its own is nil.
type fieldTree map[string]fieldTree

var allowed = func() map[string]fieldTree {
	trees := map[string]fieldTree{}
	for name, entry := range operations {
		trees[name] = fieldTree{}
		fields := entry.fields
		if spec := api.Lookup(name); spec != nil && spec.Write {
			fields += " " + envelope
		}
		for path := range strings.FieldsSeq(fields) {
			trees[name].add(path)
		}
	}
	return trees
}()

func (tree fieldTree) add(path string) {
	name, rest, nested := strings.Cut(path, ".")
	inner := tree[name]
	if nested {
		if inner == nil {
			inner = fieldTree{}
		}
		inner.add(rest)
	}
	tree[name] = inner
}

// unlisted names a field of a value that the tree lacks, or returns "".
func (tree fieldTree) unlisted(value any) (first string) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			first = cmp.Or(first, tree.unlisted(item))
		}
	case map[string]any:
		for name, item := range value {
			inner, listed := tree[name]
			if !listed {
				return name
			}
			if inner != nil {
				if field := inner.unlisted(item); field != "" {
					return name + "." + field
				}
			}
		}
	}
	return first
}

// within lists a field that holds objects, and their fields.
func within(parent, fields string) string {
	return parent + " " + parent + "." + strings.Join(strings.Fields(fields), " "+parent+".")
}
