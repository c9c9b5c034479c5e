package api

import "time"

// The languages that the tracker and its bridges speak.
const (
	LangEnglish = "en"
	LangRussian = "ru"
)

// BoardDigestInput is the input of board.digest.
type BoardDigestInput struct {
	Project    string    `json:"project,omitempty"`
	Since      time.Time `json:"since,omitzero" doc:"A day ago, unless given"`
	Lang       string    `json:"lang,omitempty" enum:"en,ru"`
	OnBehalfOf string    `json:"on_behalf_of,omitempty" maxLength:"200" doc:"From a bridge: the identity that it reads for"`
}

// Digest is the state of the board in a few speakable sentences, and as fields.
type Digest struct {
	Text       string      `json:"text"`
	Since      time.Time   `json:"since"`
	Paused     bool        `json:"paused"`
	Finished   DigestGroup `json:"finished"`
	InProgress DigestGroup `json:"in_progress"`
	Stuck      DigestGroup `json:"stuck" doc:"Tasks that wait for an answer, a budget or a capability"`
	NeedsYou   DigestGroup `json:"needs_you" doc:"The caller's inbox"`
}

// DigestGroup counts the things of one sort and names the first few.
type DigestGroup struct {
	Count int          `json:"count"`
	Items []DigestItem `json:"items"`
}

// DigestItem is one thing that a digest names.
type DigestItem struct {
	Task   string `json:"task,omitempty"`
	Title  string `json:"title"`
	Member string `json:"member,omitempty" doc:"Who holds it or asks, or the member or project whose pause, budget or failure it is about"`
	Reason string `json:"reason,omitempty" doc:"The code of a wait, or the kind of an inbox item"`
	Ask    string `json:"ask,omitempty"`
	Seq    int64  `json:"seq,omitempty" doc:"Of a mention: the message"`
	// Options is a pointer so that items can be compared with ==, as released.
	Options *[]string `json:"options,omitempty" doc:"The answers that the Ask offers"`
}

// InboxKind says what an inbox item wants.
type InboxKind string

// The kinds of inbox item, most pressing first.
const (
	InboxPermission InboxKind = "permission"
	InboxQuestion   InboxKind = "question"
	InboxStuck      InboxKind = "stuck"
	InboxPlan       InboxKind = "plan"
	InboxReview     InboxKind = "review"
	InboxRejected   InboxKind = "rejected"
	InboxMention    InboxKind = "mention"
	InboxAssigned   InboxKind = "assigned"
)

// InboxItem is one thing that needs the caller.
type InboxItem struct {
	ID      string    `json:"id" doc:"Stays the same while the item waits"`
	Kind    InboxKind `json:"kind" enum:"permission,question,stuck,plan,review,rejected,mention,assigned" doc:"stuck has an Ask from the tracker itself, or else a wait. rejected is the caller's own work, sent back by a reviewer, a check or a merge conflict"`
	At      time.Time `json:"at"`
	Task    *Task     `json:"task,omitempty"`
	Ask     *Ask      `json:"ask,omitempty"`
	Message *Event    `json:"message,omitempty" doc:"Of a mention"`
	Wait    *Wait     `json:"wait,omitempty" doc:"What only the caller can end, and task is one that it holds up: a pause, a budget of 0, a failed callback, a stopped agent, or a task in the backlog or of the caller's own. With the code elsewhere, task is the one that another project waits for"`
}

// WaitCallback is found only in the inbox: the agent that would do the work is offline, and its callback was given up.
const WaitCallback WaitCode = "callback"

// WaitStopped is found only in the inbox: the agent that would do the work has no token, or its runner has stopped it.
const WaitStopped WaitCode = "stopped"

// WaitElsewhere is found only in the inbox: work in a project that the list leaves out waits for the item's task.
const WaitElsewhere WaitCode = "elsewhere"

// InboxListInput is the input of inbox.list.
type InboxListInput struct {
	Project    string `json:"project,omitempty"`
	OnBehalfOf string `json:"on_behalf_of,omitempty" maxLength:"200" doc:"From a bridge: the identity that it reads for"`
	Page
}

// Inbox is all that needs the caller, most pressing first.
type Inbox struct {
	List[InboxItem]
	Count       int       `json:"count" doc:"Of every page"`
	Read        ReadMarks `json:"read"`
	Unread      int       `json:"unread" doc:"Others' messages after the chat's mark; 1000 stands for that many or more"`
	FirstUnread int64     `json:"first_unread,omitempty" doc:"The seq of the oldest of those"`
}

// ReadMarks say how far a member has read.
type ReadMarks struct {
	Chat     int64 `json:"chat" doc:"A seq"`
	Mentions int64 `json:"mentions" doc:"A seq"`
}

// InboxReadInput is the input of inbox.read. A mark never moves back.
type InboxReadInput struct {
	Write
	Chat     int64 `json:"chat,omitempty" minimum:"0" doc:"The chat is read up to this seq"`
	Mentions int64 `json:"mentions,omitempty" minimum:"0" doc:"Mentions up to this seq leave the inbox"`
}

// BoardInsightsInput is the input of board.insights.
type BoardInsightsInput struct {
	Project string `json:"project,omitempty"`
	Days    int    `json:"days,omitempty" minimum:"1" maximum:"366" doc:"Ending today; 30 unless given"`
}

// Figures measure the work of a period, a day or a member.
type Figures struct {
	Done         int     `json:"done" doc:"Throughput: tasks that are done now, each on the day of its last finish"`
	CycleSeconds float64 `json:"cycle_seconds" doc:"The median time from a finished task's first take to done"`
	Submitted    int     `json:"submitted" doc:"Work runs that handed in a result"`
	Rejected     int     `json:"rejected" doc:"Rework: submissions sent back"`
	Runs         int     `json:"runs"`
	InputTokens  int64   `json:"input_tokens"`
	OutputTokens int64   `json:"output_tokens"`
	CostUSD      float64 `json:"cost_usd" doc:"Of the runs that reported a cost"`
}

// DayFigures are the Figures of one day in the server's time zone.
type DayFigures struct {
	Day string `json:"day" doc:"YYYY-MM-DD"`
	Figures
}

// MemberFigures are the Figures of one member. A task counts for its last holder.
type MemberFigures struct {
	Member string `json:"member"`
	Figures
}

// ModelFigures are the Figures of one model in one program. A task, and a rejection, count for the model of the last work run.
type ModelFigures struct {
	Program string `json:"program"`
	Model   string `json:"model,omitempty" doc:"Absent if the program did not name it"`
	Figures
}

// Insights measure the team's work.
type Insights struct {
	Total   Figures         `json:"total"`
	Days    []DayFigures    `json:"days" doc:"Every day of the period, oldest first"`
	Members []MemberFigures `json:"members"`
	Models  []ModelFigures  `json:"models" doc:"Of the runs whose runner named their program"`
}

// Operations that sum up the board.
var (
	BoardDigest = declare[BoardDigestInput, Digest](Spec{
		Name: "board.digest", Summary: "Say what finished, what is in progress, what is stuck and what needs the caller",
		Level: LevelViewer, Tool: LevelManager})
	BoardInsights = declare[BoardInsightsInput, Insights](Spec{
		Name: "board.insights", Summary: "Measure throughput, cycle time, rework and cost, by member, by model and by day",
		Level: LevelViewer})
	InboxList = declare[InboxListInput, Inbox](Spec{
		Name: "inbox.list", Summary: "List the Asks, stuck tasks, plans, reviews, mentions and own work that need the caller", Level: LevelViewer})
	InboxRead = declare[InboxReadInput, ReadMarks](Spec{
		Name: "inbox.read", Summary: "Mark the chat, or mentions, as read", Level: LevelViewer, Delegate: true})
)
