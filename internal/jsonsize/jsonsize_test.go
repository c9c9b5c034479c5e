package jsonsize_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/danielgtaylor/huma/v2"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/jsonsize"
)

func TestCheck(t *testing.T) {
	limits := jsonsize.Limits{Depth: 3, Width: 3, Items: 7}
	for text, want := range map[string]string{
		`{"a":[1,2,3],"b":[[1]]}`:     "",
		`["[[[[,,,,\"[[[[","\\","]"]`: "",
		`]],"open`:                    "",
		`"\`:                          "",
		`[1,2,3,4]`:                   "The JSON has more than 3 items in one place.",
		`{"a":[{"b":1},2,3,4]}`:       "a: The JSON has more than 3 items in one place.",
		`{"a":1,"b":2,"c":3,"d":4}`:   "The JSON has more than 3 items in one place.",
		`{"a":1,"b":["\\",[[]]]}`:     "b: The JSON is nested more than 3 deep.",
		`[[1,2,3],[1,2,3]]`:           "The JSON has more than 7 items in all.",
	} {
		if err := limits.Check([]byte(text)); want == "" {
			require.NoError(t, err, text)
		} else {
			require.EqualError(t, err, "invalid: "+want, text)
		}
	}
}

func TestAnOrdinaryRequestCostsNoAllocation(t *testing.T) {
	request := []byte(`{"project":"WEB","tasks":[{"title":"A","labels":["a","b"]}]}`)
	require.Zero(t, testing.AllocsPerRun(10, func() { _ = jsonsize.Request.Check(request) }))
}

func TestARequestMayBeAsWideAsItsSchemaAllows(t *testing.T) {
	var visit func(name string, schema *huma.Schema)
	visit = func(name string, schema *huma.Schema) {
		if schema.MaxItems != nil {
			require.LessOrEqual(t, *schema.MaxItems, jsonsize.Request.Width, name)
		}
		for field, inner := range schema.Properties {
			visit(name+"."+field, inner)
		}
	}
	for _, spec := range api.Operations() {
		visit(spec.Name, spec.InputSchema())
	}

	task := api.PlannedTask{Ref: "a", Title: "A"}
	task.DependsOn, task.Labels = api.Set(strings.Fields(strings.Repeat("a ", 200))), api.Set(strings.Fields(strings.Repeat("a ", 50)))
	var plan api.TaskPlanInput
	for range 500 {
		plan.Tasks = append(plan.Tasks, task)
	}
	largest, err := json.Marshal(plan)
	require.NoError(t, err)
	require.NoError(t, jsonsize.Request.Check(largest))
}
