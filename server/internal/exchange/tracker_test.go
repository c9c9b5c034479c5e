package exchange_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/exchange/format"
)

func TestOtherTrackersTasksKeepTheirStatusAndArriveOnce(t *testing.T) {
	s := board(t)
	s.Agent("user2")
	for i, name := range []string{"jira.csv", "jira-ru.csv", "asana.csv", "asana.json", "trello.csv", "trello.json", "youtrack.csv", "youtrack-ru.csv"} {
		project, text := fmt.Sprint("P", i), sample(t, name)
		s.Project(project, api.ProjectFields{})
		file, err := format.Read([]byte(text), "")
		require.NoError(t, err)
		report := bring(t, s, project, text, false)
		require.Equal(t, []int{len(file.Records), file.LeftOut}, []int{report.Created, report.LeftOut}, name)
		for i, task := range report.Tasks {
			require.Equal(t, file.Records[i].Status, s.Task(task.Key).Status, "%s in %s", task.Ref, name)
		}
		again := bring(t, s, project, strings.Replace(text, file.Records[0].Title, "Renamed", 1), false)
		require.Equal(t, []int{0, 0, report.Created}, []int{again.Created, again.Comments, again.Existing}, name)
	}
	require.Equal(t, "user-1 (2025-09-05): Looks fine; ship it", s.Events(api.EventMessage)[0].Data.Text)
	require.Equal(t, "user2", s.Task("P5-3").Assignee)
	require.Zero(t, bring(t, s, "P5", sample(t, "trello.csv"), false).Created, "a card is the same in both of Trello's formats")

	later := bring(t, s, "P0", "Summary,Issue key,Status,Parent,Parent key\nGifts,SHOP-7,To Do,10001,SHOP-1", false)
	require.Equal(t, "Row 2. The parent P0-1 is closed, so the task arrives without a parent.", later.Warnings[0])
	require.Equal(t, api.StatusBacklog, later.Tasks[0].Status)
}

// The first release read neither Trello's id nor Asana's as a tracker's, and stored what these tables give today.
func TestTasksThatTheFirstReleaseImportedAreNotDoubled(t *testing.T) {
	s := board(t)
	bring(t, s, "WEB", "Card Name,Card Description\nMove the site,To the new host", false)
	bring(t, s, "WEB", "ID,Name\n1209000000000001,Order paint", false)
	require.Equal(t, 1, bring(t, s, "WEB", sample(t, "trello.csv"), false).Existing)
	require.Equal(t, 1, bring(t, s, "WEB", sample(t, "asana.csv"), false).Existing)
}

func TestAnOpenParentStaysOpenOverFinishedSubtasks(t *testing.T) {
	s := board(t)
	report := bring(t, s, "WEB", "Key,Title,Status,Parent\nA-1,Epic,To do,\nA-2,Story,Done,A-1", false)
	require.Equal(t, api.StatusTodo, report.Tasks[0].Status)
}
