package tooltest

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var sql = regexp.MustCompile(`\$\d|\bis (not )?null\b`)

// Sentences returns the quoted strings of several words in a package's source, which is where its refusals are.
func Sentences(t *testing.T, dir string) (sentences []string) {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(dir, "*.go"))
	require.NoError(t, err)
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		require.NoError(t, err)
		for node := range ast.Preorder(file) {
			if literal, ok := node.(*ast.BasicLit); ok && literal.Value[0] == '"' && strings.Contains(literal.Value, " ") && !sql.MatchString(literal.Value) {
				text, err := strconv.Unquote(literal.Value)
				require.NoError(t, err)
				sentences = append(sentences, text)
			}
		}
	}
	require.NotEmpty(t, sentences, dir)
	return sentences
}
