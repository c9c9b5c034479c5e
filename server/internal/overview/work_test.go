package overview_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	tb "uix.su/teamboard/server/internal/testboard"
	st "uix.su/teamboard/server/servertest"
)

func TestAPersonsOwnWorkIsInTheirInboxUntilTheyTakeIt(t *testing.T) {
	s := tb.New(t)
	tb.Change(t, s, st.Approvals(1, 0))
	anna := s.Member("anna", api.KindHuman, api.MemberFields{})
	inbox := func(reader api.Caller) (items []string) {
		for _, item := range st.Do(t, reader, api.InboxList, api.InboxListInput{}).Items {
			items = append(items, string(item.Kind)+" "+item.Task.Key)
		}
		return items
	}
	hers := api.TaskFields{Assignee: api.Set("anna")}
	given, found := s.Todo("WEB", "Given", hers).Key, s.Todo("WEB", "Found", api.TaskFields{}).Key
	hers.DependsOn = api.Set([]string{found})
	later := s.Todo("WEB", "Later", hers).Key
	require.Equal(t, []string{"assigned " + given}, inbox(anna))
	require.Empty(t, inbox(s.Owner))

	s.Take(anna, given)
	s.Submit(anna, s.Take(anna, found))
	require.Empty(t, inbox(anna))
	s.Judge(found, api.Reject)
	require.Equal(t, []string{"rejected " + found}, inbox(anna))
	digest := st.Do(t, anna, api.BoardDigest, api.BoardDigestInput{Lang: api.LangRussian})
	require.Contains(t, digest.Text, "«Found» возвращена вам на доработку")

	s.Submit(anna, s.Take(anna, found))
	s.Judge(found, api.Approve)
	require.Equal(t, []string{"assigned " + later}, inbox(anna))
}

func TestAStuckTaskIsNotExplainedByItsReservation(t *testing.T) {
	s := tb.New(t, tb.Reserving)
	fields := st.Approvals(1, 0)
	fields.MaxAttempts = api.Set(1)
	tb.Change(t, s, fields)
	coder, key := s.Agent("coder"), s.Todo("WEB", "Returned", api.TaskFields{}).Key
	s.Submit(coder, s.Take(coder, key))
	s.Judge(key, api.Reject)
	report := st.Do(t, s.Owner, api.BoardReport, api.BoardReportInput{})
	require.Equal(t, "“Returned” waits for an answer", report.Stuck.Items[0].Text)
}
