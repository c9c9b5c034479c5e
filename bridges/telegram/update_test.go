package telegram

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAnyFileNameBecomesOneThatTheTrackerStores(t *testing.T) {
	require.Equal(t, "_plan_1.pdf", fileName("\u200eplan/1.pdf", "document"))
	require.Equal(t, strings.Repeat("я", 125)+".pdf", fileName(strings.Repeat("я", 200)+".pdf", "document"))
	require.Equal(t, "document", fileName("..", "document"))
}
