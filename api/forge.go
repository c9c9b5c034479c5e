package api

// ForgeConnection is the state of the tracker's connection to a forge.
type ForgeConnection struct {
	Forge      string    `json:"forge,omitempty" doc:"Its kind, as in a project's repo"`
	Configured bool      `json:"configured" doc:"The tracker was started with its address and token"`
	Connected  bool      `json:"connected" doc:"It answers and accepts the token"`
	URL        string    `json:"url,omitempty"`
	Account    string    `json:"account,omitempty" doc:"The login that the tracker acts as"`
	Missing    []Finding `json:"missing" doc:"What stops the tracker"`
	Warnings   []Finding `json:"warnings"`
}

// RepoReport says whether the tracker can work with a project's repository.
type RepoReport struct {
	Repo      Repo      `json:"repo"`
	Protected bool      `json:"protected" doc:"The base branch requires the teamboard/review status"`
	Missing   []Finding `json:"missing" doc:"What stops the tracker"`
	Warnings  []Finding `json:"warnings"`
}

// Finding is one thing that a check of a forge found.
type Finding struct {
	Code    string  `json:"code" doc:"Names the wording, for translation"`
	Text    string  `json:"text" doc:"What to do"`
	Wording Wording `json:"wording,omitzero" doc:"Names the words of text"`
}

// RepoProtectInput is the input of repo.protect.
type RepoProtectInput struct {
	Write
	Project string `json:"project"`
}

// Operations on forges.
var (
	ForgeGet = declare[Empty, ForgeConnection](Spec{
		Name: "forge.get", Summary: "Show the state of the connection to Gitea", Level: LevelOwner})
	ForgeList = declare[Empty, Items[ForgeConnection]](Spec{
		Name: "forge.list", Summary: "Show the state of each forge that the tracker was started with", Level: LevelOwner})
	RepoCheck = declare[ProjectInput, RepoReport](Spec{
		Name: "repo.check", Summary: "Check a project's repository, and say what is missing",
		Level: LevelOwner, Args: []string{"project"}})
	RepoProtect = declare[RepoProtectInput, RepoReport](Spec{
		Name: "repo.protect", Summary: "Make the base branch in its forge require the tracker's review status",
		Level: LevelOwner, Args: []string{"project"}})
)
