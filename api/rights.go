package api

// Rights say what the caller may do, by the same rules that would refuse it.
type Rights struct {
	Operations []string                 `json:"operations" doc:"Those that the caller's level and token admit. Some ask for more, which the other fields say"`
	Board      []string                 `json:"board" enum:"create_project,pause,name_responder"`
	Projects   map[string]ProjectRights `json:"projects" doc:"By key"`
	Members    map[string]MemberRights  `json:"members" doc:"By name"`
	Workers    []string                 `json:"workers" doc:"The members who can be given work, each in its own projects"`

	DeleteAnyMessage bool `json:"delete_any_message" doc:"chat.delete is not limited to the caller's own"`
}

// ProjectRights say what the caller may do in one project.
type ProjectRights struct {
	May []string `json:"may" enum:"create_task,create_ready_task,create_assigned_task,start_workflow,talk,write_files,import,pause,edit,archive,restore,delete"`
}

// MemberRights say what the caller may do to one member.
type MemberRights struct {
	May []string `json:"may" enum:"pause,edit,make_owner,login_link,delete,unlink_account"`
}

// RightsCheckInput is the input of rights.check.
type RightsCheckInput struct {
	Tasks []string `json:"tasks,omitempty" maxItems:"200" maxLength:"100"`
	Asks  []string `json:"asks,omitempty" maxItems:"200" maxLength:"64"`
	Why   string   `json:"why,omitempty" enum:"edit,assign,set_feature,set_parent,add_subtask,take,submit,release,approve,reject,retry_check,revert,move_backlog,move_todo,move_done,move_cancelled" doc:"An action, for which each task that does not allow it gives the reason"`
}

// CheckedRights leaves out whatever does not exist, or lies outside the caller's projects.
type CheckedRights struct {
	Tasks map[string]TaskRights `json:"tasks" doc:"By key"`
	Asks  map[string]AskRights  `json:"asks" doc:"By id"`
}

// TaskRights say what the caller may do to a task as it now stands.
type TaskRights struct {
	May        []string `json:"may" enum:"edit,assign,set_feature,set_parent,add_subtask,take,submit,release,approve,reject,retry_check,revert,move_backlog,move_todo,move_done,move_cancelled"`
	DoneWaives bool     `json:"done_waives" doc:"Moving it to done would pass over an approval or a check that its policy asks for"`
	WhyNot     string   `json:"why_not,omitempty" doc:"The refusal that the action named in why would meet"`
}

// AskRights say how the caller may answer an Ask.
type AskRights struct {
	Answer  bool     `json:"answer" doc:"In words, or with allow or deny"`
	Options []string `json:"options" doc:"Those of its options that the caller may choose"`
}

// Operations that tell an interface which controls to offer.
var (
	RightsGet = declare[Empty, Rights](Spec{
		Name: "rights.get", Summary: "Show what you may do on the board, in each project and to each member", Level: LevelViewer})
	RightsCheck = declare[RightsCheckInput, CheckedRights](Spec{
		Name: "rights.check", Summary: "Show what you may do to some tasks and Asks", Level: LevelViewer})
)
