package template

import (
	"errors"
	"fmt"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"

	"uix.su/teamboard/internal/words"
)

// Limits on a template.
const (
	MaxSourceBytes = 64 << 10
	MaxTasks       = 500
)

// Parse reads a source and checks all that does not depend on other templates.
// Every fault is a Problem, and several are joined.
func Parse(source string) (*Template, error) { return parse(source, scanWithinLimits) }

// ParseStored is Parse without the limits on repeats, width and depth, which a template that is already stored may be older than.
func ParseStored(source string) (*Template, error) {
	return parse(source, func(source string) (token.Tokens, error) { return lexer.Tokenize(source), nil })
}

type scanner func(source string) (token.Tokens, error)

func scanWithinLimits(source string) (token.Tokens, error) {
	if err := checkRepeats(source); err != nil {
		return nil, err
	}
	tokens := lexer.Tokenize(source)
	return tokens, checkShape(tokens)
}

func parse(source string, scan scanner) (*Template, error) {
	if len(source) > MaxSourceBytes {
		return nil, Problem{1, words.New("template.too_large")}
	}
	t, err := decode(strings.NewReplacer("\ufeff", "", "\r\n", "\n").Replace(source), scan)
	if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
		return nil, Problem{max(syntax.GetToken().Position.Line, 1), wordYAML(syntax)}
	}
	if problem, ok := errors.AsType[Problem](err); ok {
		return nil, problem
	}
	if err != nil {
		return nil, Problem{1, words.Of(err)}
	}
	if err := t.validate(); err != nil {
		return nil, err
	}
	return t, nil
}

// wordYAML says in our words what the library has found, since it speaks only English, and of Go's types.
func wordYAML(fault yaml.Error) words.Phrase {
	switch message := fault.GetMessage(); {
	case strings.HasPrefix(message, "unknown field"):
		return words.New("template.unknown_field", "field", fault.GetToken().Value)
	case strings.Contains(message, "already defined"), strings.HasPrefix(message, "duplicate key"):
		return words.New("template.field_twice", "field", fault.GetToken().Value)
	case strings.HasPrefix(message, "cannot unmarshal"), strings.Contains(message, " was used where "):
		return words.New("template.wrong_type")
	}
	return words.New("template.syntax")
}

func decode(source string, scan scanner) (*Template, error) {
	tokens, err := scan(source)
	if err != nil {
		return nil, err
	}
	file, err := parser.Parse(tokens, 0)
	if err != nil {
		return nil, err
	}
	if len(file.Docs) != 1 || file.Docs[0].Body == nil {
		return nil, words.New("template.one_document")
	}
	t := &Template{lines: map[string]int{}}
	t.recordLines("", file.Docs[0].Body)
	return t, yaml.NodeToValue(file.Docs[0].Body, t, yaml.Strict())
}

func (t *Template) recordLines(path string, node ast.Node) {
	switch node := node.(type) {
	case *ast.MappingNode:
		for _, pair := range node.Values {
			key := strings.TrimPrefix(path+"."+pair.Key.GetToken().Value, ".")
			t.lines[key] = lineOf(pair.Key)
			t.recordLines(key, pair.Value)
		}
	case *ast.SequenceNode:
		for i, item := range node.Values {
			key := fmt.Sprintf("%s[%d]", path, i)
			t.lines[key] = lineOf(item)
			t.recordLines(key, item)
		}
	}
}

func lineOf(node ast.Node) int { return max(node.GetToken().Position.Line, 1) }

// ProblemAt places a fault at a path, or at the nearest thing around it that is written.
func (t *Template) ProblemAt(path string, fault words.Phrase) Problem {
	for t.lines[path] == 0 && path != "" {
		path = path[:max(strings.LastIndexAny(path, ".["), 0)]
	}
	return Problem{max(t.lines[path], 1), fault}
}
