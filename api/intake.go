package api

import (
	"reflect"
	"time"

	"github.com/danielgtaylor/huma/v2"
)

// RouteIntake takes what is sent to an intake, when followed by its id.
const RouteIntake = "/hooks/intake/"

// The bodies that an intake can read.
const (
	IntakeJSON         = "json"
	IntakeAlertmanager = "alertmanager"
)

// The event types of intakes, which only owners see. Each has the intake's id and label in its args.
const (
	EventIntakeCreated EventType = "intake_created"
	EventIntakeDeleted EventType = "intake_deleted"
)

// Intake is a URL at which alerts and scripts add tasks to a project.
type Intake struct {
	ID         string     `json:"id"`
	Project    string     `json:"project"`
	Label      string     `json:"label"`
	Format     string     `json:"format" enum:"json,alertmanager"`
	Status     Status     `json:"status" enum:"backlog,todo" doc:"Where its tasks start"`
	URL        string     `json:"url"`
	DailyCap   int        `json:"daily_cap" doc:"The most tasks that it makes in a day"`
	TasksToday int        `json:"tasks_today"`
	ReceivedAt *time.Time `json:"received_at,omitempty" doc:"When it last took a request"`
	CreatedAt  time.Time  `json:"created_at"`
}

// IntakeCreateInput is the input of intake.create.
type IntakeCreateInput struct {
	Write
	Project string `json:"project"`
	Label   string `json:"label" minLength:"1" maxLength:"100" doc:"Names the sender, in the title and the labels of each task"`
	Format  string `json:"format" enum:"json,alertmanager"`
	Status  Status `json:"status,omitempty" enum:"backlog,todo" doc:"Where its tasks start; backlog unless given"`
}

// NewIntake holds the secret, shown once.
type NewIntake struct {
	ID     string `json:"id"`
	URL    string `json:"url"`
	Secret string `json:"secret" doc:"Senders post to url with Authorization: Bearer <secret>"`
}

// IntakeListInput is the input of intake.list.
type IntakeListInput struct {
	Project string `json:"project"`
	Page
}

// IntakeDeleteInput is the input of intake.delete.
type IntakeDeleteInput struct {
	Write
	ID string `json:"id" maxLength:"64"`
}

// IntakeReceipt is the answer to a sender.
type IntakeReceipt struct {
	Items   []IntakeOutcome `json:"items" doc:"One for each key or fingerprint, in the order of the request"`
	Ignored []string        `json:"ignored,omitempty" doc:"The fields of a plain JSON body that mean nothing here"`
}

// IntakeOutcome says what became of one report.
type IntakeOutcome struct {
	Task    string `json:"task,omitempty"`
	Outcome string `json:"outcome" enum:"created,updated,unchanged,deferred,ignored" doc:"deferred: the task has changed often, and gets the latest text later. ignored: a resolved alert has no open task"`
	Cut     bool   `json:"cut,omitempty" doc:"The text was too long, and its end is left out"`
}

// Outside says where a task came from, if that was not a member.
type Outside struct {
	Source     string     `json:"source" doc:"An intake's label, or an issue's number"`
	URL        string     `json:"url,omitempty" doc:"Of the issue"`
	Reports    int        `json:"reports,omitempty" doc:"How many times the intake has received it"`
	ReportedAt *time.Time `json:"reported_at,omitempty" doc:"When that last happened"`
}

// IssueRule says which issues of a project's repository become tasks.
type IssueRule struct {
	Label  string `json:"label"`
	Status Status `json:"status" enum:"backlog,todo" doc:"Where their tasks start"`
}

// IssueRulePatch changes an IssueRule field by field.
type IssueRulePatch struct {
	Label  string `json:"label,omitempty" maxLength:"50" doc:"An issue that a linked member gives this label becomes a task"`
	Status Status `json:"status,omitempty" enum:"backlog,todo" doc:"Where its task starts; backlog unless given"`
}

// Operations on intakes.
var (
	IntakeCreate = declare[IntakeCreateInput, NewIntake](Spec{
		Name: "intake.create", Summary: "Make a URL at which alerts or scripts add tasks, and show its secret once",
		Level: LevelOwner, Args: []string{"label"}, Secret: true})
	IntakeList = declare[IntakeListInput, List[Intake]](Spec{
		Name: "intake.list", Summary: "List a project's intakes", Level: LevelOwner})
	IntakeDelete = declare[IntakeDeleteInput, Intake](Spec{
		Name: "intake.delete", Summary: "Remove an intake; its tasks stay", Level: LevelOwner, Args: []string{"id"}})
)

func init() { otherSchemas = append(otherSchemas, reflect.TypeFor[IntakeReceipt]()) }

// intakePaths describes the route that senders post to, which is no operation.
func intakePaths() map[string]*huma.PathItem {
	text := &huma.Schema{Type: huma.TypeString}
	plain := &huma.Schema{Type: huma.TypeObject, Required: []string{"title"}, Properties: map[string]*huma.Schema{"title": text, "description": text, "key": text}}
	alerts := &huma.Schema{Type: huma.TypeObject, Required: []string{"alerts"}, Description: "Alertmanager's webhook body",
		Properties: map[string]*huma.Schema{"alerts": {Type: huma.TypeArray, Items: &huma.Schema{Type: huma.TypeObject}}}}
	return map[string]*huma.PathItem{RouteIntake + "{id}": {Post: &huma.Operation{
		OperationID: "intake.receive", Summary: "Send a report to an intake, with its secret as the bearer token", Tags: []string{"intake"},
		Parameters: []*huma.Param{{Name: "id", In: "path", Required: true, Schema: text}},
		RequestBody: &huma.RequestBody{Required: true,
			Content: map[string]*huma.MediaType{"application/json": {Schema: &huma.Schema{AnyOf: []*huma.Schema{plain, alerts}}}}},
		Responses: responses(jsonOf(reflect.TypeFor[IntakeReceipt]())),
	}}}
}
