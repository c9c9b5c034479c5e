package member_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	tb "uix.su/teamboard/server/internal/testboard"
	st "uix.su/teamboard/server/servertest"
)

func in(projects ...string) api.MemberFields { return api.MemberFields{Projects: api.Set(projects)} }

func TestALimitedMemberIsShownOnlyThoseWhoShareAProject(t *testing.T) {
	s := tb.New(t)
	s.Project("SECRET", api.ProjectFields{})
	guest := s.Member("guest", api.KindHuman, api.MemberFields{Level: api.LevelManager, Projects: api.Set([]string{"WEB"})})
	s.Member("both", api.KindHuman, in("WEB", "SECRET"))
	s.Member("leaver", api.KindAgent, in("WEB", "SECRET"))
	stranger := s.Member("stranger", api.KindAgent, api.MemberFields{
		Projects: api.Set([]string{"SECRET"}), DailyBudget: api.Set(api.BudgetPatch{Runs: api.Set(1)})})
	s.Submit(stranger, s.Take(stranger, s.Todo("SECRET", "First", api.TaskFields{}).Key))
	s.Todo("SECRET", "Second", api.TaskFields{})
	require.Empty(t, tb.Next(t, stranger))
	s.WaitEvent(func(e api.Event) bool { return e.Data.Code == "budget_member" })
	for name, identity := range map[string]string{"both": "telegram:4242", "owner": "gitea:boss4242", "guest": "telegram:7"} {
		st.Do(t, s.Owner, api.MemberLink, api.MemberLinkInput{Member: name, Identity: identity})
	}
	st.Do(t, s.Owner, api.MemberUpdate, api.MemberUpdateInput{Member: "leaver", MemberFields: in("SECRET")})
	st.Do(t, s.Owner, api.MemberUpdate, api.MemberUpdateInput{Member: "leaver", MemberFields: api.MemberFields{Paused: api.Set(true)}})
	last := st.Do(t, s.Owner, api.ChatSend, api.ChatSendInput{Text: "That is all"})

	members := st.Do(t, guest, api.MemberList, api.MemberListInput{}).Items
	shown := map[string][][]string{}
	for _, m := range members {
		shown[m.Name] = [][]string{m.Projects, m.Identities}
	}
	require.Equal(t, map[string][][]string{"both": {{"WEB"}, {}}, "guest": {{"WEB"}, {"telegram:7"}}, "owner": {nil, {}}}, shown)
	st.Refused(t, api.CodeNotFound, guest, api.MemberGet, api.MemberInput{Member: "stranger"})
	st.Refused(t, api.CodeNotFound, guest, api.MemberUpdate, api.MemberUpdateInput{Member: "stranger", MemberFields: api.MemberFields{Paused: api.Set(true)}})

	require.Equal(t, []string{"both"}, st.Do(t, guest, api.ChatSend, api.ChatSendInput{Text: "@both @leaver"}).Data.Mentions)

	listed := st.Do(t, guest, api.EventList, api.EventListInput{After: new(int64(0)), Before: last.Seq + 1}).Items
	var pushed []api.Event
	socket, err := guest.Dial(t.Context(), client.SocketOptions{})
	require.NoError(t, err)
	defer socket.Close()
	events, err := socket.Subscribe(t.Context(), api.EventSubscribeInput{After: new(int64(0))})
	require.NoError(t, err)
	for event := (api.Event{}); event.Seq < last.Seq; pushed = append(pushed, event) {
		event, err = events.Next(t.Context())
		require.NoError(t, err)
	}
	require.Equal(t, listed, pushed)
	left := listed[len(listed)-2].Data
	require.Equal(t, []any{"leaver", []string{"projects"}, []string{"WEB"}}, []any{left.Member.Name, left.Changed, left.Left})

	all, err := json.Marshal([]any{members, listed, st.Do(t, guest, api.MemberGet, api.MemberInput{Member: "both"}),
		st.Do(t, guest, api.MemberUpdate, api.MemberUpdateInput{Member: "both", MemberFields: api.MemberFields{Paused: api.Set(true)}})})
	require.NoError(t, err)
	require.NotRegexp(t, "SECRET|stranger|4242", string(all))
}

func TestAnEventSaysWhatChanged(t *testing.T) {
	s := tb.New(t)
	s.Agent("coder")
	st.Do(t, s.Owner, api.MemberUpdate, api.MemberUpdateInput{Member: "coder", MemberFields: api.MemberFields{Paused: api.Set(true), Level: api.LevelManager}})
	second := st.Do(t, s.Owner, api.TokenCreate, api.TokenCreateInput{Member: "coder", Label: "second"})
	st.Do(t, s.Owner, api.TokenRevoke, api.TokenRevokeInput{ID: second.ID})
	tb.Change(t, s, api.ProjectFields{Instructions: api.Set("Be brief")})
	st.Do(t, s.Owner, api.BoardUpdate, api.BoardUpdateInput{Paused: api.Set(true)})

	var said []any
	for _, e := range s.Events(api.EventMemberUpdated, api.EventProjectUpdated, api.EventBoardUpdated)[1:] {
		if e.Data.Created {
			said = append(said, "new")
		} else {
			said = append(said, e.Data.Changed)
		}
	}
	require.Equal(t, []any{"new", "new", []string{"level", "paused"}, []string{}, []string{"instructions"}, []string{"paused"}}, said)
}
