package chat

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzAMentionCountsOnlyOutsideCode(f *testing.F) {
	f.Add("@Anna, см. `@b` a@c.example @scope/package\n```\n@d\n```(@e-2)")
	f.Fuzz(func(t *testing.T, text string) {
		names := mentioned(text)
		for _, name := range names {
			require.Regexp(t, `^[a-z][a-z0-9-]*$`, name)
			require.Contains(t, strings.ToLower(text), "@"+name)
		}
		prose := strings.ReplaceAll(text, "`", "")
		require.Equal(t, append(mentioned(prose), "anna"), mentioned(prose+" @Anna"))
		require.Equal(t, []string{"anna"}, mentioned("```\n"+prose+"\n```\n@anna"))
		require.Equal(t, []string{"anna"}, mentioned("` "+strings.ReplaceAll(prose, "\n", " ")+"` @anna"))
	})
}
