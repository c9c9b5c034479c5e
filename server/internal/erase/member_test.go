package erase_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	tb "uix.su/teamboard/server/internal/testboard"
	st "uix.su/teamboard/server/servertest"
)

func disable(t *testing.T, s *st.Server, name string) {
	t.Helper()
	st.Do(t, s.Owner, api.MemberUpdate, api.MemberUpdateInput{Member: name, Disabled: api.Set(true)})
}

func TestADisabledAgentStopsBeingAResponder(t *testing.T) {
	s := tb.New(t)
	s.Agent("coder")
	responder := api.Set("coder")
	tb.Change(t, s, api.ProjectFields{Responder: responder})
	st.Do(t, s.Owner, api.BoardUpdate, api.BoardUpdateInput{Responder: responder})
	disable(t, s, "coder")
	require.Empty(t, st.Do(t, s.Owner, api.ProjectGet, api.ProjectInput{Project: "WEB"}).Responder)
	require.Empty(t, st.Do(t, s.Owner, api.BoardGet, api.Empty{}).Responder)
	st.Refused(t, api.CodeInvalid, s.Owner, api.BoardUpdate, api.BoardUpdateInput{Responder: responder})
}

func TestADeletedMemberLeavesOnlyWhatItWrote(t *testing.T) {
	s := tb.New(t)
	anna := s.Member("anna", api.KindHuman, api.MemberFields{})
	st.Do(t, s.Owner, api.MemberLink, api.MemberLinkInput{Write: keyed("link"), Member: "anna", Identity: "gitea:" + mark})
	said := say(t, anna, api.ChatSendInput{Text: "Goodbye"})
	s.Submit(anna, s.Take(anna, s.Todo("WEB", "Finished", api.TaskFields{Assignee: api.Set("anna")}).Key))
	open := s.Todo("WEB", "Open", api.TaskFields{Assignee: api.Set("anna")})

	st.Refused(t, api.CodeConflict, s.Owner, api.MemberDelete, api.MemberDeleteInput{Member: "anna"})
	disable(t, s, "anna")
	requireErased(t, s, mark, []string{"members.identities"}, func() { st.Do(t, s.Owner, api.MemberDelete, api.MemberDeleteInput{Member: "Anna"}) })
	require.Equal(t, []string{"anna", "Goodbye"}, []string{s.Events()[said.Seq-1].Actor, textAt(t, s, said.Seq)})
	require.Empty(t, s.Task(open.Key).Assignee)
	require.Empty(t, s.OpenAsks())
	require.Len(t, st.Do(t, s.Owner, api.MemberList, api.MemberListInput{}).Items, 1)
	require.Len(t, st.Do(t, s.Owner, api.RightsGet, api.Empty{}).Members, 1)
	st.Refused(t, api.CodeUnauthenticated, anna, api.MemberMe, api.Empty{})
	st.Refused(t, api.CodeNotFound, s.Owner, api.MemberUpdate, api.MemberUpdateInput{Member: "anna", Disabled: api.Set(false)})
	st.Refused(t, api.CodeNotFound, s.Owner, api.TokenCreate, api.TokenCreateInput{Member: "anna", Label: "back"})
	st.Refused(t, api.CodeInvalid, s.Owner, api.TaskAssign, api.TaskAssignInput{Task: open.Key, Assignee: api.Set("anna")})
	st.Refused(t, api.CodeConflict, s.Owner, api.MemberCreate, api.MemberCreateInput{Name: "anna", Kind: api.KindHuman})
}

func TestTheNameOfAMemberMadeByMistakeIsFreeAgain(t *testing.T) {
	s := tb.New(t)
	mistake := s.Member("coder", api.KindHuman, api.MemberFields{Level: api.LevelOwner})
	disable(t, s, "coder")
	st.Do(t, s.Owner, api.MemberDelete, api.MemberDeleteInput{Member: "coder"})
	me := st.Do(t, s.Agent("coder"), api.MemberMe, api.Empty{})
	require.Equal(t, []any{api.KindAgent, api.LevelWorker}, []any{me.Kind, me.Level})
	st.Refused(t, api.CodeUnauthenticated, mistake, api.MemberMe, api.Empty{})
}
