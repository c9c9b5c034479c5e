package cli

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/tidwall/gjson"
)

func TestTablesShowTheTasksOfAnAsk(t *testing.T) {
	for ask, want := range map[string]string{
		`{"task": "WEB-1"}`: "WEB-1",
		`{"task": "WEB-1", "tasks": ["WEB-1"], "task_count": 1}`:              "WEB-1",
		`{"tasks": ["WEB-1", "WEB-2"], "task_count": 2}`:                      "WEB-1, WEB-2",
		`{"tasks": ["WEB-1", "WEB-2", "WEB-3", "WEB-4"], "task_count": 3000}`: "WEB-1, WEB-2, WEB-3 and 2997 more",
		`{"project": "WEB"}`: "",
	} {
		for layout, item := range map[string]string{columns["Ask"]: ask, statusSections[2].layout: ask, columns["InboxItem"]: `{"ask": ` + ask + `}`} {
			var table strings.Builder
			writeTable(&table, layout, gjson.Parse("["+item+"]"))
			_, row, _ := strings.Cut(table.String(), "\n")
			assert.Equal(t, want, strings.TrimSpace(row), "%s as %s", ask, layout)
		}
	}
}

func TestNumbersAreShownWithoutTheNoiseOfSums(t *testing.T) {
	for raw, want := range map[string]string{"0.8969999999999999": "0.897", "0.000125": "0.000125", "12": "12", `"1.10"`: "1.10"} {
		assert.Equal(t, want, cell(gjson.Parse(raw)))
	}
}
