package webcases_test

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/servertest"
)

type limitCases struct {
	Fields map[string]struct {
		Operation string
		// Input has "?" where the value goes.
		Input            json.RawMessage
		Accepts, Refuses []json.RawMessage
	}
	Constants struct {
		MinPasswordLength, MaxPage, MaxCount int
		WorkflowLabel                        string
	}
}

func TestFieldLimits(t *testing.T) {
	t.Parallel()
	s := servertest.New(t)
	s.Project("WEB", api.ProjectFields{})
	for name, field := range table[limitCases](t, "limits.json").Fields {
		t.Run(name, func(t *testing.T) {
			try := func(value json.RawMessage) error {
				input := bytes.ReplaceAll(field.Input, []byte(`"?"`), spelled(value))
				return s.Owner.Call(t.Context(), field.Operation, json.RawMessage(input), new(json.RawMessage))
			}
			for _, value := range field.Accepts {
				require.NoError(t, try(value), "%s", value)
			}
			for _, value := range field.Refuses {
				require.Equal(t, api.CodeInvalid, api.CodeOf(try(value)), "%s", value)
			}
		})
	}
}

// spelled writes {"letters": n} out as a text of that length.
func spelled(value json.RawMessage) []byte {
	var long struct{ Letters int }
	if json.Unmarshal(value, &long) != nil {
		return value
	}
	return []byte(strconv.Quote(strings.Repeat("a", long.Letters)))
}

func TestConstants(t *testing.T) {
	t.Parallel()
	want := table[limitCases](t, "limits.json").Constants
	require.Equal(t, want.MinPasswordLength, api.MinPasswordLength)
	require.Equal(t, want.MaxPage, api.MaxLimit)
	require.Equal(t, want.MaxCount, api.MaxCount)

	s := servertest.New(t)
	s.Project("WEB", api.ProjectFields{})
	root := servertest.Do(t, s.Owner, api.TemplateStart, api.TemplateStartInput{Template: "bugfix", Project: "WEB", Title: "Fix"})
	require.Contains(t, root.Labels, want.WorkflowLabel)
}
