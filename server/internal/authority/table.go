package authority

// entry is what a model may do with one operation.
type entry struct {
	// fields are those that it may send, nested ones as parent.child. Any write may carry the envelope too.
	fields string
	// reserved are the fields that were looked at, and left to people.
	reserved string
	// closed leaves the whole operation to people.
	closed bool
	// whilePaused lets an agent make this write although it, or its project, is paused. It may always read.
	whilePaused bool
}

const (
	envelope = "run idempotency_key on_behalf_of"
	page     = " limit cursor"
	filter   = "project status assignee label parent ask ready q unattended"
	// settings are a task's own, each of which makes one of the acts below; see changes.
	settings = "title description acceptance attachments priority labels capabilities profile assignee parent depends_on not_before gated feature " +
		"command command.name command.args policy policy.human_approvals policy.agent_approvals policy.checks policy.ci policy.ci_optional policy.merge"
)

var forPeople = entry{closed: true}

var operations = map[string]entry{
	// Reading, within the member's projects.
	"ask.get":         {fields: "ask"},
	"ask.list":        {fields: "state task" + page},
	"board.digest":    {fields: "lang project since on_behalf_of"},
	"board.get":       {},
	"board.insights":  {fields: "days project"},
	"board.report":    {fields: "lang project since on_behalf_of"},
	"board.search":    {fields: "project q" + page},
	"bridge.find":     {fields: "id seq subject task"},
	"bridge.list":     {fields: page},
	"event.list":      {fields: "after before gaps project task types" + page},
	"event.subscribe": {fields: "after epoch project types"},
	"export":          {},
	"file.get":        {},
	"file.list":       {fields: "project prefix task" + page},
	"file.notes":      {fields: "project"},
	"file.read":       {fields: "project path id task offset"},
	"file.versions":   {fields: "project path" + page},
	"inbox.list":      {fields: "project on_behalf_of" + page},
	"member.get":      {fields: "member"},
	"member.list":     {fields: page},
	"member.me":       {},
	"mr.diff":         {fields: "task since path"},
	"mr.list":         {fields: "project state" + page},
	"project.get":     {fields: "project"},
	"project.list":    {fields: "archived" + page},
	"run.get":         {fields: "run"},
	"run.list":        {fields: "task member state" + page},
	"run.transcript":  {fields: "run from" + page},
	"run.watch":       {},
	"task.count":      {fields: filter},
	"task.get":        {fields: "task cursor"},
	"task.list":       {fields: filter + " order" + page},
	"template.get":    {fields: "name"},
	"template.list":   {fields: page},

	// Keeping and ending its own runs. A take finds nothing during a pause, so it may wait for the pause to end.
	"task.take":     {whilePaused: true, fields: "task project kinds routed_only commands_only wait_seconds lease_seconds", reserved: "start"},
	"chat.take":     {whilePaused: true, fields: "wait_seconds lease_seconds"},
	"run.heartbeat": {whilePaused: true, fields: "runs"},
	"run.end":       {whilePaused: true, fields: "end_reason reason reason_key reason_args cause reset_at"},
	"task.release":  {whilePaused: true, fields: "reason blocked_on"},
	"inbox.read":    {whilePaused: true, fields: "chat mentions"},
	"run.append": {whilePaused: true, fields: "index usage usage.input_tokens usage.output_tokens usage.cost_usd " +
		"agent agent.program agent.version agent.model agent.runner_version " +
		within("entries", "index kind text id status input output at")},

	// Doing work, and talking about it; decision.go says whose word counts.
	"task.submit":  {fields: "result note verified outcome branch head attachments"},
	"task.review":  {fields: "task revision verdict comment " + within("lines", "path line old text")},
	"check.report": {fields: "state output evidence"},
	"ask.create":   {fields: "text kind options timeout_seconds to for_person"},
	"ask.answer":   {fields: "ask answer"},
	"chat.send":    {fields: "text project task reply_to attachments guest transcribe answers quiet"},
	"chat.edit":    {fields: "seq text", reserved: "expect recording"},
	"chat.unread":  {},
	"file.put":     {},
	"file.write":   {fields: "project path text version", reserved: "create"},
	"file.delete":  {fields: "project path"},
	"run.steer":    {fields: "text"},

	// Planning. Each of these is judged again, by the acts that it comes to.
	"task.create":    {fields: "project status " + settings},
	"task.plan":      {fields: "project parent status " + within("tasks", "ref "+settings)},
	"task.update":    {fields: "task version " + settings, reserved: "expect"},
	"task.assign":    {fields: "task assignee", reserved: "expect"},
	"task.move":      {fields: "task status", reserved: "expect"},
	"template.start": {fields: "template project title params parent"},
	"run.stop":       {fields: "reason park"},

	// Pausing, and saying what it offers; pause.go says which pause it may set or lift.
	"board.update": {whilePaused: true, fields: "paused", reserved: "responder expect"},
	"project.update": {whilePaused: true, fields: "project paused",
		reserved: "expect name instructions repo siblings issues policy responder daily_budget max_attempts max_wakes archived"},
	"member.update": {whilePaused: true, fields: "member paused capabilities commands profiles " +
		within("runner_problems", "code agent text"),
		reserved: "expect level projects runner daily_budget disabled"},

	// A bridge's own state. The handlers take nobody else.
	"bridge.hold": {fields: "instance service account lease_seconds renew " + within("warnings", "code text detail")},
	"bridge.link": {fields: "instance code account cancel"},
	"bridge.pair": {fields: "instance code " + within("room", "id title")},
	"bridge.save": {fields: "instance state " + within("messages", "id seq project task subject private_to")},

	// A model that could repeat a check until it passed would choose its outcome.
	"check.retry": forPeople,

	// Each try may cost money at the speech service.
	"chat.transcribe": forPeople,

	// These foresee a person's rights, and know nothing of what this table asks of a model.
	"rights.check": forPeople,
	"rights.get":   forPeople,

	// How long the board keeps its routine.
	"retention.get":    forPeople,
	"retention.update": forPeople,

	// How people sign in.
	"signin.get":    forPeople,
	"signin.unlink": forPeople,
	"signin.update": forPeople,

	// Erasing, and what a person is shown before a cancellation.
	"chat.delete":        forPeople,
	"chat.replies":       forPeople,
	"file.purge":         forPeople,
	"member.delete":      forPeople,
	"project.delete":     forPeople,
	"task.dependents":    forPeople,
	"task.purge_history": forPeople,

	// Administering, and whatever could set a command or a waiver unseen.
	"bridge.update":     forPeople,
	"callback.create":   forPeople,
	"callback.delete":   forPeople,
	"callback.list":     forPeople,
	"callback.resume":   forPeople,
	"file.move":         forPeople,
	"forge.get":         forPeople,
	"forge.list":        forPeople,
	"import":            forPeople,
	"intake.create":     forPeople,
	"intake.delete":     forPeople,
	"intake.list":       forPeople,
	"member.create":     forPeople,
	"member.link":       forPeople,
	"member.link_code":  forPeople,
	"member.login_link": forPeople,
	"member.unlink":     forPeople,
	"project.create":    forPeople,
	"release.list":      forPeople,
	"repo.check":        forPeople,
	"repo.protect":      forPeople,
	"task.history":      forPeople,
	"task.restore":      forPeople,
	"task.revert":       forPeople,
	"template.delete":   forPeople,
	"template.put":      forPeople,
	"token.create":      forPeople,
	"token.list":        forPeople,
	"token.revoke":      forPeople,
}

// Protection is a reason why a task is to stay as a person left it.
type Protection uint8

const (
	// HasCommand is a task that a runner executes.
	HasCommand Protection = 1 << iota
	// InPlan is the root or a step of a plan that a person approved.
	InPlan
	// BeforeCommand is a task that an open command waits for, however indirectly.
	BeforeCommand
	// AboveCommand is a task under which lies an open command, or something that one waits for.
	AboveCommand
)

// Act is one thing that a write does to a task. It is the key of a wording that ends "only a person may ...".
type Act string

// The acts.
const (
	Reword         Act = "act.reword"
	Rank           Act = "act.rank"
	Assign         Act = "act.assign"
	Reroute        Act = "act.reroute"
	PickModel      Act = "act.pick_model"
	TakeFromPerson Act = "act.take_from_person"
	Postpone       Act = "act.postpone"
	Hasten         Act = "act.hasten"
	AddDependency  Act = "act.add_dependency"
	DropDependency Act = "act.drop_dependency"
	Gate           Act = "act.gate"
	Frame          Act = "act.frame"
	Unframe        Act = "act.unframe"
	Tighten        Act = "act.tighten"
	Reparent       Act = "act.reparent"
	AddSubtask     Act = "act.add_subtask"
	Split          Act = "act.split"
	Start          Act = "act.start"
	Park           Act = "act.park"
	Cancel         Act = "act.cancel"
	Reopen         Act = "act.reopen"
	StopRun        Act = "act.stop_run"
	Answer         Act = "act.answer"
	SubmitUnheld   Act = "act.submit_unheld"

	SetCommand   Act = "act.set_command"
	Waive        Act = "act.waive"
	Ungate       Act = "act.ungate"
	Unlock       Act = "act.unlock"
	Escape       Act = "act.escape"
	Reframe      Act = "act.reframe"
	Unskip       Act = "act.unskip"
	RiskSkipping Act = "act.risk_skipping"
	SpareVerdict Act = "act.spare_verdict"
	Redecide     Act = "act.redecide"
	MarkDone     Act = "act.mark_done"
	ReuseOutcome Act = "act.reuse_outcome"
	ReuseWaiver  Act = "act.reuse_waiver"
	DropGuard    Act = "act.drop_guard"
)

// acts lists what a model may do to a task, with the protections that do not stand in the way.
// An act that is missing here is a person's alone, and no act is listed for a task that has a command.
var acts = map[Act]Protection{
	Rank:           InPlan | BeforeCommand | AboveCommand,
	Assign:         InPlan | BeforeCommand | AboveCommand,
	Postpone:       InPlan | BeforeCommand | AboveCommand,
	Gate:           InPlan | BeforeCommand | AboveCommand,
	Split:          InPlan | BeforeCommand | AboveCommand,
	StopRun:        InPlan | BeforeCommand | AboveCommand,
	Answer:         InPlan | BeforeCommand | AboveCommand,
	SubmitUnheld:   InPlan | BeforeCommand | AboveCommand,
	Tighten:        InPlan | BeforeCommand, // above a command, a reviewer's rejection would run it again
	Frame:          InPlan | BeforeCommand,
	Unframe:        BeforeCommand,
	Reroute:        InPlan | AboveCommand,
	AddDependency:  BeforeCommand | AboveCommand,
	Park:           BeforeCommand | AboveCommand,
	Reword:         AboveCommand,
	PickModel:      AboveCommand,
	TakeFromPerson: AboveCommand,
	Hasten:         AboveCommand,
	AddSubtask:     AboveCommand,
	Start:          AboveCommand,
	DropDependency: 0,
	Reparent:       0,
	Cancel:         0,
	Reopen:         0,
}
