package richtext_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/bridges/internal/richtext"
)

func TestMuteQuotes(t *testing.T) {
	// A ~ stands where the joiner is put.
	for _, c := range []struct {
		want string
		lazy bool
	}{
		{"> @~coder go, and @~bob too", false},
		{"- > вот:@~coder\n@bob look", false},
		{"> first\n@~coder second\n\n@bob look", true},
		{"> a@example.com `@Override`@~coder", true},
		{"> ```\n> @Override\n> ```\n> @~coder", true},
		{"a > @coder", true},
	} {
		require.Equal(t, strings.ReplaceAll(c.want, "~", "\u2060"), richtext.MuteQuotes(strings.ReplaceAll(c.want, "~", ""), c.lazy))
	}
}
