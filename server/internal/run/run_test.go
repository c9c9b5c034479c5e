package run_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	tb "uix.su/teamboard/server/internal/testboard"
	st "uix.su/teamboard/server/servertest"
)

func TestAMembersRunsAreListedNewestFirstPageByPage(t *testing.T) {
	s := tb.New(t)
	agents := []st.Member{s.Agent("code"), s.Agent("coder"), s.Agent("coder-2")}
	var want, got []string
	for range 3 {
		for _, agent := range agents {
			run := s.Take(agent, s.Todo("WEB", "T", api.TaskFields{}).Key)
			if s.Submit(agent, run); agent.Name == "coder" {
				want = append([]string{run.ID}, want...)
			}
		}
	}
	for in, more := (api.RunListInput{Member: "Coder", Page: api.Page{Limit: 2}}), true; more; more = in.Cursor != "" {
		page := st.Do(t, s.Owner, api.RunList, in)
		for _, run := range page.Items {
			got = append(got, run.ID)
		}
		in.Cursor = page.NextCursor
	}
	require.Equal(t, want, got)
}
