package api

import "time"

// MaxReportDays is how far back a report looks, whatever it is asked.
const MaxReportDays = 31

// BoardReportInput is the input of board.report.
type BoardReportInput struct {
	Project    string    `json:"project,omitempty"`
	Since      time.Time `json:"since,omitzero" doc:"A day ago, unless given. Anything earlier than 31 days ago stands for that"`
	Lang       string    `json:"lang,omitempty" enum:"en,ru"`
	OnBehalfOf string    `json:"on_behalf_of,omitempty" maxLength:"200" doc:"From a bridge: the identity that it reads for"`
}

// Report says what has happened since a time, and how things stand now.
type Report struct {
	Text       string      `json:"text" doc:"Plain text. A line that starts with a hyphen is an item, and its first word is its task's key if it has one"`
	Since      time.Time   `json:"since"`
	Until      time.Time   `json:"until" doc:"When it was made; the next report's since"`
	Paused     bool        `json:"paused"`
	NeedsYou   ReportGroup `json:"needs_you" doc:"The caller's inbox. For a bridge that reads for nobody, what waits for an owner"`
	Merged     ReportGroup `json:"merged" doc:"What reached a base branch. A feature stands for its parts"`
	Finished   ReportGroup `json:"finished" doc:"Tasks outside features that were done with nothing to merge"`
	Failed     ReportGroup `json:"failed" doc:"The latest failure of each task, those of open tasks first"`
	Stuck      ReportGroup `json:"stuck" doc:"Tasks that wait for an answer, a pause, a budget or an absent agent"`
	InProgress ReportGroup `json:"in_progress"`
	Queued     ReportGroup `json:"queued" doc:"Ready tasks whose agents are busy"`
	CostUSD    float64     `json:"cost_usd" doc:"Of the runs that were live at any time in the period"`
	ByFeature  ReportGroup `json:"by_feature" doc:"The cost, dearest first. An item with no task is all the work outside features"`
	ByAgent    ReportGroup `json:"by_agent" doc:"The cost, dearest first"`
}

// ReportGroup counts the things of one sort and names the first ten.
type ReportGroup struct {
	Count int          `json:"count" doc:"1000 stands for that many or more"`
	Items []ReportItem `json:"items"`
}

// ReportItem is one thing that a report names.
type ReportItem struct {
	DigestItem
	Text    string  `json:"text" doc:"The item in the report's language, but for its task's key and its cost"`
	Detail  string  `json:"detail,omitempty" doc:"Of a failure: one line of the run's reason, the check's output or the reviewer's comment"`
	Check   string  `json:"check,omitempty" doc:"Of a failure: the check's name"`
	Times   int     `json:"times,omitempty" doc:"Of a failure: how many the task had in the period"`
	Status  Status  `json:"status,omitempty" enum:"backlog,todo,in_progress,in_review,rejected,done,cancelled" doc:"Of a failure: its task's, now"`
	CostUSD float64 `json:"cost_usd,omitempty"`
}

// BoardReport is the morning's account of the night.
var BoardReport = declare[BoardReportInput, Report](Spec{
	Name: "board.report", Summary: "Say what merged, what needs the caller, what failed and why, what is stuck, and what it all cost",
	Level: LevelViewer})
