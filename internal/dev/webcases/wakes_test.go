package webcases_test

import (
	"cmp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/servertest"
)

type wakeCases struct {
	Members []api.Member
	// Responders is by project. The team's room has the empty key.
	Responders map[string]string
	Assignable map[string][]string
	// Workers is what the server tells the browser, which judges no level itself.
	Workers  []string
	Messages []struct {
		Name, Text, Author, Project, Holder, Submitter, RepliedTo string
		Wakes                                                     []string
	}
}

func TestWhoWakes(t *testing.T) {
	t.Parallel()
	cases := table[wakeCases](t, "wakes.json")
	s, callers := team(t, cases)
	inputs := make([]api.ChatSendInput, len(cases.Messages))
	for i, c := range cases.Messages {
		in := api.ChatSendInput{Text: c.Text, Project: c.Project}
		if c.Holder != "" {
			in.Task = s.Todo(c.Project, c.Name, api.TaskFields{}).Key
			s.Take(callers[c.Holder], in.Task)
		}
		if c.Submitter != "" {
			in.Task = s.Todo(c.Project, c.Name, api.TaskFields{}).Key
			s.Submit(callers[c.Submitter], s.Take(callers[c.Submitter], in.Task))
		}
		if c.RepliedTo != "" {
			earlier := api.ChatSendInput{Text: "Well?", Project: in.Project, Task: in.Task}
			in.ReplyTo = servertest.Do(t, callers[c.RepliedTo], api.ChatSend, earlier).Seq
		}
		inputs[i] = in
	}
	restrict(t, s, cases)

	for i, c := range cases.Messages {
		t.Run(c.Name, func(t *testing.T) {
			sent := servertest.Do(t, callers[cmp.Or(c.Author, "owner")], api.ChatSend, inputs[i])
			require.Equal(t, c.Wakes, append([]string{}, sent.Data.Wakes...))
		})
	}
}

func TestWhoCanBeGivenWork(t *testing.T) {
	t.Parallel()
	cases := table[wakeCases](t, "wakes.json")
	s, _ := team(t, cases)
	restrict(t, s, cases)
	assert.ElementsMatch(t, cases.Workers, servertest.Do(t, s.Owner, api.RightsGet, api.Empty{}).Workers)
	for project, names := range cases.Assignable {
		for _, member := range cases.Members {
			in := api.TaskCreateInput{Project: project, Title: "Work", TaskFields: api.TaskFields{Assignee: api.Set(member.Name)}}
			if slices.Contains(names, member.Name) {
				servertest.Do(t, s.Owner, api.TaskCreate, in)
			} else {
				servertest.Refused(t, api.CodeInvalid, s.Owner, api.TaskCreate, in)
			}
		}
	}
}

// team starts a board on which every member can still write, and be named a responder.
func team(t *testing.T, cases wakeCases) (*servertest.Server, map[string]api.Caller) {
	s := servertest.New(t)
	callers := map[string]api.Caller{"owner": s.Owner}
	for _, member := range cases.Members {
		if callers[member.Name] == nil {
			callers[member.Name] = s.Member(member.Name, member.Kind, api.MemberFields{})
		}
	}
	for project, name := range cases.Responders {
		if project == "" {
			servertest.Do(t, s.Owner, api.BoardUpdate, api.BoardUpdateInput{Responder: api.Set(name)})
		} else {
			s.Project(project, api.ProjectFields{Responder: api.Set(name)})
		}
	}
	return s, callers
}

// restrict makes each member what the table says.
func restrict(t *testing.T, s *servertest.Server, cases wakeCases) {
	for _, member := range cases.Members {
		in := api.MemberUpdateInput{Member: member.Name, Disabled: api.Set(member.Disabled)}
		in.Level, in.Paused = member.Level, api.Set(member.Paused)
		if member.Projects != nil {
			in.Projects = api.Set(member.Projects)
		}
		servertest.Do(t, s.Owner, api.MemberUpdate, in)
	}
}
