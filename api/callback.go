package api

import "time"

// The states of a callback.
const (
	CallbackActive   = "active"
	CallbackRetrying = "retrying"
	CallbackFailed   = "failed"
)

// CallbackPing is the type of the post that only asks whether a receiver is there.
const CallbackPing EventType = "ping"

// Callback posts the events that a member may see to a URL.
type Callback struct {
	ID            string      `json:"id"`
	Member        string      `json:"member"`
	URL           string      `json:"url"`
	Types         []EventType `json:"types" doc:"Empty: every type"`
	State         string      `json:"state" enum:"active,retrying,failed" doc:"failed: the tracker gave up, until callback.resume"`
	Delivered     int64       `json:"delivered" doc:"Nothing up to this seq is still to be posted"`
	DeliveredAt   *time.Time  `json:"delivered_at,omitempty" doc:"When the receiver last accepted an event"`
	Failures      int         `json:"failures" doc:"Failed posts of the next event"`
	LastError     string      `json:"last_error,omitempty"`
	Wording       Wording     `json:"wording,omitzero" doc:"Names the words of last_error"`
	NextAttemptAt *time.Time  `json:"next_attempt_at,omitempty"`
	CreatedAt     time.Time   `json:"created_at"`
}

// CallbackCreateInput is the input of callback.create.
type CallbackCreateInput struct {
	Write
	Member string      `json:"member"`
	URL    string      `json:"url" minLength:"1" maxLength:"2000"`
	Types  []EventType `json:"types,omitempty" maxItems:"50"`
}

// NewCallback holds the Standard Webhooks signing secret, shown once.
type NewCallback struct {
	ID     string `json:"id"`
	Secret string `json:"secret"`
}

// CallbackListInput is the input of callback.list.
type CallbackListInput struct {
	Member string `json:"member,omitempty" doc:"Everyone's, unless given"`
	Page
}

// CallbackInput names a callback to change.
type CallbackInput struct {
	Write
	ID string `json:"id"`
}

// Operations on callbacks.
var (
	CallbackCreate = declare[CallbackCreateInput, NewCallback](Spec{
		Name: "callback.create", Summary: "Post a member's events to a URL, and show the signing secret once",
		Level: LevelOwner, Args: []string{"member", "url"}, Secret: true})
	CallbackList = declare[CallbackListInput, List[Callback]](Spec{
		Name: "callback.list", Summary: "List callbacks with their delivery state", Level: LevelOwner})
	CallbackResume = declare[CallbackInput, Callback](Spec{
		Name: "callback.resume", Summary: "Try a failing callback again now, from the event where it stopped",
		Level: LevelOwner, Args: []string{"id"}})
	CallbackDelete = declare[CallbackInput, Callback](Spec{
		Name: "callback.delete", Summary: "Remove a callback", Level: LevelOwner, Args: []string{"id"}})
)
