package task

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheTransitionsAreThoseOfTheManual(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/concepts.md")
	require.NoError(t, err)
	_, table, found := strings.Cut(string(manual), "| Step | From | To | When |\n")
	require.True(t, found, "the manual has no table of steps")
	table, _, _ = strings.Cut(table, "\n\n")

	var documented, coded []string
	for _, row := range strings.Split(strings.TrimSpace(strings.ReplaceAll(table, "`", "")), "\n")[1:] {
		cells := strings.Split(row, "|")
		require.Len(t, cells, 6, row)
		from := strings.Fields(strings.ReplaceAll(cells[2], ",", " "))
		documented = append(documented, fmt.Sprint(strings.TrimSpace(cells[1]), slices.Sorted(slices.Values(from)), strings.TrimSpace(cells[3])))
	}
	for step, transition := range transitions {
		coded = append(coded, fmt.Sprint(step, slices.Sorted(slices.Values(transition.from)), transition.to))
	}
	require.ElementsMatch(t, coded, documented)
}
