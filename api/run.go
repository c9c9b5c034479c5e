package api

import "time"

// RunKind says what a run is for.
type RunKind string

// The kinds of run.
const (
	RunWork   RunKind = "work"
	RunReview RunKind = "review"
	RunCheck  RunKind = "check"
	RunReply  RunKind = "reply"
)

// The states of a run.
const (
	RunLive  = "live"
	RunEnded = "ended"
)

// EndReason says how a run ended.
type EndReason string

// The ways a run ends.
const (
	EndCompleted EndReason = "completed"
	EndReleased  EndReason = "released"
	EndAsked     EndReason = "asked"
	EndFailed    EndReason = "failed"
	EndExpired   EndReason = "expired"
	EndStopped   EndReason = "stopped"
)

// Cause blames something other than the task for a run's end, so that it costs no attempt.
type Cause string

// The causes that a runner can report.
const (
	// CauseOutage is a provider's outage or quota: the agent backs off and resumes by itself.
	CauseOutage Cause = "outage"
	// CauseLogin is a broken login: the agent is paused and an Ask calls the owner.
	CauseLogin Cause = "login"
	// CauseShutdown is a runner that was told to stop.
	CauseShutdown Cause = "shutdown"
)

// Run is one leased attempt by one member.
type Run struct {
	ID             string     `json:"id"`
	Kind           RunKind    `json:"kind" enum:"work,review,check,reply"`
	Project        string     `json:"project,omitempty"`
	Task           string     `json:"task,omitempty"`
	Member         string     `json:"member"`
	State          string     `json:"state" enum:"live,ended"`
	LeaseExpiresAt *time.Time `json:"lease_expires_at,omitempty"`
	Git            *RunGit    `json:"git,omitempty"`
	Revision       string     `json:"revision,omitempty" doc:"What a review or check run judges"`
	Check          string     `json:"check,omitempty" doc:"The command that a check run is for"`
	EndReason      EndReason  `json:"end_reason,omitempty" enum:"completed,released,asked,failed,expired,stopped"`
	Reason         string     `json:"reason,omitempty"`
	Wording        Wording    `json:"wording,omitzero" doc:"Names the words of reason, if they are the tracker's or the runner's"`
	Activity       string     `json:"activity,omitempty" doc:"The latest step of its transcript"`
	Usage          Usage      `json:"usage"`
	Agent          *RunAgent  `json:"agent,omitempty" doc:"What carried it out, if its runner has said"`
	StartedAt      time.Time  `json:"started_at"`
	EndedAt        *time.Time `json:"ended_at,omitempty"`
}

// ProgramCommand is the program of a check or a command, which has no model.
const ProgramCommand = "command"

// RunAgent is what carried out a run.
type RunAgent struct {
	Program       string `json:"program" minLength:"1" maxLength:"200" doc:"A preset or an agent's own name; command for a check or a command"`
	Version       string `json:"version,omitempty" maxLength:"200" doc:"Of the program"`
	Model         string `json:"model,omitempty" maxLength:"200"`
	RunnerVersion string `json:"runner_version" maxLength:"200"`
}

// RunGit tells a run where its code is.
type RunGit struct {
	URL        string   `json:"url"`
	Start      string   `json:"start" doc:"The branch to begin from"`
	Branch     string   `json:"branch" doc:"The branch that a work run pushes; empty for other kinds"`
	BaseBranch string   `json:"base_branch"`
	Trunk      string   `json:"trunk,omitempty" doc:"Inside a feature, the project's own base branch"`
	Earlier    []string `json:"earlier,omitempty" doc:"Branches of runs that ended without submitting, newest first: the first that exists is later than start"`
	Base       string   `json:"base,omitempty" doc:"The commit that a review or check compares with"`
	Head       string   `json:"head,omitempty" doc:"The exact commit to review, check or talk about"`
	Conflicts  []string `json:"conflicts,omitempty" doc:"Files that conflict with the base branch, which this run must merge in"`
}

// Usage is what one run has spent so far.
type Usage struct {
	InputTokens  int64    `json:"input_tokens" required:"false" minimum:"0"`
	OutputTokens int64    `json:"output_tokens" required:"false" minimum:"0"`
	CostUSD      *float64 `json:"cost_usd,omitempty" minimum:"0" maximum:"1000000"`
}

// EntryKind classifies a transcript entry.
type EntryKind string

// The kinds of transcript entry.
const (
	EntryPrompt  EntryKind = "prompt"
	EntryText    EntryKind = "text"
	EntryThought EntryKind = "thought"
	EntryTool    EntryKind = "tool"
	EntryPlan    EntryKind = "plan"
	EntryNote    EntryKind = "note"
)

// Entry is one step of a transcript. Neighbouring text or thought entries are
// pieces of one text, and a tool entry updates an earlier one with its id.
type Entry struct {
	Index  int       `json:"index" required:"false" doc:"Set by the tracker"`
	Kind   EntryKind `json:"kind" enum:"prompt,text,thought,tool,plan,note"`
	Text   string    `json:"text" required:"false" doc:"For a tool, its title"`
	ID     string    `json:"id,omitempty" maxLength:"300"`
	Status string    `json:"status,omitempty" maxLength:"50" doc:"Of a tool: pending, in_progress, completed or failed"`
	Input  string    `json:"input,omitempty"`
	Output string    `json:"output,omitempty"`
	At     time.Time `json:"at,omitzero"`
}

// Activity is the params of an "activity" notification: a transcript has grown.
type Activity struct {
	Run      string    `json:"run"`
	Project  string    `json:"project,omitempty"`
	Task     string    `json:"task,omitempty"`
	Member   string    `json:"member"`
	Next     int       `json:"next" doc:"The transcript's length"`
	Activity string    `json:"activity"`
	Usage    Usage     `json:"usage"`
	Agent    *RunAgent `json:"agent,omitempty"`
}

// TaskTakeInput is the input of task.take.
type TaskTakeInput struct {
	Write
	Task         string    `json:"task,omitempty" doc:"Else the next ready one"`
	Project      string    `json:"project,omitempty"`
	Kinds        []RunKind `json:"kinds,omitempty" enum:"work,review,check"`
	RoutedOnly   bool      `json:"routed_only,omitempty" doc:"Only what is assigned to you or needs a capability"`
	CommandsOnly bool      `json:"commands_only,omitempty" doc:"Of work, only tasks with a command that you offer"`
	WaitSeconds  int       `json:"wait_seconds,omitempty" minimum:"0" maximum:"50"`
	LeaseSeconds int       `json:"lease_seconds,omitempty" minimum:"1" maximum:"3600"`
	Start        bool      `json:"start,omitempty" doc:"For a person who names a task in the backlog: move it to todo and take it, or do neither"`
}

// Taken is a task with its new run, or neither when nothing is ready.
type Taken struct {
	Task *Task `json:"task,omitempty"`
	Run  *Run  `json:"run,omitempty"`
}

// TaskReleaseInput is the input of task.release.
type TaskReleaseInput struct {
	RunWrite
	Reason string `json:"reason,omitempty"`
	// BlockedOn is a pointer so that the type stays comparable, as programs may rely on.
	BlockedOn *[]string `json:"blocked_on,omitempty" maxItems:"20" doc:"Open tasks to wait for; it costs no attempt"`
}

// RunHeartbeatInput is the input of run.heartbeat.
type RunHeartbeatInput struct {
	Write
	Runs []string `json:"runs" maxItems:"1000"`
}

// Heartbeat names the runs that have ended.
type Heartbeat struct {
	Lost []string `json:"lost"`
}

// RunAppendInput is the input of run.append.
type RunAppendInput struct {
	RunWrite
	Index   int       `json:"index" minimum:"0" maximum:"1000000000" doc:"Of the first entry; stored ones are passed over, and a gap is a conflict"`
	Entries []Entry   `json:"entries" maxItems:"1000"`
	Usage   *Usage    `json:"usage,omitempty" doc:"The run's total so far"`
	Agent   *RunAgent `json:"agent,omitempty" doc:"Replaces what was said before"`
}

// RunEndInput is the input of run.end.
type RunEndInput struct {
	RunWrite
	EndReason  EndReason `json:"end_reason" enum:"completed,released,failed" doc:"Only a reply run completes this way"`
	Reason     string    `json:"reason,omitempty"`
	ReasonKey  string    `json:"reason_key,omitempty" maxLength:"100" doc:"Names the wording of reason, so that people read it in their language"`
	ReasonArgs *Args     `json:"reason_args,omitempty" doc:"The values in that wording"`
	Cause      Cause     `json:"cause,omitempty" enum:"outage,login,shutdown" doc:"What is to blame, if not the task"`
	ResetAt    time.Time `json:"reset_at,omitzero" doc:"When the limit behind an outage ends. The agent rests until then, for at most 32 days"`
}

// RunInput names a run.
type RunInput struct {
	Run string `json:"run"`
}

// RunListInput is the input of run.list.
type RunListInput struct {
	Task   string `json:"task,omitempty"`
	Member string `json:"member,omitempty"`
	State  string `json:"state,omitempty" enum:"live,ended"`
	Page
}

// RunTranscriptInput is the input of run.transcript.
type RunTranscriptInput struct {
	Run  string `json:"run"`
	From int    `json:"from,omitempty" minimum:"0" maximum:"1000000000" doc:"The first index to return"`
	Page
}

// RunStopInput is the input of run.stop.
type RunStopInput struct {
	RunWrite
	Reason string `json:"reason,omitempty"`
	Park   bool   `json:"park,omitempty" doc:"Move a work run's task to the backlog, so that nobody takes it again"`
}

// RunSteerInput is the input of run.steer.
type RunSteerInput struct {
	RunWrite
	Text string `json:"text" minLength:"1"`
}

// Operations on runs.
var (
	TaskTake = declare[TaskTakeInput, Taken](Spec{
		Name: "task.take", Summary: "Take a ready task and open a run; empty when nothing is ready",
		Level: LevelWorker, Args: []string{"task"}, Tool: LevelWorker})
	TaskRelease = declare[TaskReleaseInput, Task](Spec{
		Name: "task.release", Summary: "Give a task back unfinished", Level: LevelWorker, Args: []string{"run"}, Tool: LevelWorker})
	RunHeartbeat = declare[RunHeartbeatInput, Heartbeat](Spec{
		Name: "run.heartbeat", Summary: "Renew leases, and learn which runs have ended", Level: LevelWorker})
	// RunAppend is unfenced because a transcript's tail and the final usage
	// arrive after the submission that ended the run.
	RunAppend = declare[RunAppendInput, Run](Spec{
		Name: "run.append", Summary: "Add to the transcript of one's own run, until ten minutes after its end",
		Level: LevelWorker, Args: []string{"run"}, Unfenced: true})
	RunEnd = declare[RunEndInput, Run](Spec{
		Name: "run.end", Summary: "End one's own run", Level: LevelWorker, Args: []string{"run"}})
	RunGet = declare[RunInput, Run](Spec{
		Name: "run.get", Summary: "Show a run", Level: LevelViewer, Args: []string{"run"}})
	RunList = declare[RunListInput, List[Run]](Spec{
		Name: "run.list", Summary: "List runs, newest first", Level: LevelViewer})
	RunTranscript = declare[RunTranscriptInput, List[Entry]](Spec{
		Name: "run.transcript", Summary: "Read a run's transcript", Level: LevelViewer, Args: []string{"run"}})
	RunWatch = declare[Empty, Empty](Spec{
		Name: "run.watch", Summary: "Receive an activity notification whenever a transcript grows",
		Level: LevelViewer, SocketOnly: true})
	RunStop = declare[RunStopInput, Run](Spec{
		Name: "run.stop", Summary: "Stop a run", Level: LevelManager, Args: []string{"run"}, Unfenced: true, Bridge: true, Delegate: true})
	RunSteer = declare[RunSteerInput, Run](Spec{
		Name: "run.steer", Summary: "Interrupt a run's turn with new words", Level: LevelManager,
		Args: []string{"run", "text"}, Unfenced: true, Delegate: true})
)
