package api

import "time"

// The kinds of Ask.
const (
	AskQuestion   = "question"
	AskPermission = "permission"
)

// The states of an Ask.
const (
	AskOpen     = "open"
	AskAnswered = "answered"
	AskExpired  = "expired"
)

// The answers to a permission request.
const (
	Allow = "allow"
	Deny  = "deny"
)

// Ask is a question or a permission request that waits for a person, or first for an agent.
type Ask struct {
	ID         string            `json:"id"`
	Kind       string            `json:"kind" enum:"question,permission"`
	Project    string            `json:"project,omitempty"`
	Task       string            `json:"task,omitempty"`
	Tasks      []string          `json:"tasks,omitempty" doc:"When the tracker asks: the first 200 tasks that share the cause. task is set if there is only one"`
	TaskCount  int               `json:"task_count,omitempty" doc:"How many tasks share the cause; task.list with ask has them all"`
	From       string            `json:"from,omitempty" doc:"Absent when the tracker asks"`
	To         string            `json:"to,omitempty" doc:"The agent that is asked first. It is cleared, with an ask_updated, when the question passes to people"`
	ForPerson  bool              `json:"for_person,omitempty" doc:"No agent may answer this question: its asker said so, or an agent has passed it on"`
	Run        string            `json:"run,omitempty"`
	Code       string            `json:"code,omitempty" doc:"When the tracker asks: names the wording, for translation"`
	Args       map[string]string `json:"args,omitempty" doc:"When the tracker asks: the values in the text"`
	Wording    Wording           `json:"wording,omitzero" doc:"When the tracker asks: names the question, for the present count of tasks"`
	Text       string            `json:"text"`
	Options    []string          `json:"options"`
	State      string            `json:"state" enum:"open,answered,expired"`
	Answer     string            `json:"answer,omitempty"`
	AnsweredBy string            `json:"answered_by,omitempty"`
	Seq        int64             `json:"seq,omitempty" doc:"Only from ask.answer, for a question: the event that holds the words, which chat.edit corrects"`
	CreatedAt  time.Time         `json:"created_at"`
	ExpiresAt  *time.Time        `json:"expires_at,omitempty"`
}

// AskCreateInput is the input of ask.create.
type AskCreateInput struct {
	RunWrite
	Text           string   `json:"text" minLength:"1"`
	Kind           string   `json:"kind,omitempty" enum:"question,permission"`
	Options        []string `json:"options,omitempty" maxItems:"10"`
	TimeoutSeconds int      `json:"timeout_seconds,omitempty" minimum:"1" maximum:"86400" doc:"For a permission"`
	To             string   `json:"to,omitempty" maxLength:"100" doc:"A manager agent to ask first; people are called if it gives no answer"`
	ForPerson      bool     `json:"for_person,omitempty" doc:"It is a person's decision, which no agent may answer"`
}

// AskInput names an Ask.
type AskInput struct {
	Ask string `json:"ask"`
}

// AskListInput is the input of ask.list.
type AskListInput struct {
	State string `json:"state,omitempty" enum:"open,answered,expired"`
	Task  string `json:"task,omitempty"`
	Page
}

// AskAnswerInput is the input of ask.answer.
type AskAnswerInput struct {
	Write
	Ask    string `json:"ask"`
	Answer string `json:"answer" minLength:"1" doc:"allow or deny for a permission. If the tracker asks and offers no retry, words that are none of its options go to the chat, and the Ask stays open"`
}

// Operations on Asks.
var (
	AskCreate = declare[AskCreateInput, Ask](Spec{
		Name: "ask.create", Summary: "Ask a person or a manager agent; a question ends the run, and the answer brings the task back",
		Level: LevelWorker, Args: []string{"run", "text"}, Tool: LevelWorker})
	AskGet = declare[AskInput, Ask](Spec{
		Name: "ask.get", Summary: "Show an Ask", Level: LevelViewer, Args: []string{"ask"}})
	AskList = declare[AskListInput, List[Ask]](Spec{
		Name: "ask.list", Summary: "List Asks, newest first", Level: LevelViewer})
	AskAnswer = declare[AskAnswerInput, Ask](Spec{
		Name: "ask.answer", Summary: "Answer an Ask", Level: LevelWorker,
		Args: []string{"ask", "answer"}, Tool: LevelManager, Bridge: true, Delegate: true})
)
