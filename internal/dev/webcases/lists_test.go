package webcases_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/servertest"
)

type listCases struct {
	// Tasks are made in this order, and then changed in the order of Changed.
	Tasks   []listedTask
	Changed []string
	Lists   []struct {
		Name   string
		Filter api.TaskListInput
		// ServerOnly marks a filter that the browser must not try to judge.
		ServerOnly bool
		Keys       []string
	}
	Messages []api.ChatSendInput
	Feeds    []struct {
		Name   string
		Filter api.EventListInput
		Texts  []string
	}
}

type listedTask struct {
	api.Task
	// Imported is the date of creation that an import brings.
	Imported string
}

func TestLists(t *testing.T) {
	t.Parallel()
	cases := table[listCases](t, "lists.json")
	s := servertest.New(t)
	s.Project("WEB", api.ProjectFields{})
	s.Project("API", api.ProjectFields{})
	s.Agent("coder")
	for _, task := range cases.Tasks {
		add(t, s, task)
	}
	for _, key := range cases.Changed {
		servertest.Do(t, s.Owner, api.TaskUpdate, api.TaskUpdateInput{Task: key, TaskFields: api.TaskFields{Description: api.Set("Changed")}})
	}
	for _, message := range cases.Messages {
		servertest.Do(t, s.Owner, api.ChatSend, message)
	}

	for _, c := range cases.Lists {
		t.Run(c.Name, func(t *testing.T) {
			keys := []string{}
			for _, task := range servertest.Do(t, s.Owner, api.TaskList, c.Filter).Items {
				keys = append(keys, task.Key)
			}
			require.Equal(t, c.Keys, keys)
		})
	}
	for _, c := range cases.Feeds {
		t.Run(c.Name, func(t *testing.T) {
			texts := []string{}
			for _, event := range slices.Backward(servertest.Do(t, s.Owner, api.EventList, c.Filter).Items) {
				if event.Type == api.EventMessage {
					texts = append(texts, event.Data.Text)
				}
			}
			require.Equal(t, c.Texts, texts)
		})
	}
}

func add(t *testing.T, s *servertest.Server, task listedTask) {
	project, _, _ := strings.Cut(task.Key, "-")
	if task.Imported != "" {
		file := fmt.Sprintf(`{"title": %q, "status": %q, "priority": %d, "created_at": %q}`, task.Title, task.Status, task.Priority, task.Imported)
		_, err := s.Owner.Import(t.Context(), project, strings.NewReader(file), false, "")
		require.NoError(t, err)
		require.Equal(t, task.Imported, s.Task(task.Key).CreatedAt.UTC().Format(time.RFC3339))
		return
	}
	made := s.Todo(project, task.Title, api.TaskFields{
		Priority: api.Set(task.Priority), Labels: api.Set(append([]string{}, task.Labels...)),
		Assignee: api.Set(task.Assignee), Parent: api.Set(task.Parent),
	})
	require.Equal(t, task.Key, made.Key)
	if task.Status != made.Status {
		servertest.Do(t, s.Owner, api.TaskMove, api.TaskMoveInput{Task: task.Key, Status: task.Status})
	}
}
