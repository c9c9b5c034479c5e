package api

import "time"

// Template is a small task graph with parameters, written in YAML.
type Template struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Source      string          `json:"source"`
	Builtin     bool            `json:"builtin" doc:"Comes with the product; template.put overrides it"`
	Params      []TemplateParam `json:"params"`
	Steps       []TemplateStep  `json:"steps"`
	Schedule    *Schedule       `json:"schedule,omitempty"`
}

// TemplateParam is a value that template.start takes.
type TemplateParam struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Default     string `json:"default"`
	Required    bool   `json:"required"`
}

// TemplateStep outlines one step of a template.
type TemplateStep struct {
	ID       string   `json:"id"`
	Title    string   `json:"title"`
	Needs    []string `json:"needs"`
	Gated    bool     `json:"gated"`
	Template string   `json:"template,omitempty" doc:"The nested template"`
}

// Schedule starts its template by the clock. It is written in the template's source.
type Schedule struct {
	Cron     string     `json:"cron"`
	Timezone string     `json:"timezone"`
	Project  string     `json:"project"`
	NextRun  time.Time  `json:"next_run"`
	LastRun  *time.Time `json:"last_run,omitempty" doc:"When it last started a task"`
	LastTask string     `json:"last_task,omitempty"`
	Failure  string     `json:"failure,omitempty" doc:"Why the latest turn started nothing"`
	Wording  Wording    `json:"wording,omitzero" doc:"Names the words of failure"`
}

// TemplatePutInput is the input of template.put.
type TemplatePutInput struct {
	Write
	Name   string    `json:"name" pattern:"^[A-Za-z][A-Za-z0-9-]{0,63}$" patternDescription:"a letter, then up to 63 letters, digits or hyphens"`
	Source string    `json:"source,omitempty" minLength:"1" doc:"YAML; required, unless from is given"`
	Create bool      `json:"create,omitempty" doc:"Refuse if there is a template of this name"`
	From   string    `json:"from,omitempty" maxLength:"64" doc:"Rename this stored template, with its schedule; the new name must be free"`
	Expect *Expected `json:"expect,omitempty" doc:"What you read in the fields that you set; refuse if one has changed since"`
}

// TemplateInput names a template.
type TemplateInput struct {
	Name string `json:"name"`
}

// TemplateListInput is the input of template.list.
type TemplateListInput struct{ Page }

// TemplateDeleteInput is the input of template.delete.
type TemplateDeleteInput struct {
	Write
	Name string `json:"name"`
}

// TemplateStartInput is the input of template.start.
type TemplateStartInput struct {
	Write
	Template string            `json:"template" doc:"story, epic, bugfix, brainstorm, or a stored one"`
	Project  string            `json:"project"`
	Title    string            `json:"title" minLength:"1" maxLength:"300"`
	Params   map[string]string `json:"params,omitempty" doc:"Built-in ones take details"`
	Parent   string            `json:"parent,omitempty"`
}

// Operations on templates.
var (
	TemplatePut = declare[TemplatePutInput, Template](Spec{
		Name: "template.put", Summary: "Check and store a template, with its schedule", Level: LevelOwner, Args: []string{"name"}})
	TemplateGet = declare[TemplateInput, Template](Spec{
		Name: "template.get", Summary: "Show a template", Level: LevelViewer, Args: []string{"name"}})
	TemplateList = declare[TemplateListInput, List[Template]](Spec{
		Name: "template.list", Summary: "List templates and their schedules", Level: LevelViewer})
	TemplateDelete = declare[TemplateDeleteInput, Template](Spec{
		Name: "template.delete", Summary: "Delete a stored template and its schedule", Level: LevelOwner, Args: []string{"name"}})
	TemplateStart = declare[TemplateStartInput, Task](Spec{
		Name: "template.start", Summary: "Start a workflow", Level: LevelManager,
		Args: []string{"template", "title"}, Tool: LevelManager, Delegate: true, Bridge: true})
)

// SetIfAny returns a Patch that stores *v, or one that is not given for nil.
func SetIfAny[T any](v *T) Patch[T] {
	if v == nil {
		return Patch[T]{}
	}
	return Set(*v)
}
