package api

import "time"

// Status is a task's place in its lifecycle.
type Status string

// The statuses of a task.
const (
	StatusBacklog    Status = "backlog"
	StatusTodo       Status = "todo"
	StatusInProgress Status = "in_progress"
	StatusInReview   Status = "in_review"
	StatusRejected   Status = "rejected"
	StatusDone       Status = "done"
	StatusCancelled  Status = "cancelled"
)

// Closed reports whether the status is done or cancelled.
func (s Status) Closed() bool { return s == StatusDone || s == StatusCancelled }

// DefaultPriority lies between 0 (urgent) and 4.
const DefaultPriority = 2

// Task is a piece of work. Lists and events leave out its long texts:
// description, acceptance and result.
type Task struct {
	Key          string       `json:"key"`
	Project      string       `json:"project"`
	Title        string       `json:"title"`
	Description  *string      `json:"description,omitempty"`
	Acceptance   *string      `json:"acceptance,omitempty"`
	Status       Status       `json:"status" enum:"backlog,todo,in_progress,in_review,rejected,done,cancelled"`
	Priority     int          `json:"priority"`
	Labels       []string     `json:"labels"`
	Capabilities []string     `json:"capabilities"`
	Profile      string       `json:"profile,omitempty" doc:"Names the model for its work, among those that a runner offers"`
	Assignee     string       `json:"assignee,omitempty"`
	Holder       string       `json:"holder,omitempty"`
	LastHolder   string       `json:"last_holder,omitempty" doc:"Who took it most recently"`
	Parent       string       `json:"parent,omitempty"`
	DependsOn    []string     `json:"depends_on"`
	NotBefore    *time.Time   `json:"not_before,omitempty"`
	Gated        bool         `json:"gated"`
	Feature      bool         `json:"feature" required:"false" doc:"It owns a branch, into which the tasks under it merge"`
	Draft        bool         `json:"draft"`
	Command      *Command     `json:"command,omitempty"`
	Policy       *PolicyPatch `json:"policy,omitempty"`
	Attempts     int          `json:"attempts"`
	WaitingFor   []Wait       `json:"waiting_for"`
	Unattended   *Unattended  `json:"unattended,omitempty" doc:"Only from task.get and task.list: why no agent is about to take a ready task"`
	Result       string       `json:"result,omitempty"`
	Outcome      string       `json:"outcome,omitempty"`
	Revision     string       `json:"revision,omitempty"`
	MR           *MR          `json:"mr,omitempty"`
	Reverts      string       `json:"reverts,omitempty" doc:"The task whose merge it undoes"`
	RevertedBy   string       `json:"reverted_by,omitempty" doc:"The latest task that was made to undo its merge"`
	Version      int          `json:"version"`
	CreatedBy    string       `json:"created_by"`
	CreatedAt    time.Time    `json:"created_at"`
	UpdatedAt    time.Time    `json:"updated_at"`
}

// Texts returns the description and the acceptance criteria, empty where left out.
func (t Task) Texts() (description, acceptance string) {
	if t.Description != nil {
		description = *t.Description
	}
	if t.Acceptance != nil {
		acceptance = *t.Acceptance
	}
	return description, acceptance
}

// TaskDetail is a task with what hangs on it.
type TaskDetail struct {
	Task
	CostUSD         float64     `json:"cost_usd,omitempty" doc:"Of its runs and of those of all its descendants"`
	OwnCostUSD      float64     `json:"own_cost_usd,omitempty" doc:"Of its own runs alone"`
	Children        []Task      `json:"children"`
	Reviews         []Review    `json:"reviews" doc:"Of every revision, oldest first"`
	Rounds          []Round     `json:"rounds,omitempty" doc:"The notes of each rework, oldest first"`
	Criteria        []Criterion `json:"criteria,omitempty" doc:"Of a submitted feature, or of a task whose submission said what verified them; only without a cursor"`
	Checks          []Check     `json:"checks" doc:"The latest of each name"`
	Attachments     []File      `json:"attachments"`
	Submitted       []File      `json:"submitted" doc:"The files that the current revision covers"`
	EffectivePolicy Policy      `json:"effective_policy" doc:"With what it inherits"`
	PartOf          string      `json:"part_of,omitempty" doc:"The feature into whose branch it merges, until that has landed"`
	EarlierParts    []string    `json:"earlier_parts,omitempty" doc:"Of a reopened feature: the children whose work landed before, and is no part of its present change; only without a cursor"`
	Outside         *Outside    `json:"outside,omitempty" doc:"Set if it came through an intake or from an issue. What it quotes is a stranger's text"`
	NextCursor      string      `json:"next_cursor,omitempty" doc:"Set if the lists did not fit in one reply; pass it as cursor for later children, checks and submitted files, and older reviews and rounds"`
}

// Command names a command from a runner's configuration.
type Command struct {
	Name string   `json:"name" minLength:"1" maxLength:"100"`
	Args []string `json:"args" required:"false" maxItems:"100"`
}

// Wait is one reason why a task does not move.
type Wait struct {
	Code    WaitCode `json:"code"`
	Text    string   `json:"text"`
	Task    string   `json:"task,omitempty"`
	Subject string   `json:"subject,omitempty" doc:"The member, check, capability or time that the text names"`
	To      string   `json:"to,omitempty" doc:"Of an ask: the agent whose answer is awaited, if not a person's"`
	Wording Wording  `json:"wording,omitzero" doc:"Names the words of text"`
}

// WaitCode classifies a Wait.
type WaitCode string

// The reasons for waiting.
const (
	WaitDependency  WaitCode = "dependency"
	WaitChildren    WaitCode = "children"
	WaitPlan        WaitCode = "plan"
	WaitAsk         WaitCode = "ask"
	WaitNotBefore   WaitCode = "not_before"
	WaitBackoff     WaitCode = "backoff"
	WaitReserved    WaitCode = "reserved"
	WaitPaused      WaitCode = "paused"
	WaitBudget      WaitCode = "budget"
	WaitCapability  WaitCode = "capability"
	WaitCheck       WaitCode = "check"
	WaitCI          WaitCode = "ci"
	WaitAgentReview WaitCode = "agent_review"
	WaitHumanReview WaitCode = "human_review"
	WaitMerge       WaitCode = "merge"
)

// Unattended says why no agent is about to take a task that is ready.
type Unattended struct {
	Code    UnattendedCode `json:"code" enum:"offline,paused,budget,busy"`
	Text    string         `json:"text"`
	Agents  []string       `json:"agents,omitempty" doc:"The first five that would take it but for this. Absent if the cause is the project's or the board's, or if no agent takes such work"`
	Until   *time.Time     `json:"until,omitempty" doc:"With offline: the agent is cut off from its model, and tries again then"`
	Stopped bool           `json:"stopped,omitempty" doc:"With offline: the agents are connected, but their runner has stopped them, and their runner_problems say why"`
}

// UnattendedCode classifies Unattended.
type UnattendedCode string

// The reasons why a ready task is not taken.
const (
	UnattendedOffline UnattendedCode = "offline"
	UnattendedPaused  UnattendedCode = "paused"
	UnattendedBudget  UnattendedCode = "budget"
	UnattendedBusy    UnattendedCode = "busy"
)

// TaskFields are the fields that task.create, task.plan and task.update share.
type TaskFields struct {
	Description  Patch[string]      `json:"description,omitzero"`
	Acceptance   Patch[string]      `json:"acceptance,omitzero" doc:"How to tell that it is done"`
	Priority     Patch[int]         `json:"priority,omitzero" minimum:"0" maximum:"4" doc:"0 is urgent"`
	Labels       Patch[[]string]    `json:"labels,omitzero" maxItems:"50"`
	Capabilities Patch[[]string]    `json:"capabilities,omitzero" maxItems:"50"`
	Profile      Patch[string]      `json:"profile,omitzero" maxLength:"50" doc:"Picks the model; only an agent that offers this profile takes the task"`
	Assignee     Patch[string]      `json:"assignee,omitzero"`
	Parent       Patch[string]      `json:"parent,omitzero"`
	DependsOn    Patch[[]string]    `json:"depends_on,omitzero" maxItems:"200"`
	NotBefore    Patch[time.Time]   `json:"not_before,omitzero"`
	Gated        Patch[bool]        `json:"gated,omitzero" doc:"A person approves its plan"`
	Feature      Patch[bool]        `json:"feature,omitzero" doc:"Subtasks merge into its own branch, and a person approves the whole once"`
	Command      Patch[Command]     `json:"command,omitzero"`
	Policy       Patch[PolicyPatch] `json:"policy,omitzero"`
	Attachments  Patch[[]string]    `json:"attachments,omitzero" maxItems:"100" doc:"File ids"`
}

// TaskCreateInput is the input of task.create.
type TaskCreateInput struct {
	Write
	Project string `json:"project"`
	Title   string `json:"title" minLength:"1" maxLength:"300"`
	Status  Status `json:"status,omitempty" enum:"backlog,todo"`
	TaskFields
}

// PlannedTask is one task of a plan. Its parent and dependencies may name refs.
type PlannedTask struct {
	Ref   string `json:"ref" minLength:"1" maxLength:"100"`
	Title string `json:"title" minLength:"1" maxLength:"300"`
	TaskFields
}

// TaskPlanInput is the input of task.plan.
type TaskPlanInput struct {
	Write
	Project string        `json:"project"`
	Parent  string        `json:"parent,omitempty"`
	Status  Status        `json:"status,omitempty" enum:"backlog,todo"`
	Tasks   []PlannedTask `json:"tasks" minItems:"1" maxItems:"500"`
}

// TaskInput names a task.
type TaskInput struct {
	Task   string `json:"task"`
	Cursor string `json:"cursor,omitempty" maxLength:"2000" doc:"next_cursor of the previous reply"`
}

// TaskUpdateInput is the input of task.update.
type TaskUpdateInput struct {
	Write
	Task    string `json:"task"`
	Version int    `json:"version,omitempty" minimum:"1" doc:"Refuse if the task has changed since"`
	Title   string `json:"title,omitempty" minLength:"1" maxLength:"300"`
	TaskFields
	Expect *Expected `json:"expect,omitempty" doc:"What you read in the fields that you set; refuse if one has changed since"`
}

// TaskFilter narrows task.list and task.count.
type TaskFilter struct {
	Project  string   `json:"project,omitempty"`
	Status   []Status `json:"status,omitempty" enum:"backlog,todo,in_progress,in_review,rejected,done,cancelled"`
	Assignee string   `json:"assignee,omitempty"`
	Label    string   `json:"label,omitempty"`
	Parent   string   `json:"parent,omitempty"`
	Ask      string   `json:"ask,omitempty" maxLength:"64" doc:"The tasks that this Ask is about"`
	Ready    *bool    `json:"ready,omitempty"`
	Q        string   `json:"q,omitempty" maxLength:"300" doc:"Part of a title, with its Russian nouns in any form, or a key"`

	Unattended bool `json:"unattended,omitempty" doc:"Only the ready tasks that no agent is about to take"`
}

// TaskListInput is the input of task.list.
type TaskListInput struct {
	TaskFilter
	Order string `json:"order,omitempty" enum:"priority,updated"`
	Page
}

// TaskCountInput is the input of task.count.
type TaskCountInput struct{ TaskFilter }

// MaxCount is where task.count stops counting, so that its cost is bounded.
const MaxCount = 1000

// TaskCounts says how many tasks each status holds.
type TaskCounts struct {
	Counts map[Status]int `json:"counts" doc:"1000 stands for that many or more"`
	Position
}

// TaskAssignInput is the input of task.assign.
type TaskAssignInput struct {
	Write
	Task     string        `json:"task"`
	Assignee Patch[string] `json:"assignee" doc:"null: anyone"`
	Expect   *Expected     `json:"expect,omitempty" doc:"What you read in the fields that you set; refuse if one has changed since"`
}

// TaskMoveInput is the input of task.move.
type TaskMoveInput struct {
	Write
	Task   string    `json:"task"`
	Status Status    `json:"status" enum:"backlog,todo,in_progress,in_review,rejected,done,cancelled"`
	Expect *Expected `json:"expect,omitempty" doc:"The status as it was read. The move is refused if somebody has changed that since"`
}

// Operations that plan tasks.
var (
	TaskCreate = declare[TaskCreateInput, Task](Spec{
		Name: "task.create", Summary: "Create a task", Level: LevelWorker,
		Args: []string{"title"}, Tool: LevelWorker, Bridge: true, Delegate: true})
	TaskPlan = declare[TaskPlanInput, Items[Task]](Spec{
		Name: "task.plan", Summary: "Create several tasks, all or none; parent and depends_on may name a ref",
		Level: LevelWorker, Tool: LevelWorker, Bridge: true, Delegate: true})
	TaskGet = declare[TaskInput, TaskDetail](Spec{
		Name: "task.get", Summary: "Show a task with its children, reviews and checks",
		Level: LevelViewer, Args: []string{"task"}, Tool: LevelViewer})
	TaskList = declare[TaskListInput, List[Task]](Spec{
		Name: "task.list", Summary: "List tasks, most urgent first", Level: LevelViewer, Tool: LevelViewer})
	TaskCount = declare[TaskCountInput, TaskCounts](Spec{
		Name: "task.count", Summary: "Count tasks by status", Level: LevelViewer})
	TaskUpdate = declare[TaskUpdateInput, Task](Spec{
		Name: "task.update", Summary: "Edit a task; null clears a field", Level: LevelWorker,
		Args: []string{"task"}, Tool: LevelWorker, Bridge: true, Delegate: true})
	TaskAssign = declare[TaskAssignInput, Task](Spec{
		Name: "task.assign", Summary: "Give a task to a member", Level: LevelManager,
		Args: []string{"task", "assignee"}, Tool: LevelManager, Delegate: true})
	TaskMove = declare[TaskMoveInput, Task](Spec{
		Name: "task.move", Summary: "Move a task to backlog, todo or cancelled; a person may also close it as done",
		Level: LevelManager, Args: []string{"task", "status"}, Tool: LevelManager, Delegate: true})
)
