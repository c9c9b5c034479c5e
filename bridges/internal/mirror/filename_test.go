package mirror

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAnyFileNameBecomesOneThatTheTrackerStores(t *testing.T) {
	require.Equal(t, "_plan_1.pdf", FileName("\u200eplan/1.pdf", "document"))
	require.Equal(t, strings.Repeat("я", 125)+".pdf", FileName(strings.Repeat("я", 200)+".pdf", "document"))
	require.Equal(t, "document", FileName("..", "document"))
}
