package api

import "time"

// Expected holds, for fields that an edit sets, the values that its author had read. The edit is a conflict if
// one of them has been given a third value since. An object is compared by the fields that it lists, and null stands for an absent field.
type Expected map[string]any

// The texts of a task whose earlier wordings are kept.
const (
	TextTitle       = "title"
	TextDescription = "description"
	TextAcceptance  = "acceptance"
)

// EarlierTexts are the texts that one edit of a task replaced. Those that it left alone are absent.
type EarlierTexts struct {
	Version     int       `json:"version" doc:"The task's version after the edit, as its task_updated event has it"`
	Title       *string   `json:"title,omitempty"`
	Description *string   `json:"description,omitempty"`
	Acceptance  *string   `json:"acceptance,omitempty"`
	ReplacedBy  string    `json:"replaced_by,omitempty"`
	ReplacedAt  time.Time `json:"replaced_at"`
}

// TaskHistoryInput is the input of task.history.
type TaskHistoryInput struct {
	Task    string `json:"task"`
	Version int    `json:"version,omitempty" minimum:"1" maximum:"2147483647" doc:"Begin with this edit"`
	Page
}

// TaskRestoreInput is the input of task.restore.
type TaskRestoreInput struct {
	Write
	Task    string    `json:"task"`
	Version int       `json:"version" minimum:"1" maximum:"2147483647" doc:"From task.history"`
	Fields  []string  `json:"fields,omitempty" maxItems:"3" enum:"title,description,acceptance" doc:"All that the edit replaced, unless given"`
	Expect  *Expected `json:"expect,omitempty" doc:"What you read in the fields that you set; refuse if one has changed since"`
}

// Operations on a task's earlier texts.
var (
	TaskHistory = declare[TaskHistoryInput, List[EarlierTexts]](Spec{
		Name: "task.history", Summary: "List the titles, descriptions and criteria that edits replaced, newest first",
		Level: LevelViewer, Args: []string{"task"}})
	TaskRestore = declare[TaskRestoreInput, Task](Spec{
		Name: "task.restore", Summary: "Bring back the texts that an edit replaced; the present ones join the history",
		Level: LevelWorker, Args: []string{"task", "version"}})
)
