package template_test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"uix.su/teamboard/server/internal/workflow/template"
)

// TestMain fixes the seed; -rapid.seed chooses another.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	os.Exit(m.Run())
}

func TestAGraphIsAcceptedExactlyWhenItCanFinish(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		count := rapid.IntRange(1, 7).Draw(t, "steps")
		needs := make([][]int, count)
		source := "steps:\n"
		for i := range needs {
			needs[i] = rapid.SliceOfNDistinct(rapid.IntRange(0, count-1), 0, 2, rapid.ID).Draw(t, "needs")
			source += fmt.Sprintf("  - id: s%d\n    title: Step\n    needs:\n", i)
			for _, need := range needs[i] {
				source += fmt.Sprintf("      - s%d\n", need)
			}
		}
		done := map[int]bool{}
		for range count {
			for i := range needs {
				ready := true
				for _, need := range needs[i] {
					ready = ready && done[need]
				}
				if ready {
					done[i] = true
				}
			}
		}
		if _, err := template.Parse(source); len(done) == count {
			require.NoError(t, err)
		} else {
			require.ErrorContains(t, err, "wait for one another")
		}
	})
}

func TestParametersAreOnlyText(t *testing.T) {
	templates := library(t, map[string]string{
		"outer": `{params: {x: }, steps: [{id: a, title: A, template: inner, params: {x: "{{x}}"}}]}`,
		"inner": `{params: {x: }, steps: [{id: a, title: "T {{x}}", description: "<{{x}}>", command: {name: c, args: ["{{x}}"]}}]}`,
	})
	piece := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"{{x}}", "{{title}}", "\n    gated: true", "$1", `"`, strings.Repeat("я", 300)}))
	rapid.Check(t, func(t *rapid.T) {
		value := strings.Join(rapid.SliceOf(piece).Draw(t, "value"), "")
		nodes, err := template.Expand(templates, "outer", template.Start{Title: "T", Params: map[string]string{"x": value}})
		require.NoError(t, err)
		require.Len(t, nodes, 3)
		require.Equal(t, "<"+value+">", nodes[2].Description.Value)
		require.Equal(t, []string{value}, nodes[2].Command.Value.Args)
		require.LessOrEqual(t, len([]rune(nodes[2].Title)), 300)
		require.False(t, nodes[2].Gated.Given)
	})
}
