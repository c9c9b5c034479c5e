package project_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	st "uix.su/teamboard/server/servertest"
)

func TestUpdatesMergeObjectsAndNullRestoresDefaults(t *testing.T) {
	s := st.New(t)
	made := s.Project("web", api.ProjectFields{MaxWakes: api.Set(0), Policy: api.Set(api.PolicyPatch{HumanApprovals: api.Set(0), CI: api.Set(true)})})
	require.Equal(t, "WEB", made.Key)
	require.Zero(t, made.MaxWakes)
	st.Refused(t, api.CodeConflict, s.Owner, api.ProjectCreate, api.ProjectCreateInput{Key: "Web", Name: "Again"})

	got := st.Do(t, s.Owner, api.ProjectUpdate, api.ProjectUpdateInput{Project: "web", ProjectFields: api.ProjectFields{
		MaxWakes: api.Clear[int](), Policy: api.Set(api.PolicyPatch{HumanApprovals: api.Clear[int](), Merge: api.Set(api.MergeSquash)}),
	}})
	require.Equal(t, 6, got.MaxWakes)
	require.Equal(t, api.Policy{HumanApprovals: 1, Checks: []string{}, CI: true, CIOptional: []string{}, Merge: api.MergeSquash}, got.Policy)
}

func TestAManagerPausesButSetsNothingElse(t *testing.T) {
	s := st.New(t)
	s.Project("WEB", api.ProjectFields{})
	architect := s.Member("architect", api.KindAgent, api.MemberFields{Level: api.LevelManager})
	require.True(t, st.Do(t, architect, api.ProjectUpdate, api.ProjectUpdateInput{Project: "WEB", ProjectFields: api.ProjectFields{Paused: api.Set(true)}}).Paused)
	st.Refused(t, api.CodeForbidden, architect, api.ProjectUpdate, api.ProjectUpdateInput{Project: "WEB", ProjectFields: st.Approvals(0, 0)})
	st.Refused(t, api.CodeForbidden, architect, api.BoardUpdate, api.BoardUpdateInput{Responder: api.Set("architect")})
}

func TestAnotherServerSeesAChangeAtOnce(t *testing.T) {
	s := st.New(t)
	peer := s.Peer()
	st.Refused(t, api.CodeNotFound, peer.Owner, api.ProjectGet, api.ProjectInput{Project: "WEB"})
	made := s.Project("WEB", api.ProjectFields{})
	require.Equal(t, made, st.Do(t, peer.Owner, api.ProjectGet, api.ProjectInput{Project: "WEB"}))
}

func TestABridgePausesOnlyForALinkedAccount(t *testing.T) {
	t.Parallel()
	s := st.New(t)
	s.Project("WEB", api.ProjectFields{})
	bridge := s.Member("telegram", api.KindBridge, api.MemberFields{Level: api.LevelManager})
	st.Do(t, s.Owner, api.MemberLink, api.MemberLinkInput{Member: "owner", Identity: "telegram:1"})
	board := api.BoardUpdateInput{Paused: api.Set(true)}
	project := api.ProjectUpdateInput{Project: "WEB", ProjectFields: api.ProjectFields{Paused: api.Set(true)}}
	st.Refused(t, api.CodeForbidden, bridge, api.BoardUpdate, board)
	st.Refused(t, api.CodeForbidden, bridge, api.ProjectUpdate, project)
	board.OnBehalfOf, project.OnBehalfOf = "telegram:1", "telegram:1"
	require.True(t, st.Do(t, bridge, api.BoardUpdate, board).Paused)
	require.True(t, st.Do(t, bridge, api.ProjectUpdate, project).Paused)
}

func TestSiblingsAreOtherProjectsThatAnOwnerNames(t *testing.T) {
	t.Parallel()
	s := st.New(t)
	s.Project("LIB", api.ProjectFields{})
	s.Project("API", api.ProjectFields{})
	name := func(keys ...string) api.ProjectUpdateInput {
		return api.ProjectUpdateInput{Project: "WEB", ProjectFields: api.ProjectFields{Siblings: api.Set(append([]string{}, keys...))}}
	}
	s.Project("WEB", name("lib", "API", "LIB").ProjectFields)
	st.Refused(t, api.CodeInvalid, s.Owner, api.ProjectUpdate, name("web"))
	st.Refused(t, api.CodeInvalid, s.Owner, api.ProjectUpdate, name("NONE"))
	st.Refused(t, api.CodeForbidden, s.Member("architect", api.KindAgent, api.MemberFields{Level: api.LevelManager}), api.ProjectUpdate, name("API"))
	st.Do(t, s.Owner, api.ProjectUpdate, api.ProjectUpdateInput{Project: "WEB", Name: "Site"})
	require.Equal(t, []string{"API", "LIB"}, st.Do(t, s.Owner, api.ProjectGet, api.ProjectInput{Project: "WEB"}).Siblings)
	st.Do(t, s.Owner, api.ProjectUpdate, name())
	require.Empty(t, st.Do(t, s.Owner, api.ProjectGet, api.ProjectInput{Project: "WEB"}).Siblings)
}
