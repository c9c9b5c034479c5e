package api

// Project groups tasks under one policy, and optionally one git repository.
type Project struct {
	Key          string     `json:"key"`
	Name         string     `json:"name"`
	Instructions string     `json:"instructions"`
	Repo         *Repo      `json:"repo,omitempty"`
	Siblings     []string   `json:"siblings,omitempty" doc:"Projects whose code its runs get to read"`
	Issues       *IssueRule `json:"issues,omitempty" doc:"Which issues of its repository become tasks"`
	Policy       Policy     `json:"policy"`
	Responder    string     `json:"responder,omitempty" doc:"The agent that answers people's unaddressed messages"`
	Paused       bool       `json:"paused"`
	Archived     bool       `json:"archived" required:"false" doc:"It gives out no work, takes no writes, and is left out of lists"`
	DailyBudget  *Budget    `json:"daily_budget,omitempty"`
	MaxAttempts  int        `json:"max_attempts"`
	MaxWakes     int        `json:"max_wakes"`
}

// The forges that a repository can live on.
const (
	ForgeGit    = "git"
	ForgeGitea  = "gitea"
	ForgeGitHub = "github"
)

// Repo is a project's git repository.
type Repo struct {
	URL        string `json:"url"`
	BaseBranch string `json:"base_branch"`
	Forge      string `json:"forge" enum:"git,gitea,github"`
}

// RepoPatch changes a Repo field by field.
type RepoPatch struct {
	URL        string `json:"url,omitempty" maxLength:"2000"`
	BaseBranch string `json:"base_branch,omitempty" maxLength:"200" doc:"The repository's default branch, unless given"`
	Forge      string `json:"forge,omitempty" enum:"git,gitea,github" doc:"The connected forge that the URL leads to, or else git, unless given"`
}

// The ways to merge.
const (
	MergeCommit = "merge"
	MergeSquash = "squash"
)

// Policy says what a revision needs before it is accepted.
type Policy struct {
	HumanApprovals int      `json:"human_approvals"`
	AgentApprovals int      `json:"agent_approvals"`
	Checks         []string `json:"checks"`
	CI             bool     `json:"ci"`
	CIOptional     []string `json:"ci_optional" doc:"Patterns, with * for any text, of CI contexts that may be skipped. They may never fail"`
	Merge          string   `json:"merge" enum:"merge,squash"`
}

// DefaultPolicy asks for one person's approval.
func DefaultPolicy() Policy {
	return Policy{HumanApprovals: 1, Checks: []string{}, CIOptional: []string{}, Merge: MergeCommit}
}

// PolicyPatch overrides a Policy field by field.
type PolicyPatch struct {
	HumanApprovals Patch[int]      `json:"human_approvals,omitzero" minimum:"0" maximum:"10"`
	AgentApprovals Patch[int]      `json:"agent_approvals,omitzero" minimum:"0" maximum:"10"`
	Checks         Patch[[]string] `json:"checks,omitzero" maxItems:"20"`
	CI             Patch[bool]     `json:"ci,omitzero"`
	CIOptional     Patch[[]string] `json:"ci_optional,omitzero" maxItems:"200"`
	Merge          Patch[string]   `json:"merge,omitzero" enum:"merge,squash"`
}

// Over returns base with the patch's values in place.
func (p PolicyPatch) Over(base Policy) Policy {
	return Policy{
		HumanApprovals: p.HumanApprovals.Or(base.HumanApprovals),
		AgentApprovals: p.AgentApprovals.Or(base.AgentApprovals),
		Checks:         p.Checks.Or(base.Checks),
		CI:             p.CI.Or(base.CI),
		CIOptional:     p.CIOptional.Or(base.CIOptional),
		Merge:          p.Merge.Or(base.Merge),
	}
}

// Merged returns p changed by next, without the fields that next clears.
func (p PolicyPatch) Merged(next PolicyPatch) PolicyPatch {
	return PolicyPatch{
		HumanApprovals: mergePatch(p.HumanApprovals, next.HumanApprovals),
		AgentApprovals: mergePatch(p.AgentApprovals, next.AgentApprovals),
		Checks:         mergePatch(p.Checks, next.Checks),
		CI:             mergePatch(p.CI, next.CI),
		CIOptional:     mergePatch(p.CIOptional, next.CIOptional),
		Merge:          mergePatch(p.Merge, next.Merge),
	}
}

func mergePatch[T any](old, next Patch[T]) Patch[T] {
	switch {
	case next.Null:
		return Patch[T]{}
	case next.Given:
		return next
	}
	return old
}

// ProjectFields are the settings that project.create and project.update share.
type ProjectFields struct {
	Instructions Patch[string]         `json:"instructions,omitzero" doc:"Standing instructions for every run"`
	Repo         Patch[RepoPatch]      `json:"repo,omitzero"`
	Siblings     Patch[[]string]       `json:"siblings,omitzero" maxItems:"20" doc:"Keys of the projects whose code its runs get to read"`
	Issues       Patch[IssueRulePatch] `json:"issues,omitzero" doc:"Which issues of its repository become tasks; null: none"`
	Policy       Patch[PolicyPatch]    `json:"policy,omitzero"`
	Responder    Patch[string]         `json:"responder,omitzero"`
	Paused       Patch[bool]           `json:"paused,omitzero"`
	DailyBudget  Patch[BudgetPatch]    `json:"daily_budget,omitzero"`
	MaxAttempts  Patch[int]            `json:"max_attempts,omitzero" minimum:"1" maximum:"1000"`
	MaxWakes     Patch[int]            `json:"max_wakes,omitzero" minimum:"0" maximum:"1000"`
}

// ProjectCreateInput is the input of project.create.
type ProjectCreateInput struct {
	Write
	Key  string `json:"key" pattern:"^[A-Za-z][A-Za-z0-9]{1,9}$" patternDescription:"a letter, then 1 to 9 letters or digits"`
	Name string `json:"name" minLength:"1" maxLength:"300"`
	ProjectFields
}

// ProjectInput names a project.
type ProjectInput struct {
	Project string `json:"project"`
}

// ProjectListInput is the input of project.list.
type ProjectListInput struct {
	Page
	Archived bool `json:"archived,omitempty" doc:"Include the archived ones"`
}

// ProjectUpdateInput is the input of project.update.
type ProjectUpdateInput struct {
	Write
	Project  string      `json:"project"`
	Name     string      `json:"name,omitempty" minLength:"1" maxLength:"300"`
	Archived Patch[bool] `json:"archived,omitzero" doc:"false restores it"`
	ProjectFields
	Expect *Expected `json:"expect,omitempty" doc:"What you read in the fields that you set; refuse if one has changed since"`
}

// Board holds the settings of the whole team.
type Board struct {
	Paused    bool   `json:"paused"`
	Responder string `json:"responder,omitempty" doc:"The agent that answers people in the team room"`
	Timezone  string `json:"timezone"`
	PublicURL string `json:"public_url"`
	Version   string `json:"version"`
}

// BoardUpdateInput is the input of board.update.
type BoardUpdateInput struct {
	Write
	Paused    Patch[bool]   `json:"paused,omitzero"`
	Responder Patch[string] `json:"responder,omitzero"`
	Expect    *Expected     `json:"expect,omitempty" doc:"What you read in the fields that you set; refuse if one has changed since"`
}

// Operations on projects and the board.
var (
	ProjectCreate = declare[ProjectCreateInput, Project](Spec{
		Name: "project.create", Summary: "Create a project", Level: LevelOwner, Args: []string{"key", "name"}})
	ProjectGet = declare[ProjectInput, Project](Spec{
		Name: "project.get", Summary: "Show a project", Level: LevelViewer, Args: []string{"project"}})
	ProjectList = declare[ProjectListInput, List[Project]](Spec{
		Name: "project.list", Summary: "List projects", Level: LevelViewer})
	ProjectUpdate = declare[ProjectUpdateInput, Project](Spec{
		Name: "project.update", Summary: "Change a project: a pause as a manager, anything as an owner",
		Level: LevelManager, Args: []string{"project"}, Bridge: true, Delegate: true})
	BoardGet = declare[Empty, Board](Spec{
		Name: "board.get", Summary: "Show the team's settings", Level: LevelViewer})
	BoardUpdate = declare[BoardUpdateInput, Board](Spec{
		Name: "board.update", Summary: "Pause or resume everything, or name the team room's responder",
		Level: LevelManager, Bridge: true, Delegate: true})
)
