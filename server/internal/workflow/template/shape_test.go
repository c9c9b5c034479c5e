package template_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/internal/dev/alloctest"
	"uix.su/teamboard/server/internal/workflow/template"
)

const oneStep = "steps:\n  - id: a\n    title: A\n"

func numbered(count int, format string) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func TestExcessIsRefusedBeforeItIsParsed(t *testing.T) {
	long := strings.Repeat("k", 30_000)
	items := strings.Repeat("["+strings.Repeat("a,", 900)+"],", 15)
	for name, c := range map[string]struct{ source, want string }{
		"dashes":             {strings.Repeat("- ", 30_000), "nested too deep. The limit is 32"},
		"dashes in brackets": {"[" + strings.Repeat("- ", 30_000), "nested too deep"},
		"brackets":           {strings.Repeat("]", 20_000) + strings.Repeat("[", 20_000), "nested too deep"},
		"keys":               {"params:\n" + numbered(7000, " a%d:\n"), "Line 1002: A list or a mapping holds at most 1000 entries"},
		"steps":              {"steps: [" + strings.Repeat("{},", 20_000) + "]", "at most 1000 entries"},
		"a long key":         {long + ": [" + items + "]", "at most 400 bytes"},
		"an explicit key":    {"? " + long + " # c\n: [" + items + "]", "at most 400 bytes"},
		"angle brackets":     {oneStep + "    description: " + strings.Repeat("<", 60_000), "Line 4: At most 100 of the character <"},
		"blank lines":        {"description: |\n x" + strings.Repeat("\n", 60_000), "Line 103: At most 100 blank lines"},
		"lines of spaces":    {"description: |\n x" + strings.Repeat("\r ", 30_000), "At most 100 blank lines"},
		"tabs":               {`description: "` + strings.Repeat("\ta", 30_000), "at most 100 tabs"},
		"aliases":            {"a: &a [x, x]\nb: [*a, *a]", "aliases"},
	} {
		t.Run(name, func(t *testing.T) {
			var err error
			alloctest.AtMost(t, 30, func() { _, err = template.Parse(c.source) })
			require.ErrorContains(t, err, c.want)
		})
	}
}

func TestRepeatsAreAcceptedUpToTheLimitAndInAStoredTemplate(t *testing.T) {
	repeating := func(count int) string {
		return oneStep + `    description: "` + strings.Repeat("<", count) + strings.Repeat("\ta", count) + "\"\n" + strings.Repeat("\n", count) + "description: A"
	}
	_, err := template.Parse(repeating(100))
	require.NoError(t, err)
	_, err = template.ParseStored(repeating(101))
	require.NoError(t, err)
}

func TestTheLargestWorkflowIsAccepted(t *testing.T) {
	for _, source := range []string{
		"steps:\n- {id: z, title: Z}\n" + numbered(498, "- id: a%d\n  title: A\n  labels: [a, b]\n  command: {name: c, args: [x, y]}\n  needs:\n  - z\n"),
		"steps: [{id: z, title: Z}" + numbered(498, ", {id: a%d, title: A, command: {name: c, args: [x, y]}, needs: [z]}") + "]",
	} {
		nodes, err := template.Expand(library(t, map[string]string{"large": source}), "large", template.Start{Title: "A"})
		require.NoError(t, err)
		require.Len(t, nodes, template.MaxTasks)
	}
}

func TestNestingCannotMultiplyText(t *testing.T) {
	for _, inner := range []string{
		oneStep + "    description: " + strings.Repeat("a", 60_000),
		oneStep + "    labels: [" + numbered(999, "a%d,") + "]",
	} {
		templates := library(t, map[string]string{"inner": inner, "outer": "steps:\n" + numbered(249, "- {id: a%d, title: A, template: inner}\n")})
		var err error
		alloctest.AtMost(t, 60, func() { err = template.Check(templates, "outer") })
		require.ErrorContains(t, err, "4 MiB of text")
	}
}

func TestUnknownParametersAreNotAllListed(t *testing.T) {
	start := template.Start{Params: map[string]string{}}
	for i := range 1000 {
		start.Params[fmt.Sprint(i)] = ""
	}
	_, err := template.Expand(library(t, map[string]string{"a": oneStep}), "a", start)
	require.Equal(t, 20, strings.Count(err.Error(), "There is no parameter"))
}
