package api

import (
	"regexp"
	"slices"
	"strings"
	"time"
)

// Level is what a member may do. Each includes the ones below it.
type Level string

// The levels, lowest first.
const (
	LevelViewer  Level = "viewer"
	LevelWorker  Level = "worker"
	LevelManager Level = "manager"
	LevelOwner   Level = "owner"
)

var levels = []Level{LevelViewer, LevelWorker, LevelManager, LevelOwner}

// AtLeast reports whether l includes other.
func (l Level) AtLeast(other Level) bool {
	return slices.Index(levels, l) >= slices.Index(levels, other)
}

// MemberKind says what stands behind a member.
type MemberKind string

// The kinds of member.
const (
	KindHuman  MemberKind = "human"
	KindAgent  MemberKind = "agent"
	KindBridge MemberKind = "bridge"
)

// Member is a person, an agent or a bridge.
type Member struct {
	Name         string     `json:"name"`
	Kind         MemberKind `json:"kind" enum:"human,agent,bridge"`
	Level        Level      `json:"level" enum:"viewer,worker,manager,owner"`
	Projects     []string   `json:"projects,omitzero" required:"false" doc:"Absent: every project, future ones too"`
	Capabilities []string   `json:"capabilities"`
	Runner       bool       `json:"runner" doc:"May take check runs and tasks that have a command"`
	Commands     []string   `json:"commands" doc:"Names of the commands that its runner offers"`
	Takes        []RunKind  `json:"takes" doc:"The kinds of run that it has asked for"`
	Online       bool       `json:"online"`
	Paused       bool       `json:"paused"`
	Disabled     bool       `json:"disabled,omitempty" doc:"Its tokens and password no longer work"`
	Deleted      bool       `json:"deleted,omitempty" doc:"Only from member.delete and in its event"`
	DailyBudget  Budget     `json:"daily_budget"`
	Identities   []string   `json:"identities"`
	Delegate     bool       `json:"delegate,omitempty" doc:"Only from member.me: the caller's token is a delegate"`

	Profiles       []string        `json:"profiles,omitempty" doc:"Names of the models that its runner offers for a task's profile"`
	RunnerProblems []RunnerProblem `json:"runner_problems,omitempty" doc:"What its runner last reported; current only while it is online"`
	NoToken        bool            `json:"no_token,omitempty" doc:"An agent whose last token was revoked"`
	SpentToday     *Spending       `json:"spent_today,omitempty" doc:"Only from member.get and member.list: what counts against daily_budget, in the projects that the caller sees"`
}

// Spending is what an agent has used in a day.
type Spending struct {
	Runs    int     `json:"runs"`
	CostUSD float64 `json:"cost_usd"`
}

// RunnerProblem is something that a runner cannot do. Its working agents report it, since a stopped one may have no valid token.
type RunnerProblem struct {
	Code  ProblemCode `json:"code" enum:"token,start,reload"`
	Agent string      `json:"agent,omitempty" maxLength:"100" doc:"The stopped agent, as the runner's file names it"`
	Text  string      `json:"text" maxLength:"2000"`
}

// ProblemCode classifies a RunnerProblem.
type ProblemCode string

// The problems of a runner.
const (
	// ProblemToken is an agent whose token the tracker refuses.
	ProblemToken ProblemCode = "token"
	// ProblemStart is an agent that cannot start for another reason.
	ProblemStart ProblemCode = "start"
	// ProblemReload is a changed file that the runner has refused.
	ProblemReload ProblemCode = "reload"
)

// ProfileRule says what ValidProfile accepts.
const ProfileRule = "a profile is named by up to 50 lower-case Latin letters, digits, dots, hyphens or underscores"

var profileName = regexp.MustCompile(`^[a-z0-9][a-z0-9._-]{0,49}$`)

// ValidProfile reports whether name can name a profile.
func ValidProfile(name string) bool { return profileName.MatchString(name) }

// FoldCapabilities returns the names in lower case, as members and tasks both keep them.
func FoldCapabilities(names []string) []string {
	folded := make([]string, len(names))
	for i, name := range names {
		folded[i] = strings.ToLower(name)
	}
	return folded
}

// Budget limits one day, in the server's time zone. An absent field is no limit.
type Budget struct {
	Runs    *int     `json:"runs,omitempty" minimum:"0" maximum:"1000000000"`
	CostUSD *float64 `json:"cost_usd,omitempty" minimum:"0"`
	Tasks   *int     `json:"tasks,omitempty" minimum:"0" maximum:"1000000000" doc:"New tasks that no person's request led to; 200 for a new agent, and for a bridge or a person's delegate tokens while this is unset"`
}

// BudgetPatch changes a Budget field by field.
type BudgetPatch struct {
	Runs    Patch[int]     `json:"runs,omitzero" minimum:"0" maximum:"1000000000"`
	CostUSD Patch[float64] `json:"cost_usd,omitzero" minimum:"0"`
	Tasks   Patch[int]     `json:"tasks,omitzero" minimum:"0" maximum:"1000000000"`
}

// Over returns b with the patch applied.
func (p BudgetPatch) Over(b Budget) Budget {
	return Budget{Runs: patchPointer(p.Runs, b.Runs), CostUSD: patchPointer(p.CostUSD, b.CostUSD), Tasks: patchPointer(p.Tasks, b.Tasks)}
}

func patchPointer[T any](p Patch[T], old *T) *T {
	switch {
	case p.Has():
		return &p.Value
	case p.Given:
		return nil
	}
	return old
}

// MemberFields are the settings that member.create and member.update share.
type MemberFields struct {
	Level        Level              `json:"level,omitempty" enum:"viewer,worker,manager,owner"`
	Projects     Patch[[]string]    `json:"projects,omitzero" maxItems:"500" doc:"null: every project"`
	Capabilities Patch[[]string]    `json:"capabilities,omitzero" maxItems:"100"`
	Runner       Patch[bool]        `json:"runner,omitzero"`
	Commands     Patch[[]string]    `json:"commands,omitzero" maxItems:"200"`
	Paused       Patch[bool]        `json:"paused,omitzero"`
	DailyBudget  Patch[BudgetPatch] `json:"daily_budget,omitzero"`
}

// MemberCreateInput is the input of member.create.
type MemberCreateInput struct {
	Write
	Name      string     `json:"name" pattern:"^[A-Za-z][A-Za-z0-9-]{0,31}$" patternDescription:"a letter, then up to 31 letters, digits or hyphens"`
	Kind      MemberKind `json:"kind" enum:"human,agent,bridge"`
	LoginLink bool       `json:"login_link,omitempty" doc:"For a person: also make a link that signs them in"`
	Responder bool       `json:"responder,omitempty" doc:"For an agent: it answers in the team room, and in each of its projects that has no responder"`
	MemberFields
}

// NewMember is a member with its first token, which is shown once.
type NewMember struct {
	Member    Member `json:"member"`
	Token     string `json:"token"`
	LoginLink string `json:"login_link,omitempty"`
}

// MemberInput names a member.
type MemberInput struct {
	Member string `json:"member"`
}

// MemberListInput is the input of member.list.
type MemberListInput struct{ Page }

// MemberUpdateInput is the input of member.update.
type MemberUpdateInput struct {
	Write
	Member string `json:"member"`
	MemberFields
	Disabled Patch[bool] `json:"disabled,omitzero"`

	Profiles       Patch[[]string]        `json:"profiles,omitzero" maxItems:"50" doc:"A member that states its own commands and leaves this out offers none"`
	RunnerProblems Patch[[]RunnerProblem] `json:"runner_problems,omitzero" maxItems:"50"`
	Expect         *Expected              `json:"expect,omitempty" doc:"What you read in the fields that you set; refuse if one has changed since"`
}

// MemberLinkInput is the input of member.link and member.unlink.
type MemberLinkInput struct {
	Write
	Member   string `json:"member"`
	Identity string `json:"identity" maxLength:"200" pattern:"^[A-Za-z]+:\\S+$" patternDescription:"service:account, such as telegram:123 or gitea:login"`
}

// MemberLoginLinkInput is the input of member.login_link.
type MemberLoginLinkInput struct {
	Write
	Member string `json:"member"`
}

// LoginLink signs a person in once.
type LoginLink struct {
	URL string `json:"url"`
}

// Token describes a credential, without its secret.
type Token struct {
	ID        string    `json:"id"`
	Member    string    `json:"member"`
	Label     string    `json:"label"`
	Delegate  bool      `json:"delegate"`
	CreatedAt time.Time `json:"created_at"`
}

// TokenCreateInput is the input of token.create.
type TokenCreateInput struct {
	Write
	Member   string `json:"member"`
	Label    string `json:"label" minLength:"1" maxLength:"100"`
	Delegate bool   `json:"delegate,omitempty" doc:"Speaks and plans as this person, but cannot approve, grant or administer"`
}

// NewToken is a credential, shown once.
type NewToken struct {
	ID    string `json:"id"`
	Token string `json:"token"`
}

// TokenListInput is the input of token.list.
type TokenListInput struct {
	Member string `json:"member"`
	Page
}

// TokenRevokeInput is the input of token.revoke.
type TokenRevokeInput struct {
	Write
	ID string `json:"id"`
}

// Operations on members and tokens.
var (
	MemberCreate = declare[MemberCreateInput, NewMember](Spec{
		Name: "member.create", Summary: "Add a person, an agent or a bridge, and show its token once",
		Level: LevelOwner, Args: []string{"name"}, Secret: true})
	MemberMe = declare[Empty, Member](Spec{
		Name: "member.me", Summary: "Show the caller", Level: LevelViewer})
	MemberGet = declare[MemberInput, Member](Spec{
		Name: "member.get", Summary: "Show a member", Level: LevelViewer, Args: []string{"member"}})
	MemberList = declare[MemberListInput, List[Member]](Spec{
		Name: "member.list", Summary: "List the team", Level: LevelViewer})
	MemberUpdate = declare[MemberUpdateInput, Member](Spec{
		Name: "member.update", Summary: "Change a member: what one offers oneself, a pause as a manager, anything as an owner",
		Level: LevelWorker, Args: []string{"member"}, Bridge: true, Delegate: true})
	MemberLink = declare[MemberLinkInput, Member](Spec{
		Name: "member.link", Summary: "Link an account in a chat service or a forge to a member",
		Level: LevelOwner, Args: []string{"member", "identity"}})
	MemberUnlink = declare[MemberLinkInput, Member](Spec{
		Name: "member.unlink", Summary: "Remove a linked account",
		Level: LevelOwner, Args: []string{"member", "identity"}})
	MemberLoginLink = declare[MemberLoginLinkInput, LoginLink](Spec{
		Name: "member.login_link", Summary: "Make a one-time sign-in link: for oneself, or for any person as an owner",
		Level: LevelViewer, Args: []string{"member"}, HumanOnly: true, Secret: true})
	TokenCreate = declare[TokenCreateInput, NewToken](Spec{
		Name: "token.create", Summary: "Make a token, shown once",
		Level: LevelOwner, Args: []string{"member"}, Secret: true})
	TokenList = declare[TokenListInput, List[Token]](Spec{
		Name: "token.list", Summary: "List a member's tokens", Level: LevelOwner, Args: []string{"member"}})
	TokenRevoke = declare[TokenRevokeInput, Token](Spec{
		Name: "token.revoke", Summary: "Revoke a token and close its sockets", Level: LevelOwner, Args: []string{"id"}})
)
