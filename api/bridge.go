package api

import "time"

// EventBridgeUpdated says that its actor, or an owner, changed a chat bridge: read bridge.list again.
const EventBridgeUpdated EventType = "bridge_updated"

// Bridge mirrors the chat into one room of a chat service.
type Bridge struct {
	Member    string          `json:"member"`
	Service   string          `json:"service" doc:"Such as telegram or mattermost"`
	Account   string          `json:"account,omitempty" doc:"The bot's name on that service"`
	Online    bool            `json:"online" doc:"An instance holds its lease"`
	Room      *BridgeRoom     `json:"room,omitempty" doc:"Absent until it is set up"`
	SetupCode string          `json:"setup_code,omitempty" doc:"For owners, while there is no room: send /start CODE in a Telegram group, or !connect CODE in a Mattermost channel"`
	Language  string          `json:"language" enum:"en,ru"`
	Types     []EventType     `json:"types" doc:"The events that it posts"`
	Quiet     *QuietHours     `json:"quiet_hours,omitempty"`
	Report    *ReportTime     `json:"report,omitempty" doc:"When it posts board.report, if at all"`
	Warnings  []BridgeWarning `json:"warnings"`
}

// BridgeRoom is a group, or a private chat, of a chat service.
type BridgeRoom struct {
	ID    string `json:"id" minLength:"1" maxLength:"200"`
	Title string `json:"title" required:"false" maxLength:"300"`
}

// QuietHours are when a bridge posts without sound, in the server's time zone.
type QuietHours struct {
	From string `json:"from" pattern:"^([01][0-9]|2[0-3]):[0-5][0-9]$" patternDescription:"a time such as 23:00"`
	To   string `json:"to" pattern:"^([01][0-9]|2[0-3]):[0-5][0-9]$" patternDescription:"a time such as 08:00"`
}

// ReportTime is when a bridge posts the report each day.
type ReportTime struct {
	At       string `json:"at" pattern:"^([01][0-9]|2[0-3]):[0-5][0-9]$" patternDescription:"a time such as 08:00"`
	Timezone string `json:"timezone,omitempty" maxLength:"100" doc:"Such as Europe/Moscow; the server's, unless given"`
}

// BridgeWarning is something that an owner should mend.
type BridgeWarning struct {
	Code string `json:"code" maxLength:"50" doc:"stopped, token_refused, unreachable, cannot_post, another_poller, privacy_mode or no_topics"`
	Text string `json:"text" maxLength:"1000"`
	// Detail may name the server's own network, such as its proxy.
	Detail string `json:"detail,omitempty" maxLength:"1000" doc:"For owners: the error as the service or the network gave it"`
}

// The codes of the warnings which say that a bridge has no connection to its service.
const (
	// BridgeStopped comes from the tracker, when no instance has held the lease for a while.
	BridgeStopped      = "stopped"
	BridgeTokenRefused = "token_refused"
	BridgeUnreachable  = "unreachable"
)

// DefaultBridgeTypes are the events that a new bridge posts.
func DefaultBridgeTypes() []EventType {
	return []EventType{EventMessage, EventNotice, EventAskCreated, EventTaskCreated, EventTaskUpdated,
		EventMRMerged, EventCheckReported, EventRunEnded, EventAgentOffline}
}

// BridgeListInput is the input of bridge.list.
type BridgeListInput struct{ Page }

// BridgeUpdateInput is the input of bridge.update.
type BridgeUpdateInput struct {
	Write
	Member     string             `json:"member"`
	Language   string             `json:"language,omitempty" enum:"en,ru"`
	Types      Patch[[]EventType] `json:"types,omitzero" maxItems:"50" doc:"null: the default"`
	Quiet      Patch[QuietHours]  `json:"quiet_hours,omitzero"`
	Report     Patch[ReportTime]  `json:"report,omitzero" doc:"When to post the report each day; null: never"`
	Disconnect bool               `json:"disconnect,omitempty" doc:"Leave the room, and make a new set-up code"`
	Expect     *Expected          `json:"expect,omitempty" doc:"What you read in the fields that you set; refuse if one has changed since"`
}

// BridgeWrite starts the writes that only the instance with the lease may make.
type BridgeWrite struct {
	Write
	Instance string `json:"instance" minLength:"1" maxLength:"100" doc:"Names the calling process"`
}

// BridgeHoldInput is the input of bridge.hold.
type BridgeHoldInput struct {
	BridgeWrite
	Service      string          `json:"service" pattern:"^[a-z]{1,30}$" patternDescription:"lower-case letters"`
	Account      string          `json:"account,omitempty" maxLength:"200"`
	Warnings     []BridgeWarning `json:"warnings,omitempty" maxItems:"10"`
	LeaseSeconds int             `json:"lease_seconds" minimum:"0" maximum:"600" doc:"0 gives the lease up"`
	Renew        bool            `json:"renew,omitempty" doc:"Refuse if another instance has held the lease meanwhile"`
}

// BridgeHold is a bridge with the place where it stopped.
type BridgeHold struct {
	Bridge Bridge            `json:"bridge"`
	State  map[string]string `json:"state"`
	// ReportDue goes by the tracker's clock, so instances on different hosts agree.
	ReportDue *time.Time `json:"report_due,omitempty" doc:"The latest time at which a report was to be posted"`
}

// BridgePairInput is the input of bridge.pair.
type BridgePairInput struct {
	BridgeWrite
	Room BridgeRoom `json:"room"`
	Code string     `json:"code,omitempty" maxLength:"100" doc:"The set-up code that was sent there; absent when the operator named the room, or it moved"`
}

// BridgeMessage ties a message of the chat service to an event.
type BridgeMessage struct {
	ID      string `json:"id" minLength:"1" maxLength:"200" doc:"The message, on the service"`
	Seq     int64  `json:"seq,omitempty" minimum:"0"`
	Project string `json:"project,omitempty" maxLength:"20"`
	Task    string `json:"task,omitempty" maxLength:"40"`
	Subject string `json:"subject,omitempty" maxLength:"200" doc:"The bridge's own name for what the message shows"`
	// PrivateTo keeps a private message from being taken for the room's copy of what it shows.
	PrivateTo string `json:"private_to,omitempty" maxLength:"150" doc:"The account in whose private chat with the bot it lies, if not in the room"`
}

// BridgeSaveInput is the input of bridge.save.
type BridgeSaveInput struct {
	BridgeWrite
	State    map[string]string `json:"state,omitempty" maxProperties:"100" doc:"Keys to change; an empty value removes one"`
	Messages []BridgeMessage   `json:"messages,omitempty" maxItems:"500"`
}

// BridgeFindInput is the input of bridge.find. Give one field.
type BridgeFindInput struct {
	ID      string `json:"id,omitempty"`
	Seq     int64  `json:"seq,omitempty" minimum:"1"`
	Subject string `json:"subject,omitempty"`
	Task    string `json:"task,omitempty" doc:"Finds those of its records that have a subject"`
}

// LinkCodeInput is the input of member.link_code.
type LinkCodeInput struct{ Write }

// LinkCode links the account that sends it to a bridge, once.
type LinkCode struct {
	Code      string    `json:"code" doc:"Send /link CODE to the bot, or in Mattermost !link CODE"`
	ExpiresAt time.Time `json:"expires_at"`
}

// BridgeLinkInput is the input of bridge.link.
type BridgeLinkInput struct {
	BridgeWrite
	Code    string `json:"code" minLength:"1" maxLength:"100"`
	Account string `json:"account,omitempty" maxLength:"150" pattern:"^\\S+$" doc:"The sender's id on the bridge's service; required unless cancel is set"`
	Cancel  bool   `json:"cancel,omitempty" doc:"Use the code up and link nobody, as when others have seen it"`
}

// Operations for people who set up a chat bridge.
var (
	BridgeList = declare[BridgeListInput, List[Bridge]](Spec{
		Name: "bridge.list", Summary: "List chat bridges with their state and warnings", Level: LevelViewer})
	BridgeUpdate = declare[BridgeUpdateInput, Bridge](Spec{
		Name: "bridge.update", Summary: "Choose a bridge's language, event types, quiet hours and the hour of its report, or disconnect its room",
		Level: LevelOwner, Args: []string{"member"}})
	MemberLinkCode = declare[LinkCodeInput, LinkCode](Spec{
		Name: "member.link_code", Summary: "Make a one-time code that links one's own chat account",
		Level: LevelViewer, HumanOnly: true, Secret: true})
)

// Operations that only a bridge calls. A write from an instance without the lease is lease_lost.
var (
	BridgeHoldLease = declare[BridgeHoldInput, BridgeHold](Spec{
		Name: "bridge.hold", Summary: "As a bridge: take or renew the lease that lets one instance run",
		Level: LevelWorker, Bridge: true})
	BridgePair = declare[BridgePairInput, Bridge](Spec{
		Name: "bridge.pair", Summary: "As a bridge: choose the room", Level: LevelWorker, Bridge: true})
	BridgeSave = declare[BridgeSaveInput, Empty](Spec{
		Name: "bridge.save", Summary: "As a bridge: keep its place, and which message shows which event",
		Level: LevelWorker, Bridge: true})
	BridgeFind = declare[BridgeFindInput, Items[BridgeMessage]](Spec{
		Name: "bridge.find", Summary: "As a bridge: look up saved messages, oldest first", Level: LevelWorker})
	BridgeLink = declare[BridgeLinkInput, Member](Spec{
		Name: "bridge.link", Summary: "As a bridge: redeem a person's link code", Level: LevelWorker, Bridge: true})
)
