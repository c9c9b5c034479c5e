// Package template reads, checks and expands workflow templates. It knows no database.
package template

import (
	"slices"
	"strings"

	"github.com/goccy/go-yaml/ast"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
)

// Template is a parsed source. Its nested templates are checked by Check.
type Template struct {
	Description Text              `yaml:"description"`
	Params      map[string]*Param `yaml:"params"`
	Task        Fields            `yaml:"task"`
	Steps       []Step            `yaml:"steps"`
	Schedule    *Schedule         `yaml:"schedule"`

	// lines holds the line of each key and list item, by a path such as "steps[0].needs".
	lines map[string]int
}

// Param is a value given at the start. Without a default it is required.
type Param struct {
	Description Text  `yaml:"description"`
	Default     *Text `yaml:"default"`
}

// Fields are what both the root task and a step may set.
type Fields struct {
	Description  Text    `yaml:"description"`
	Acceptance   Text    `yaml:"acceptance"`
	Priority     *int    `yaml:"priority"`
	Labels       []Text  `yaml:"labels"`
	Capabilities []Text  `yaml:"capabilities"`
	Profile      Text    `yaml:"profile"`
	Assignee     Text    `yaml:"assignee"`
	Policy       *Policy `yaml:"policy"`
	Feature      *bool   `yaml:"feature"`
}

// Step becomes one task.
type Step struct {
	ID       Text `yaml:"id"`
	Title    Text `yaml:"title"`
	Fields   `yaml:",inline"`
	Needs    []Text          `yaml:"needs"`
	When     *When           `yaml:"when"`
	Gated    bool            `yaml:"gated"`
	Advice   bool            `yaml:"advice"`
	Command  *Command        `yaml:"command"`
	Template Text            `yaml:"template"`
	Params   map[string]Text `yaml:"params"`
}

// When runs a step only if another ended with an outcome.
type When struct {
	Step    Text `yaml:"step"`
	Outcome Text `yaml:"outcome"`
}

// Command names a command from a runner's configuration.
type Command struct {
	Name Text   `yaml:"name"`
	Args []Text `yaml:"args"`
}

// Policy overrides the inherited review policy.
type Policy struct {
	HumanApprovals *int      `yaml:"human_approvals"`
	AgentApprovals *int      `yaml:"agent_approvals"`
	Checks         *[]string `yaml:"checks"`
	CI             *bool     `yaml:"ci"`
	CIOptional     *[]string `yaml:"ci_optional"`
	Merge          *string   `yaml:"merge"`
}

func (p Policy) patch() api.PolicyPatch {
	patch := api.PolicyPatch{
		HumanApprovals: api.SetIfAny(p.HumanApprovals), AgentApprovals: api.SetIfAny(p.AgentApprovals),
		Checks: api.SetIfAny(p.Checks), CI: api.SetIfAny(p.CI), CIOptional: api.SetIfAny(p.CIOptional), Merge: api.SetIfAny(p.Merge),
	}
	patch.Checks.Value = slices.Clone(patch.Checks.Value) // A template serves many starts.
	return patch
}

// Text is a scalar exactly as written: 1.10 and 007 do not pass through a number.
type Text string

// UnmarshalYAML implements yaml.NodeUnmarshaler.
func (t *Text) UnmarshalYAML(node ast.Node) error {
	switch node := node.(type) {
	case *ast.StringNode:
		*t = Text(node.Value)
	case *ast.LiteralNode:
		*t = Text(node.Value.Value)
	case *ast.NullNode:
	case ast.ScalarNode:
		*t = Text(node.GetToken().Value)
	default:
		return Problem{lineOf(node), words.New("template.not_text")}
	}
	// An escape in double quotes can spell what a request cannot hold.
	if strings.ContainsRune(string(*t), 0) {
		return Problem{lineOf(node), words.New("template.nul")}
	}
	return nil
}

// Problem is a fault in a source.
type Problem struct {
	Line  int
	Fault words.Phrase
}

func (p Problem) Error() string { return p.Unwrap().Error() }

// Unwrap returns the problem's wording.
func (p Problem) Unwrap() error { return words.New("template.line", "line", p.Line, "fault", p.Fault) }
