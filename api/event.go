package api

import "time"

// EventType classifies an event. Clients ignore types that they do not know.
type EventType string

// The event types.
const (
	EventMessage        EventType = "message"
	EventMessageEdited  EventType = "message_edited"
	EventNotice         EventType = "notice"
	EventTaskCreated    EventType = "task_created"
	EventTaskUpdated    EventType = "task_updated"
	EventTaskReviewed   EventType = "task_reviewed"
	EventMRCreated      EventType = "mr_created"
	EventMRUpdated      EventType = "mr_updated"
	EventMRApproved     EventType = "mr_approved"
	EventMRRejected     EventType = "mr_rejected"
	EventMRMerged       EventType = "mr_merged"
	EventCheckReported  EventType = "check_reported"
	EventRunStarted     EventType = "run_started"
	EventRunEnded       EventType = "run_ended"
	EventAskCreated     EventType = "ask_created"
	EventAskUpdated     EventType = "ask_updated"
	EventAskAnswered    EventType = "ask_answered"
	EventAskExpired     EventType = "ask_expired"
	EventAgentConnected EventType = "agent_connected"
	EventAgentOffline   EventType = "agent_offline"
	EventMemberUpdated  EventType = "member_updated"
	EventProjectUpdated EventType = "project_updated"
	EventBoardUpdated   EventType = "board_updated"
	EventFileUpdated    EventType = "file_updated"
)

// The event types that only owners see.
const (
	EventCallbackCreated EventType = "callback_created"
	EventCallbackResumed EventType = "callback_resumed"
	EventCallbackDeleted EventType = "callback_deleted"
	// EventCallbackUpdated says that a callback has begun to fail, or works again. No callback posts it.
	EventCallbackUpdated EventType = "callback_updated"
	// EventCredentialIssued has the code token, login_link, password or account, and the member in its args.
	EventCredentialIssued EventType = "credential_issued"
)

// The methods of the notifications that a socket receives.
const (
	// NotifyEvent carries an Event, after event.subscribe.
	NotifyEvent = "event"
	// NotifyActivity carries an Activity, after run.watch.
	NotifyActivity = "activity"
)

// Event is one entry of the log: the chat, the audit trail and the delivery queue.
type Event struct {
	Seq     int64     `json:"seq"`
	Type    EventType `json:"type"`
	At      time.Time `json:"at"`
	Actor   string    `json:"actor,omitempty"`
	Via     string    `json:"via,omitempty" doc:"The bridge, or the delegate token's label, that it came through"`
	Project string    `json:"project,omitempty"`
	Task    string    `json:"task,omitempty"`
	Data    EventData `json:"data"`
}

// EventData holds each thing as the change left it.
type EventData struct {
	Text        string     `json:"text,omitempty"`
	ReplyTo     int64      `json:"reply_to,omitempty"`
	Edits       int64      `json:"edits,omitempty" doc:"The message or answer whose text this replaces"`
	EditedAt    *time.Time `json:"edited_at,omitempty" doc:"When its author last replaced the text; the log keeps no earlier one"`
	Answers     string     `json:"answers,omitempty" doc:"The Ask whose answer this passes on or edits"`
	Mentions    []string   `json:"mentions,omitempty" doc:"The members that the message addresses; of an edit, those that it adds"`
	Wakes       []string   `json:"wakes,omitempty" doc:"The agents that it wakes, or whose runs an edit corrects"`
	Guest       string     `json:"guest,omitempty" doc:"The name of an author who is no member"`
	Steer       string     `json:"steer,omitempty" doc:"The run whose turn this message interrupts"`
	Attachments []File     `json:"attachments,omitempty"`
	Voice       *Voice     `json:"voice,omitempty" doc:"Of a message with recordings, and of its edits"`
	Transcribed bool       `json:"transcribed,omitempty" doc:"Of an edit: nobody typed it, but a recording's state has changed"`

	Code string            `json:"code,omitempty" doc:"Of a notice: names its wording, for translation"`
	Args map[string]string `json:"args,omitempty" doc:"Of a notice: the values in its text"`

	Created bool     `json:"created,omitempty" doc:"The member or the project is new"`
	Changed []string `json:"changed,omitzero" required:"false" doc:"The fields of the member, the project or the board that changed; empty if only a credential did. Of a task, the texts that were replaced"`
	Left    []string `json:"left,omitempty" doc:"The projects that the member no longer sees"`

	Erases []int64  `json:"erases,omitempty" doc:"The earlier events whose content is gone"`
	Purged []string `json:"purged,omitempty" doc:"The ids of the files that are gone"`
	Elides []int64  `json:"elides,omitempty" doc:"The earlier events of Asks, runs and notices that have lost some words"`

	From     Status    `json:"from,omitempty" doc:"The task's status before, when it changed"`
	Deleted  bool      `json:"deleted,omitempty"`
	Task     *Task     `json:"task,omitempty"`
	Run      *Run      `json:"run,omitempty"`
	MR       *MR       `json:"mr,omitempty"`
	Review   *Review   `json:"review,omitempty"`
	Check    *Check    `json:"check,omitempty"`
	Ask      *Ask      `json:"ask,omitempty"`
	Member   *Member   `json:"member,omitempty"`
	Project  *Project  `json:"project,omitempty"`
	Board    *Board    `json:"board,omitempty"`
	File     *File     `json:"file,omitempty"`
	Callback *Callback `json:"callback,omitempty" doc:"Its url is cut after the host, since the rest may be a secret"`
}

// EventListInput is the input of event.list.
type EventListInput struct {
	After   *int64      `json:"after,omitempty" minimum:"0" doc:"A seq: later events, oldest first"`
	Before  int64       `json:"before,omitempty" minimum:"0" doc:"A seq: earlier events, newest first"`
	Project string      `json:"project,omitempty"`
	Task    string      `json:"task,omitempty"`
	Types   []EventType `json:"types,omitempty" maxItems:"50"`
	Gaps    bool        `json:"gaps,omitempty" doc:"Read on past compacted events, in place of resync"`
	Page
}

// EventSubscribeInput is the input of event.subscribe.
type EventSubscribeInput struct {
	After   *int64      `json:"after,omitempty" minimum:"0" doc:"The last seq seen; the head, unless given"`
	Epoch   string      `json:"epoch,omitempty" doc:"The history that after belongs to"`
	Project string      `json:"project,omitempty"`
	Types   []EventType `json:"types,omitempty" maxItems:"50"`
}

// Operations on the log.
var (
	EventList = declare[EventListInput, List[Event]](Spec{
		Name: "event.list", Summary: "Read the chat and the history, newest first unless after is given",
		Level: LevelViewer, Tool: LevelViewer})
	EventSubscribe = declare[EventSubscribeInput, Position](Spec{
		Name: "event.subscribe", Summary: "Receive events as notifications; replaces an earlier subscription",
		Level: LevelViewer, SocketOnly: true})
)
