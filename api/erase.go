package api

// The event types of erasing. A reader that keeps copies drops them when it meets one of the last four.
const (
	// EventErased stands at the seq of an event whose content is gone. It has no data.
	EventErased EventType = "erased"
	// EventMessageDeleted lists in erases the message or the answer, and then the events that repeated it.
	EventMessageDeleted EventType = "message_deleted"
	// EventFilePurged lists in purged the ids of the versions. It does not repeat their path.
	EventFilePurged EventType = "file_purged"
	// EventHistoryPurged says that its task's earlier texts are gone.
	EventHistoryPurged EventType = "history_purged"
	// EventProjectDeleted belongs to no project, and has the key in its args.
	EventProjectDeleted EventType = "project_deleted"
)

// Erases reports an event after which the copies of earlier ones may hold what was erased.
func (t EventType) Erases() bool {
	return t == EventMessageDeleted || t == EventFilePurged || t == EventHistoryPurged || t == EventProjectDeleted
}

// WaitArchived is the wait of a task in an archived project, which is its subject.
const WaitArchived WaitCode = "archived"

// SubjectErased replaces the subject, the project and the task in a bridge's records of a deleted project, so that the bridge can
// find those posts and remove them. A record is the project's if it names it as its project, or as a word of its subject.
const SubjectErased = "erased"

// Elision stands for erased words in a text that quoted them.
const Elision = "[…]"

// ChatDeleteInput is the input of chat.delete.
type ChatDeleteInput struct {
	Write
	Seq     int64   `json:"seq" minimum:"1"`
	Replies []int64 `json:"replies,omitempty" maxItems:"200" doc:"Those of chat.replies to delete with it"`
}

// ChatRepliesInput is the input of chat.replies.
type ChatRepliesInput struct {
	Seq int64 `json:"seq" minimum:"1"`
}

// Reply is a message that follows from another, and may repeat it in words that erasing does not recognise.
type Reply struct {
	Seq       int64  `json:"seq"`
	Author    string `json:"author"`
	Text      string `json:"text" doc:"Its first 2,000 characters"`
	ByAgent   bool   `json:"by_agent"`
	MayDelete bool   `json:"may_delete" doc:"The caller may delete it together with the message"`
}

// FilePurgeInput is the input of file.purge.
type FilePurgeInput struct {
	Write
	Project string `json:"project" doc:"- is the team room"`
	Path    string `json:"path" minLength:"1" maxLength:"1000" doc:"A file, an attachment, or a folder with a final slash"`
	ID      string `json:"id,omitempty" maxLength:"64" doc:"Chooses among attachments of one name"`
}

// Purged sums up what file.purge has erased.
type Purged struct {
	Versions int   `json:"versions"`
	Bytes    int64 `json:"bytes" doc:"The space that is freed. Content that another file also has stays"`
}

// TaskPurgeHistoryInput is the input of task.purge_history.
type TaskPurgeHistoryInput struct {
	Write
	Task string `json:"task"`
}

// ProjectDeleteInput is the input of project.delete.
type ProjectDeleteInput struct {
	Write
	Project string `json:"project"`
}

// MemberDeleteInput is the input of member.delete.
type MemberDeleteInput struct {
	Write
	Member string `json:"member"`
}

// TaskDependentsInput is the input of task.dependents.
type TaskDependentsInput struct {
	Tasks []string `json:"tasks" minItems:"1" maxItems:"1000"`
}

// Dependents are the open tasks that cancelling some others would leave waiting.
type Dependents struct {
	Items     []Task `json:"items" doc:"The first 200"`
	Count     int    `json:"count" doc:"In the caller's projects"`
	Elsewhere int    `json:"elsewhere" doc:"How many more there are in projects that the caller does not see"`
}

// Operations that take something back for good, and the one that says what a cancellation would hold up.
var (
	ChatDelete = declare[ChatDeleteInput, Event](Spec{
		Name: "chat.delete", Summary: "Erase a message with its attachments, or the words of an answer: one's own, or anybody's as an owner",
		Level: LevelWorker, Args: []string{"seq"}, HumanOnly: true})
	ChatReplies = declare[ChatRepliesInput, Items[Reply]](Spec{
		Name: "chat.replies", Summary: "List the first 200 messages that follow from one, before deleting it",
		Level: LevelWorker, Args: []string{"seq"}, HumanOnly: true})
	FilePurge = declare[FilePurgeInput, Purged](Spec{
		Name: "file.purge", Summary: "Erase every version and draft of a file, and free its space",
		Level: LevelOwner, Args: []string{"project", "path"}})
	TaskPurgeHistory = declare[TaskPurgeHistoryInput, Event](Spec{
		Name: "task.purge_history", Summary: "Erase a task's earlier titles, descriptions and criteria",
		Level: LevelOwner, Args: []string{"task"}})
	ProjectDelete = declare[ProjectDeleteInput, Event](Spec{
		Name: "project.delete", Summary: "Erase an archived project with all that it holds, and free its key",
		Level: LevelOwner, Args: []string{"project"}})
	MemberDelete = declare[MemberDeleteInput, Member](Spec{
		Name: "member.delete", Summary: "Remove a disabled member; what it wrote stays under its name",
		Level: LevelOwner, Args: []string{"member"}})
	TaskDependents = declare[TaskDependentsInput, Dependents](Spec{
		Name: "task.dependents", Summary: "List the open tasks that depend on these or on their subtasks",
		Level: LevelViewer, Args: []string{"tasks"}})
)
