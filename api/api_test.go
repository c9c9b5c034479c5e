package api_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
)

func TestEveryOperationHasSchemasAndKnownArguments(t *testing.T) {
	for _, spec := range api.Operations() {
		require.NotNil(t, spec.InputSchema(), spec.Name)
		require.NotNil(t, spec.OutputSchema(), spec.Name)
		require.NotEmpty(t, spec.Level, spec.Name)
		for _, arg := range spec.Args {
			require.Contains(t, spec.InputSchema().Properties, arg, spec.Name)
		}
	}
}

func TestPatchTellsAbsentFromNull(t *testing.T) {
	const wire = `{"task":"WEB-1","priority":0,"assignee":null}`
	var in api.TaskUpdateInput
	require.NoError(t, json.Unmarshal([]byte(wire), &in))
	require.Equal(t, api.TaskFields{Priority: api.Set(0), Assignee: api.Clear[string]()}, in.TaskFields)
	again, err := json.Marshal(in)
	require.NoError(t, err)
	require.JSONEq(t, wire, string(again))
}
