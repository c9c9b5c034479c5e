package words

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"uix.su/teamboard/api"
)

var placeholder = regexp.MustCompile(`\{\{\.(\w+)\}\}`)

// needs lists the arguments of a wording in one language.
func needs(e entry, lang string) []string {
	var names []string
	forms := e.forms(lang)
	for _, text := range forms {
		for _, match := range placeholder.FindAllStringSubmatch(text, -1) {
			names = append(names, match[1])
		}
	}
	if len(forms) > 1 {
		names = append(names, "count")
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func TestEveryWordingHasBothLanguages(t *testing.T) {
	plurals := map[string][]string{api.LangEnglish: {"one", "other"}, api.LangRussian: {"few", "many", "one"}}
	for key, e := range catalogue() {
		for lang, wanted := range plurals {
			forms := e.forms(lang)
			if len(forms) == 1 {
				wanted = []string{"other"}
			}
			assert.Equal(t, wanted, slices.Sorted(maps.Keys(forms)), "the forms of %s in %s", key, lang)
			for _, text := range forms {
				assert.NotEmpty(t, text, "%s in %s", key, lang)
				assert.NotContains(t, placeholder.ReplaceAllString(text, ""), "{{", "%s in %s may use only {{.name}}", key, lang)
			}
		}
		for _, text := range e.forms(api.LangRussian) {
			if english := placeholder.ReplaceAllString(text, ""); strings.Count(strings.TrimSpace(english), " ") > 1 {
				assert.Regexp(t, `(?i)[а-я]`, text, "%s is not translated", key)
			}
		}
		assert.Equal(t, needs(e, api.LangEnglish), needs(e, api.LangRussian), "the arguments of %s", key)
	}
}

// source is the product's Go code, without its tests.
var source = sync.OnceValues(func() (*token.FileSet, []*ast.File) {
	positions, parsed := token.NewFileSet(), []*ast.File{}
	err := filepath.WalkDir("../..", func(path string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case d.IsDir() && slices.Contains([]string{"web", "dev", "double", ".git"}, d.Name()):
			return fs.SkipDir
		case !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(positions, path, nil, parser.SkipObjectResolution)
		parsed = append(parsed, file)
		return err
	})
	if err != nil {
		panic(err)
	}
	return positions, parsed
})

func inspect(visit func(at token.Position, node ast.Node)) {
	positions, parsed := source()
	for _, file := range parsed {
		ast.Inspect(file, func(node ast.Node) bool {
			if node != nil {
				visit(positions.Position(node.Pos()), node)
			}
			return true
		})
	}
}

func literal(node ast.Node) (string, bool) {
	lit, ok := node.(*ast.BasicLit)
	if !ok || lit.Kind != token.STRING {
		return "", false
	}
	text, err := strconv.Unquote(lit.Value)
	return text, err == nil
}

// callee names the function of a call, as in "words.New".
func callee(node ast.Node) (string, *ast.CallExpr) {
	if call, ok := node.(*ast.CallExpr); ok {
		if selector, ok := call.Fun.(*ast.SelectorExpr); ok {
			if receiver, ok := selector.X.(*ast.Ident); ok {
				return receiver.Name + "." + selector.Sel.Name, call
			}
		}
	}
	return "", nil
}

func TestEveryKeyInTheCodeHasAWordingAndItsArguments(t *testing.T) {
	keyAt := map[string]int{"words.New": 0, "words.Error": 0, "words.Refuse": 1, "words.Invalid": 1}
	inspect(func(at token.Position, node ast.Node) {
		name, call := callee(node)
		index, ours := keyAt[name]
		if !ours {
			return
		}
		key, ok := literal(call.Args[index])
		if !ok {
			return
		}
		e, known := catalogue()[key]
		if !assert.True(t, known, "%s: the catalogue lacks %s", at, key) || call.Ellipsis.IsValid() {
			return
		}
		pairs := call.Args[index+1:]
		assert.Zero(t, len(pairs)%2, "%s: a name lacks its value", at)
		var given []string
		for pair := range slices.Chunk(pairs, 2) {
			name, _ := literal(pair[0])
			given = append(given, name)
		}
		assert.Subset(t, given, append(needs(e, api.LangEnglish), needs(catalogue()[key+hintSuffix], api.LangEnglish)...), "%s: %s", at, key)
	})
}

// A literal that ends in a dot or an underscore, as in "status."+status, uses every key that begins with it.
func TestEveryWordingIsUsed(t *testing.T) {
	literals := map[string]bool{}
	inspect(func(_ token.Position, node ast.Node) {
		if text, ok := literal(node); ok {
			literals[text] = true
		}
	})
	quoted := regexp.MustCompile("[\"`]([a-z]+\\.[a-z_]*)[\"$]")
	assert.NoError(t, filepath.WalkDir("../../web/src", func(path string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() || strings.Contains(path, ".test.") || strings.Contains(path, ".gen.") {
			return err
		}
		text, err := os.ReadFile(path)
		for _, match := range quoted.FindAllSubmatch(text, -1) {
			literals[string(match[1])] = true
		}
		return err
	}))
	for key := range catalogue() {
		key = strings.TrimSuffix(key, hintSuffix)
		used := literals[key]
		for i, letter := range key {
			used = used || (letter == '.' || letter == '_') && literals[key[:i+1]]
		}
		assert.True(t, used, "nothing uses %s", key)
	}
}

func TestTheServerRefusesOnlyFromTheCatalogue(t *testing.T) {
	inspect(func(at token.Position, node ast.Node) {
		if name, _ := callee(node); strings.HasPrefix(at.Filename, "../../server/") || strings.HasPrefix(at.Filename, "../../bridges/") {
			assert.NotContains(t, []string{"api.Errorf", "api.Invalid"}, name, "%s: use words.Refuse or words.Invalid", at)
		}
	})
}

// Helpers pass these keys on, so the test of each call does not see them.
func TestEveryLiteralThatLooksLikeAKeyIsOne(t *testing.T) {
	keyLike := regexp.MustCompile(`^(act|copy|deed|digest|input|notice|wait)\.[a-z_]*[a-z]$`)
	inspect(func(at token.Position, node ast.Node) {
		if name, call := callee(node); strings.HasSuffix(name, ".Need") && len(call.Args) == 2 {
			if deed, ok := literal(call.Args[1]); ok {
				assert.Regexp(t, keyLike, deed, "%s: Need takes the key of a deed", at)
			}
		}
		if text, ok := literal(node); ok && keyLike.MatchString(text) {
			_, known := catalogue()[text]
			assert.True(t, known, "%s: the catalogue lacks %s", at, text)
		}
	})
}

// A run's reason may wrap any error of these packages. The others fail only as the runner starts, or tell a model.
func TestTheRunnerFailsARunOnlyFromTheCatalogue(t *testing.T) {
	atStart := regexp.MustCompile(`^runner/([^/]+\.go|internal/(access|doctor|member|role|skill|sweep)/)|^ssh |^preset |already working`)
	prose := regexp.MustCompile(`[a-z]{2}`)
	inspect(func(at token.Position, node ast.Node) {
		name, call := callee(node)
		file, ours := strings.CutPrefix(at.Filename, "../../")
		if !ours || !strings.HasPrefix(file, "runner/") || (name != "errors.New" && name != "fmt.Errorf") {
			return
		}
		if text, _ := literal(call.Args[0]); !atStart.MatchString(file) && !atStart.MatchString(text) {
			assert.NotRegexp(t, prose, text, "%s: use words.Error", at)
		}
	})
}
