package criteria_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/internal/criteria"
)

func TestSplit(t *testing.T) {
	for text, want := range map[string][]string{
		" \n":                                nil,
		"It is fast\nand small.":             {"It is fast\nand small."},
		"Fast.\r\n\r\nSmall.\r\n":            {"Fast.", "Small."},
		"It must be:\n\n- fast\n* [x] small": {"fast", "small"},
		"## Готово\n1. быстро\n2) мало":        {"быстро", "мало"},
		"It builds.\n- fast":                   {"It builds.", "fast"},
		"- fast on:\n  - Linux\n\n  too\n- ok": {"fast on:\n  - Linux\n\n  too", "ok"},
		"- prints:\n- nothing":                 {"prints:", "nothing"},
		"It prints\n\n```\n- a\n\nb\n```":      {"It prints\n\n```\n- a\n\nb\n```"},
	} {
		require.Equal(t, want, criteria.Split(text), "%q", text)
	}
	many := criteria.Split(strings.Repeat("- a\n", criteria.Most+2))
	require.Len(t, many, criteria.Most)
	require.Equal(t, "a\n- a\n- a", many[criteria.Most-1])
}
