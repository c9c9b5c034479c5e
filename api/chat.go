package api

// ChatSendInput is the input of chat.send.
type ChatSendInput struct {
	Write
	Text        string   `json:"text" doc:"Markdown; @name wakes an agent"`
	Project     string   `json:"project,omitempty"`
	Task        string   `json:"task,omitempty"`
	ReplyTo     int64    `json:"reply_to,omitempty" minimum:"1" doc:"A seq"`
	Attachments []string `json:"attachments,omitempty" maxItems:"20" doc:"File ids"`
	Guest       string   `json:"guest,omitempty" maxLength:"200" doc:"From a bridge: the author's name, shown if on_behalf_of is not linked"`

	Transcribe Patch[[]string] `json:"transcribe,omitzero" doc:"The attachments in which the sender speaks; all of their own audio files, unless given"`
	Answers    string          `json:"answers,omitempty" maxLength:"64" doc:"A member's question that a person answers with this. If typed words answer it, the result is the answer's event. Without it, only a recording answers the question of reply_to"`
	Quiet      bool            `json:"quiet,omitempty" doc:"From a bridge: the message wakes no agent"`
}

// ChatEditInput is the input of chat.edit.
type ChatEditInput struct {
	Write
	Seq    int64     `json:"seq" minimum:"1"`
	Text   string    `json:"text" minLength:"1"`
	Expect *Expected `json:"expect,omitempty" doc:"What you read in the fields that you set; refuse if one has changed since"`

	Recording string `json:"recording,omitempty" maxLength:"64" doc:"A file id: replace only that recording's words"`
}

// ChatTakeInput is the input of chat.take.
type ChatTakeInput struct {
	Write
	WaitSeconds  int `json:"wait_seconds,omitempty" minimum:"0" maximum:"50"`
	LeaseSeconds int `json:"lease_seconds,omitempty" minimum:"1" maximum:"3600"`
}

// Messages are words addressed to the caller, oldest first.
type Messages struct {
	Run      *Run    `json:"run,omitempty" doc:"From chat.take: the reply run that answers them"`
	Messages []Event `json:"messages" doc:"From chat.take, a question for ask.answer comes alone, as its ask_created with a text"`
}

// ChatUnreadInput is the input of chat.unread.
type ChatUnreadInput struct{ RunWrite }

// Operations of the chat.
var (
	ChatSend = declare[ChatSendInput, Event](Spec{
		Name: "chat.send", Summary: "Write in the team room, a project or a task's thread",
		Level: LevelWorker, Args: []string{"text"}, Tool: LevelWorker, Bridge: true, Delegate: true})
	ChatEdit = declare[ChatEditInput, Event](Spec{
		Name: "chat.edit", Summary: "Replace the text of one's own message or answer; runs that have read it get a correction",
		Level: LevelWorker, Args: []string{"seq", "text"}, Bridge: true, Delegate: true})
	ChatTake = declare[ChatTakeInput, Messages](Spec{
		Name: "chat.take", Summary: "Open a reply run for one thread's messages to the caller; end it with run.end",
		Level: LevelWorker})
	ChatUnread = declare[ChatUnreadInput, Messages](Spec{
		Name: "chat.unread", Summary: "Collect the messages, steers and corrections that have reached a live run since it last asked",
		Level: LevelWorker, Args: []string{"run"}})
)
