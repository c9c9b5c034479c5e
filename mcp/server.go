// Package mcp offers operations as MCP tools over any api.Caller, and writes
// the skill that teaches the same operations to an agent without MCP.
package mcp

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/danielgtaylor/huma/v2"
	protocol "github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/patch"
	"uix.su/teamboard/internal/version"
)

// Options shape a Server. The zero value offers every agent tool as it is declared.
type Options struct {
	// Tools are the tools on offer; nil means AgentTools.
	Tools []Tool
	// Call performs a tool call, and may change args first; nil means Forward.
	// A string result is shown as it is, and any other as JSON.
	Call func(ctx context.Context, caller api.Caller, spec *api.Spec, args map[string]any) (any, error)
	// Trailer returns text to add to every result, also to a refusal.
	Trailer func(ctx context.Context, caller api.Caller) string
	// Instructions greet a client when it connects.
	Instructions string
}

// Tool is an operation as a model sees it.
type Tool struct {
	Spec *api.Spec
	// Description replaces the operation's summary.
	Description string
	// Hide names fields that leave the schema, and the arguments before Call sees them.
	Hide []string
	// Optional names required fields that Call can fill in.
	Optional []string
	// Extra adds optional fields, which Call must take out of the arguments.
	Extra map[string]*huma.Schema
}

// Summary is the description that the tool is served with.
func (t Tool) Summary() string { return cmp.Or(t.Description, summaries[t.Spec], t.Spec.Summary) }

// AgentTools lists the operations that are declared as tools, for every level.
func AgentTools() []Tool {
	var tools []Tool
	for _, spec := range api.Operations() {
		if spec.Tool != "" {
			tools = append(tools, Tool{Spec: spec})
		}
	}
	return tools
}

// Session is whom a request acts for. It sees the tools of its level.
type Session struct {
	Caller api.Caller
	Level  api.Level
}

// Identify asks the tracker for the caller's level.
func Identify(ctx context.Context, caller api.Caller) (Session, error) {
	me, err := api.MemberMe.Call(ctx, caller, api.Empty{})
	return Session{Caller: caller, Level: me.Level}, err
}

type sessionKey struct{}

func withSession(ctx context.Context, session Session) context.Context {
	return context.WithValue(ctx, sessionKey{}, session)
}

func sessionOf(ctx context.Context) Session {
	session, _ := ctx.Value(sessionKey{}).(Session)
	return session
}

// Server serves tools over HTTP or standard streams. It keeps no state between calls.
type Server struct {
	options Options
	levels  map[string]api.Level
	mcp     *server.MCPServer
}

// New builds a server.
func New(options Options) *Server {
	if options.Tools == nil {
		options.Tools = AgentTools()
	}
	if options.Call == nil {
		options.Call = Forward
	}
	s := &Server{options: options, levels: map[string]api.Level{}}
	s.mcp = server.NewMCPServer("teamboard", version.String(), server.WithToolCapabilities(false),
		server.WithInstructions(options.Instructions), server.WithToolFilter(s.visible), server.WithRecovery())
	for _, tool := range options.Tools {
		s.levels[tool.Spec.ToolName()] = tool.Spec.Tool
		input := tool.plainInput()
		s.mcp.AddTool(tool.describe(input), func(ctx context.Context, request protocol.CallToolRequest) (*protocol.CallToolResult, error) {
			return s.handle(ctx, tool, input, request), nil
		})
	}
	return s
}

func (s *Server) visible(ctx context.Context, tools []protocol.Tool) []protocol.Tool {
	level := sessionOf(ctx).Level
	return slices.DeleteFunc(slices.Clone(tools), func(tool protocol.Tool) bool { return !level.AtLeast(s.levels[tool.Name]) })
}

// handle answers in text alone: given structured content, some clients show
// the model nothing else, and the trailer would be lost.
func (s *Server) handle(ctx context.Context, tool Tool, input *schema, request protocol.CallToolRequest) *protocol.CallToolResult {
	caller := sessionOf(ctx).Caller
	var out any
	args, err := arguments(request)
	if err == nil {
		for _, field := range tool.Hide {
			delete(args, field)
		}
		err = input.restore(args)
	}
	if err == nil {
		out, err = s.options.Call(ctx, caller, tool.Spec, args)
	}
	if diff, isDiff := out.(*api.Diff); isDiff && err == nil {
		out, err = patch.PageOf(*diff, args)
	}
	if err != nil {
		out = s.inToolTerms(ctx, *asAPIError(err))
	}
	result := protocol.NewToolResultText(render(out))
	result.IsError = err != nil
	if s.options.Trailer != nil {
		if trailer := s.options.Trailer(ctx, caller); trailer != "" {
			result.Content = append(result.Content, protocol.NewTextContent(trailer))
		}
	}
	return result
}

// Forward performs the operation with the arguments as they are, and returns a pointer to its result.
// The diff of one file lists only that file, since a model would pay for the whole list at every call.
func Forward(ctx context.Context, caller api.Caller, spec *api.Spec, args map[string]any) (any, error) {
	if spec == api.MRDiff.Spec {
		args = maps.Clone(args)
		delete(args, patch.OffsetField)
	}
	out := reflect.New(spec.Out).Interface()
	err := caller.Call(ctx, spec.Name, args, out)
	if diff, isDiff := out.(*api.Diff); isDiff && diff.Files != nil {
		if path, _ := args["path"].(string); path != "" {
			diff.Files = new(slices.DeleteFunc(diff.Changed(), func(file api.DiffFile) bool { return file.Path != path }))
		}
	}
	return out, err
}

func arguments(request protocol.CallToolRequest) (map[string]any, error) {
	raw, err := json.Marshal(request.GetRawArguments())
	if err != nil || !utf8.Valid(raw) {
		return nil, api.Invalid("arguments", "must be JSON in UTF-8")
	}
	var args map[string]any
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	if err := decoder.Decode(&args); err != nil {
		return nil, api.Invalid("arguments", "must be an object")
	}
	if args == nil {
		args = map[string]any{}
	}
	return args, nil
}

var operationName = regexp.MustCompile(`\b[a-z]+\.[a-z_]+\b`)

// inToolTerms rewords the advice that ends a refusal: it names tools, or goes if the caller lacks one of them.
func (s *Server) inToolTerms(ctx context.Context, refusal api.Error) api.Error {
	start := strings.LastIndex(refusal.Detail, "; ")
	if start < 0 {
		return refusal
	}
	advice := refusal.Detail[start:]
	for _, name := range operationName.FindAllString(advice, -1) {
		spec := api.Lookup(name)
		if spec == nil {
			continue
		}
		if level, offered := s.levels[spec.ToolName()]; !offered || !sessionOf(ctx).Level.AtLeast(level) {
			advice = ""
		}
		advice = strings.ReplaceAll(advice, name, spec.ToolName())
	}
	refusal.Detail = refusal.Detail[:start] + advice
	return refusal
}

func asAPIError(err error) *api.Error {
	if refusal, ok := errors.AsType[*api.Error](err); ok {
		return refusal
	}
	return api.Errorf(api.CodeUnavailable, "%v", err)
}

// wordings matches the fields that repeat a text for translation, which a model would pay for and has no use for.
// It cannot match inside a string, where every quote is escaped.
var wordings = regexp.MustCompile(`,"wording":\{"key":"[\w.]+"(,"args":\{("([^"\\]|\\.)*"[:,]?)*\})?\}`)

// render leaves <, > and & as they are, since code is full of them.
func render(value any) string {
	if text, ok := value.(string); ok {
		return text
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err.Error()
	}
	return wordings.ReplaceAllString(strings.TrimSuffix(text.String(), "\n"), "")
}
