package template_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/workflow/template"
)

func library(t require.TestingT, sources map[string]string) template.Library {
	parsed := map[string]*template.Template{}
	for name, source := range sources {
		var err error
		parsed[name], err = template.Parse(source)
		require.NoError(t, err, source)
	}
	return func(name string) *template.Template { return parsed[name] }
}

func TestBuiltinTemplatesNeedOnlyATitleAndWeakenNoPolicy(t *testing.T) {
	builtin := library(t, template.Builtin(api.LangEnglish))
	for name, steps := range map[string]int{"story": 4, "epic": 4, "bugfix": 2, "brainstorm": 4} {
		nodes, err := template.Expand(builtin, name, template.Start{Title: "Вход"})
		require.NoError(t, err)
		require.Len(t, nodes, steps+1)
		for _, node := range nodes {
			require.Contains(t, node.Title, "Вход")
			require.False(t, node.Policy.Given || node.Assignee.Given, node.Ref)
		}
	}
}

func TestFaultsNameTheirLine(t *testing.T) {
	const step = "steps:\n  - id: a\n    title: A\n"
	for source, want := range map[string]string{
		"":                               "Line 1: A template is one YAML document",
		"description: x\nsteps: []":      "Line 2: A template needs at least one step",
		step + "    neds: [b]":           `Line 4: There is no field “neds”`,
		step + "    title: B":            "Line 4: The field “title” is already defined",
		step + "    needs:\n      - b":   `Line 5: No step has the id “b”`,
		step + "    needs: [a]":          "Line 4: These steps wait for one another: a -> a",
		step + "  - id: a\n    title: B": `Line 4: The id “a” is used twice`,
		step + "  - id: b":               "Line 4: A step needs a title",
		step + `    command: {name: a, args: ["\0"]}`:                        "Line 4: The character U+0000",
		step + "    profile: very strong":                                    "Line 4: A profile is named",
		step + "    priority: 9":                                             "Line 4: A number from 0 to 4",
		step + "    description: '{{ x }}'":                                  "Line 4: {{ x }} is not among the params",
		step + "    description: a: b":                                       "Line 4: ",
		step + "    description: {{title}}":                                  "Line 4: ",
		step + "    description: &x text":                                    "Line 4: Anchors",
		step + "    when: {step: z}":                                         `Line 4: No step has the id “z”`,
		step + "    policy: {merge: rebase}":                                 "Line 4: This must be one of: merge, squash",
		step + "    command: {name: '{{title}}'}":                            "Line 4: A command needs a fixed name",
		step + "    template: story\n    gated: true":                        "Line 4: A step with a template has no",
		step + "schedule:\n  project: WEB\n  cron: daily":                    "Line 6: cron is five fields",
		step + "schedule:\n  project: WEB\n  cron: TZ=UTC":                   "Line 6: cron is five fields",
		step + "schedule:\n  project: WEB\n  cron: 0 0 30 2 *":               "Line 6: This date never comes",
		step + "schedule:\n  cron: 0 9 * * *\n  timezone: Moscow":            `Line 6: “Moscow” is not a time zone`,
		step + "params: {x: }\nschedule:\n  cron: 0 9 * * *\n  project: WEB": `Line 5: The parameter “x” is required`,
	} {
		_, err := template.Parse(source)
		require.ErrorContains(t, err, want, source)
	}
}

func TestAnIDHasAtMost64Letters(t *testing.T) {
	_, err := template.Parse("steps:\n  - title: A\n    id: " + strings.Repeat("я", 64))
	require.NoError(t, err)
	_, err = template.Parse("steps:\n  - title: A\n    id: " + strings.Repeat("я", 65))
	require.ErrorContains(t, err, "A step needs an id")
}

func TestNestedTemplatesAreCheckedAsAWhole(t *testing.T) {
	nests := func(name, more string) string {
		return "steps:\n  - id: a\n    title: A\n    template: " + name + "\n" + more
	}
	sources := map[string]string{
		"missing": nests("nowhere", ""), "ping": nests("pong", ""), "pong": nests("ping", ""),
		"inner":  "params: {x: }\nsteps: [{id: a, title: A}]",
		"unsaid": nests("inner", ""), "extra": nests("inner", "    params: {x: 1, z: 2}"),
		"wide0": "steps: [{id: a, title: A}]",
	}
	for i := 1; i <= 6; i++ {
		sources[fmt.Sprint("wide", i)] = "steps:\n"
		for _, id := range "abcdef" {
			sources[fmt.Sprint("wide", i)] += fmt.Sprintf("  - {id: %c, title: T, template: wide%d}\n", id, i-1)
		}
	}
	for name, want := range map[string]string{
		"missing": `Line 4: In nowhere: There is no template “nowhere”`,
		"ping":    "contains itself: ping -> pong -> ping",
		"unsaid":  `Line 4: In inner: The parameter “x” is required`,
		"extra":   `There is no parameter “z”`,
		"wide6":   "at most 500 tasks",
	} {
		require.ErrorContains(t, template.Check(library(t, sources), name), want)
	}
}

func TestExpandCopiesTheGraph(t *testing.T) {
	nodes, err := template.Expand(library(t, map[string]string{
		"inner": "params: {v: }\ntask: {priority: 3, description: Inner, profile: 'v{{v}}'}\nsteps: [{id: test, title: 'Ship {{v}} for {{title}}'}]",
		"outer": "\ufeffparams:\r\n  version: {default: 1.10}\r\n" + `steps:
  - {id: test, title: Test, command: {name: test, args: [007, "v{{version}}"]}, policy: {human_approvals: 0}}
  - {id: ship, title: Ship, template: inner, params: {v: "{{version}}"}, priority: 1, when: {step: test, outcome: pass}}`,
	}), "outer", template.Start{Title: "Release"})
	require.NoError(t, err)
	require.Equal(t, []template.Node{
		{PlannedTask: api.PlannedTask{Ref: "/", Title: "Release"}},
		{PlannedTask: api.PlannedTask{Ref: "/test/", Title: "Test", TaskFields: api.TaskFields{
			Parent: api.Set("/"), Command: api.Set(api.Command{Name: "test", Args: []string{"007", "v1.10"}}),
			Policy: api.Set(api.PolicyPatch{HumanApprovals: api.Set(0)})}}},
		{WhenRef: "/test/", WhenOutcome: "pass", PlannedTask: api.PlannedTask{Ref: "/ship/", Title: "Ship", TaskFields: api.TaskFields{
			Parent: api.Set("/"), DependsOn: api.Set([]string{"/test/"}), Priority: api.Set(1), Description: api.Set("Inner"),
			Profile: api.Set("v1.10")}}},
		{PlannedTask: api.PlannedTask{Ref: "/ship/test/", Title: "Ship 1.10 for Ship", TaskFields: api.TaskFields{Parent: api.Set("/ship/")}}},
	}, nodes)
}

func TestScheduleFiresOnceAcrossClockChanges(t *testing.T) {
	for _, test := range []struct{ cron, zone, from, want string }{
		{"30 2 * * *", "America/New_York", "2027-03-13T12:00:00Z", "03-14 03:30, 03-15 02:30"},
		{"30 1 * * *", "America/New_York", "2027-11-06T12:00:00Z", "11-07 01:30, 11-08 01:30"},
		{"30 2 * * *", "Europe/Berlin", "2027-03-27T12:00:00Z", "03-28 03:30, 03-29 02:30"},
		{"30 2 * * *", "Europe/Berlin", "2027-10-30T12:00:00Z", "10-31 02:30, 11-01 02:30"},
		{"15,45 2 * * *", "Europe/Berlin", "2027-03-27T12:00:00Z", "03-28 03:15, 03-28 03:45"},
		{"30 2 * * *", "Europe/Berlin", "2027-10-31T00:40:00Z", "10-31 02:30, 11-01 02:30"},
		{"20,40 2 * * *", "Australia/Lord_Howe", "2027-10-02T00:00:00Z", "10-03 02:40, 10-03 02:50"},
		{"0 9 * * mon", "Europe/Moscow", "2027-01-04T06:00:00Z", "01-11 09:00, 01-18 09:00"},
		{"0 0 29 2 *", "UTC", "2096-01-01T00:00:00Z", "02-29 00:00, 02-29 00:00"},
	} {
		parsed, err := template.Parse(fmt.Sprintf("steps: [{id: a, title: A}]\nschedule: {cron: %q, timezone: %s, project: WEB}", test.cron, test.zone))
		require.NoError(t, err)
		at, err := time.Parse(time.RFC3339, test.from)
		require.NoError(t, err)
		var firings []string
		for range 2 {
			at = parsed.Schedule.Next(at, time.UTC)
			firings = append(firings, at.Format("01-02 15:04"))
		}
		require.Equal(t, test.want, strings.Join(firings, ", "), test)
	}
}

func FuzzParse(f *testing.F) {
	for _, source := range template.Builtin(api.LangEnglish) {
		f.Add(source)
	}
	f.Add("steps: [{id: a, title: A, template: t, when: {step: b, outcome: x}}, {id: b, title: B}]\nschedule: {cron: '@daily', project: W}")
	f.Fuzz(func(t *testing.T, source string) {
		parsed, err := template.Parse(source)
		if err == nil {
			err = template.Check(func(string) *template.Template { return parsed }, "t")
		}
		if err != nil {
			problem, ok := errors.AsType[template.Problem](err)
			require.True(t, ok && problem.Line > 0, "%v", err)
		}
	})
}
