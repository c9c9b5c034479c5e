package contexts_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/server/internal/contexts"
)

var patternPart = regexp.MustCompile(`\\[\\*]|.`)

func FuzzAPatternMatchesAsItsRegularExpressionDoes(f *testing.F) {
	f.Add(`CI / * (push)`, `*тест*`, "CI /  тест\n(push)")
	f.Add(`a\**\\`, `a*a*a`, `a*a\`)
	f.Fuzz(func(t *testing.T, first, second, context string) {
		name := contexts.Name(context)
		require.Equal(t, name, contexts.Name(name))
		exact, err := contexts.Patterns([]string{contexts.Exactly(name)})
		require.NoError(t, err)
		require.True(t, contexts.Match(exact, name))

		name = strings.ToValidUTF8(name, "")
		a, errA := contexts.Patterns([]string{strings.ToValidUTF8(first, "")})
		b, errB := contexts.Patterns([]string{strings.ToValidUTF8(second, "")})
		if errA != nil || errB != nil {
			return
		}
		expression := patternPart.ReplaceAllStringFunc(a[0], func(part string) string {
			switch part {
			case "*":
				return ".*"
			case `\\`, `\*`:
				return part
			}
			return regexp.QuoteMeta(part)
		})
		inA, inB := contexts.Match(a, name), contexts.Match(b, name)
		require.Equal(t, regexp.MustCompile("^"+expression+"$").MatchString(name), inA)
		require.Equal(t, inA || inB, contexts.Match(contexts.Join(a, b), name))
		require.True(t, inA && inB || !contexts.Match(contexts.Common(a, b), name), "a policy is loosened")
	})
}
