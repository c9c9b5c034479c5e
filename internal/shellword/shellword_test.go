package shellword_test

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/internal/shellword"
)

func TestAShellReadsItBack(t *testing.T) {
	for _, text := range []string{"", "/usr/bin/git", "http://[::1]:8080", "~", "a b\tc\nd\n", `it's "$HOME" \ 100% *`, "`id`; A=1", "Дом"} {
		out, err := exec.Command("sh", "-c", "printf '<%s>' "+shellword.Quote(text)).Output()
		require.NoError(t, err)
		assert.Equal(t, "<"+text+">", string(out))
	}
}
