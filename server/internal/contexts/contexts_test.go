package contexts

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		pattern, name string
		want          bool
	}{
		{"deploy", "deploy", true},
		{"deploy", "deploy-test", false},
		{"deploy", "Deploy", false},
		{"*", "CI / deploy (push)", true},
		{"*deploy*", "CI / deploy (push)", true},
		{"CI / deploy (*)", "CI / deploy (pull_request)", true},
		{"a*a", "a", false},
		{"a*b*c", "acb", false},
		{"de?loy", "deploy", false},
		{"[a-z]", "[a-z]", true},
		{`a\*`, "ab", false},
		{`a\*`, "a*", true},
		{`a\b`, `a\b`, true},
		{`a\\*`, `a\b`, true},
	} {
		require.Equal(t, c.want, Match([]string{c.pattern}, c.name), "%q against %q", c.pattern, c.name)
	}
}

func TestAnExactPatternMatchesItsNameAlone(t *testing.T) {
	names := []string{"*", `\*`, `\\`, `\`, "a*b", "axb", " two\nlines\x00 ", "", "test (1, 2)", strings.Repeat("*", 900)}
	for _, name := range names {
		stored, err := Patterns([]string{Exactly(Name(name))})
		require.NoError(t, err)
		for _, other := range names {
			require.Equal(t, name == other, Match(stored, Name(other)), "%q against %q", stored, other)
		}
	}
}

func TestCommonMatchesOnlyWhatBothDo(t *testing.T) {
	require.Equal(t, []string{"deploy", "docs *"}, Common([]string{"deploy", "docs *"}, []string{"*"}))
	require.Equal(t, []string{"deploy"}, Common([]string{"*"}, []string{"deploy"}))
	require.Equal(t, []string{`a\*`}, Common([]string{"a*"}, []string{`a\*`}))
	require.Equal(t, []string{}, Common([]string{"deploy"}, nil))
}
