package call_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/store"
	tb "uix.su/teamboard/server/internal/testboard"
	st "uix.su/teamboard/server/servertest"
)

const (
	itemBytes = 200_000
	items     = 30
)

// pages reads a list of large items to its end, and returns the number that each item's text begins with.
func pages[In, T any](t *testing.T, s *st.Server, op api.Op[In, api.List[T]], input func(api.Page) In, text func(T) string) (numbers []int) {
	for page := (api.Page{Limit: api.MaxLimit}); ; {
		list := st.Do(t, s.Owner, op, input(page))
		encoded, err := json.Marshal(list.Items)
		require.NoError(t, err)
		require.LessOrEqual(t, len(encoded), store.PageBytes+1)
		for _, item := range list.Items {
			number, err := strconv.Atoi(strings.Fields(text(item))[0])
			require.NoError(t, err)
			numbers = append(numbers, number)
		}
		if page.Cursor = list.NextCursor; page.Cursor == "" {
			return numbers
		}
		require.Greater(t, len(encoded), store.PageBytes/8, "only the last page may be small")
	}
}

func TestPagesAreCutByBytesAndLoseNothing(t *testing.T) {
	send := func(t *testing.T, s *st.Server, _ st.Member, text string) {
		st.Do(t, s.Owner, api.ChatSend, api.ChatSendInput{Text: text})
	}
	messages := func(after *int64) func(*testing.T, *st.Server) []int {
		return func(t *testing.T, s *st.Server) []int {
			return pages(t, s, api.EventList, func(page api.Page) api.EventListInput {
				return api.EventListInput{After: after, Types: []api.EventType{api.EventMessage}, Page: page}
			}, func(e api.Event) string { return e.Data.Text })
		}
	}
	for name, c := range map[string]struct {
		add         func(t *testing.T, s *st.Server, agent st.Member, text string)
		read        func(*testing.T, *st.Server) []int
		newestFirst bool
	}{
		"events, oldest first": {send, messages(new(int64(0))), false},
		"events, newest first": {send, messages(nil), true},
		"asks": {func(t *testing.T, s *st.Server, agent st.Member, text string) {
			st.Do(t, agent, api.AskCreate, api.AskCreateInput{RunWrite: tb.In(s.Take(agent, s.Todo("WEB", "T", api.TaskFields{}).Key)), Text: text})
		}, func(t *testing.T, s *st.Server) []int {
			return pages(t, s, api.AskList, func(page api.Page) api.AskListInput { return api.AskListInput{Page: page} },
				func(a api.Ask) string { return a.Text })
		}, true},
		"tasks": {func(_ *testing.T, s *st.Server, _ st.Member, text string) {
			s.Todo("WEB", "T", api.TaskFields{Command: api.Set(api.Command{Name: "say", Args: []string{text}})})
		}, func(t *testing.T, s *st.Server) []int {
			return pages(t, s, api.TaskList, func(page api.Page) api.TaskListInput { return api.TaskListInput{Page: page} },
				func(task api.Task) string { return task.Command.Args[0] })
		}, false},
	} {
		t.Run(name, func(t *testing.T) {
			s := tb.New(t)
			agent, want := s.Agent("coder"), make([]int, items)
			for i := range want {
				want[i] = i
				c.add(t, s, agent, fmt.Sprint(i, " ", strings.Repeat(".", itemBytes)))
			}
			if c.newestFirst {
				slices.Reverse(want)
			}
			require.Equal(t, want, c.read(t, s))
		})
	}
}
