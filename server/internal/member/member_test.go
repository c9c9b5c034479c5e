package member_test

import (
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/internal/postgres/pgtest"
	"uix.su/teamboard/server"
	st "uix.su/teamboard/server/servertest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func change(name string, fields api.MemberFields) api.MemberUpdateInput {
	return api.MemberUpdateInput{Member: name, MemberFields: fields}
}

func TestCreateAndList(t *testing.T) {
	t.Parallel()
	s := st.New(t)
	made := st.Do(t, s.Owner, api.MemberCreate, api.MemberCreateInput{Name: "Coder", Kind: api.KindAgent})
	assert.Equal(t, api.Member{
		Name: "coder", Kind: api.KindAgent, Level: api.LevelWorker, DailyBudget: api.Budget{Runs: new(200), Tasks: new(200)},
		Capabilities: []string{}, Commands: []string{}, Takes: []api.RunKind{}, Identities: []string{},
	}, made.Member)
	events := s.Events(api.EventMemberUpdated)
	assert.Equal(t, &made.Member, events[len(events)-1].Data.Member)

	st.Refused(t, api.CodeConflict, s.Owner, api.MemberCreate, api.MemberCreateInput{Name: "CODER", Kind: api.KindHuman})
	st.Refused(t, api.CodeInvalid, s.Owner, api.MemberCreate, api.MemberCreateInput{
		Name: "boss", Kind: api.KindAgent, MemberFields: api.MemberFields{Level: api.LevelOwner}})
	st.Refused(t, api.CodeNotFound, s.Owner, api.MemberCreate, api.MemberCreateInput{
		Name: "lost", Kind: api.KindAgent, MemberFields: api.MemberFields{Projects: api.Set([]string{"NONE"})}})

	first := st.Do(t, s.Owner, api.MemberList, api.MemberListInput{Page: api.Page{Limit: 1}})
	assert.Equal(t, []api.Member{made.Member}, first.Items)
	rest := st.Do(t, s.Owner, api.MemberList, api.MemberListInput{Page: api.Page{Limit: 1, Cursor: first.NextCursor}})
	assert.Equal(t, []string{"owner", ""}, []string{rest.Items[0].Name, rest.NextCursor})
}

func TestUpdateMergesAndClears(t *testing.T) {
	t.Parallel()
	s := st.New(t)
	s.Project("WEB", api.ProjectFields{})
	s.Agent("coder")
	update := func(fields api.MemberFields) api.Member {
		return st.Do(t, s.Owner, api.MemberUpdate, change("CODER", fields))
	}

	assert.Equal(t, []string{"WEB"}, update(api.MemberFields{Projects: api.Set([]string{"web", "WEB"})}).Projects)
	assert.Equal(t, []string{}, update(api.MemberFields{Projects: api.Set([]string{})}).Projects, "none is not all")
	assert.Nil(t, update(api.MemberFields{Projects: api.Clear[[]string]()}).Projects)
	assert.Equal(t, api.Budget{Runs: new(200), CostUSD: new(2.5), Tasks: new(200)},
		update(api.MemberFields{DailyBudget: api.Set(api.BudgetPatch{CostUSD: api.Set(2.5)})}).DailyBudget)
	assert.Equal(t, api.Budget{CostUSD: new(2.5), Tasks: new(200)},
		update(api.MemberFields{DailyBudget: api.Set(api.BudgetPatch{Runs: api.Clear[int]()})}).DailyBudget)
	assert.Equal(t, api.Budget{}, update(api.MemberFields{DailyBudget: api.Clear[api.BudgetPatch]()}).DailyBudget)

	before := s.Events(api.EventMemberUpdated)
	update(api.MemberFields{Capabilities: api.Set([]string{}), Level: api.LevelWorker})
	assert.Equal(t, before, s.Events(api.EventMemberUpdated), "no change makes no event")
}

func TestWhoMayChangeWhat(t *testing.T) {
	t.Parallel()
	s := st.New(t)
	coder := s.Agent("coder")
	architect := s.Member("architect", api.KindAgent, api.MemberFields{Level: api.LevelManager})
	bridge := s.Member("bridge", api.KindBridge, api.MemberFields{Level: api.LevelManager})
	st.Do(t, s.Owner, api.MemberLink, api.MemberLinkInput{Member: "owner", Identity: "telegram:1"})
	offer := api.MemberFields{Capabilities: api.Set([]string{"go"}), Commands: api.Set([]string{"test"})}
	pause, resume := api.MemberFields{Paused: api.Set(true)}, api.MemberFields{Paused: api.Set(false)}

	assert.Equal(t, []string{"go"}, st.Do(t, coder, api.MemberUpdate, change("coder", offer)).Capabilities)
	for _, grab := range []api.MemberFields{
		{Level: api.LevelManager}, {Runner: api.Set(true)}, {Projects: api.Clear[[]string]()}, {DailyBudget: api.Clear[api.BudgetPatch]()},
	} {
		st.Refused(t, api.CodeForbidden, coder, api.MemberUpdate, change("coder", grab))
		st.Refused(t, api.CodeForbidden, architect, api.MemberUpdate, change("coder", grab))
	}
	st.Refused(t, api.CodeForbidden, architect, api.MemberUpdate, change("coder", offer))
	st.Refused(t, api.CodeForbidden, coder, api.MemberUpdate, change("architect", pause))
	assert.True(t, st.Do(t, architect, api.MemberUpdate, change("coder", pause)).Paused)

	bridged := change("architect", pause)
	st.Refused(t, api.CodeForbidden, bridge, api.MemberUpdate, bridged)
	bridged.OnBehalfOf = "telegram:1"
	assert.True(t, st.Do(t, bridge, api.MemberUpdate, bridged).Paused)
	bridged.Level = api.LevelWorker
	st.Refused(t, api.CodeForbidden, bridge, api.MemberUpdate, bridged)
	st.Refused(t, api.CodeForbidden, architect, api.MemberUpdate, change("architect", resume))
}

func TestLastOwnerStays(t *testing.T) {
	t.Parallel()
	s := st.New(t)
	demote := api.MemberFields{Level: api.LevelManager}
	st.Refused(t, api.CodeConflict, s.Owner, api.MemberUpdate, change("owner", demote))
	st.Refused(t, api.CodeConflict, s.Owner, api.MemberUpdate, api.MemberUpdateInput{Member: "owner", Disabled: api.Set(true)})

	second := s.Member("second", api.KindHuman, api.MemberFields{Level: api.LevelOwner})
	codes := make(chan api.Code)
	for name, c := range map[string]api.Caller{"owner": s.Owner, "second": second} {
		go func() { codes <- api.CodeOf(c.Call(t.Context(), api.MemberUpdate.Name, change(name, demote), nil)) }()
	}
	assert.ElementsMatch(t, []api.Code{"", api.CodeConflict}, []api.Code{<-codes, <-codes})
}

func TestAnIdentityHasOneMember(t *testing.T) {
	t.Parallel()
	s := st.New(t)
	s.Agent("coder")
	link := api.MemberLinkInput{Member: "owner", Identity: "Gitea:Login"}
	for range 2 {
		assert.Equal(t, []string{"gitea:Login"}, st.Do(t, s.Owner, api.MemberLink, link).Identities)
	}
	other := api.MemberLinkInput{Member: "coder", Identity: "gitea:login"}
	st.Refused(t, api.CodeConflict, s.Owner, api.MemberLink, other)
	st.Refused(t, api.CodeNotFound, s.Owner, api.MemberUnlink, other)
	assert.Empty(t, st.Do(t, s.Owner, api.MemberUnlink, link).Identities)
	st.Do(t, s.Owner, api.MemberLink, other)
}

func TestATypedIdentityIsOneThatCanMatch(t *testing.T) {
	t.Parallel()
	s := st.New(t)
	for typed, stored := range map[string]string{
		"github:@bob": "github:bob", "Gitea:@bob.b": "gitea:bob.b", "github:renovate[bot]": "github:renovate[bot]", "telegram:123": "telegram:123",
		"mattermost:9xk4mw7ebtgd3fq8zh1cny5rso": "mattermost:9xk4mw7ebtgd3fq8zh1cny5rso", "matrix:@bob:example.com": "matrix:@bob:example.com",
		"github:@": "", "github:https://github.com/bob": "", "gitea:bob@example.com": "", "gitea:bob,": "",
		"telegram:@bob": "", "telegram:bob": "", "telegram:+15550100": "", "mattermost:@bob": "",
	} {
		link := api.MemberLinkInput{Member: "owner", Identity: typed}
		if stored == "" {
			st.Refused(t, api.CodeInvalid, s.Owner, api.MemberLink, link)
			continue
		}
		assert.Equal(t, []string{stored}, st.Do(t, s.Owner, api.MemberLink, link).Identities)
		assert.Empty(t, st.Do(t, s.Owner, api.MemberUnlink, link).Identities)
	}
}

func TestTokensAreShownOnceAndStoredHashed(t *testing.T) {
	t.Parallel()
	s := st.New(t)
	s.Agent("coder")
	in := api.TokenCreateInput{Write: api.Write{IdempotencyKey: "k"}, Member: "coder", Label: "laptop"}
	made := st.Do(t, s.Owner, api.TokenCreate, in)
	st.Refused(t, api.CodeConflict, s.Owner, api.TokenCreate, in)
	st.Refused(t, api.CodeInvalid, s.Owner, api.TokenCreate, api.TokenCreateInput{Member: "coder", Label: "voice", Delegate: true})
	assert.Equal(t, "coder", st.Do(t, client.New(s.URL(), made.Token), api.MemberMe, api.Empty{}).Name)

	db, err := pgx.Connect(t.Context(), s.Config.DatabaseURL)
	require.NoError(t, err)
	defer db.Close(t.Context())
	var stored string
	require.NoError(t, db.QueryRow(t.Context(), `select concat(
		(select string_agg(t::text || encode(hash, 'escape'), '') from tokens t),
		(select string_agg(e::text, '') from events e), (select string_agg(encode(result, 'escape'), '') from idempotency))`).Scan(&stored))
	assert.Contains(t, stored, made.ID)
	assert.NotContains(t, stored, made.Token)

	page := st.Do(t, s.Owner, api.TokenList, api.TokenListInput{Member: "coder", Page: api.Page{Limit: 1}})
	page = st.Do(t, s.Owner, api.TokenList, api.TokenListInput{Member: "coder", Page: api.Page{Cursor: page.NextCursor}})
	assert.Equal(t, []api.Token{st.Do(t, s.Owner, api.TokenRevoke, api.TokenRevokeInput{ID: made.ID})}, page.Items)
	st.Refused(t, api.CodeNotFound, s.Owner, api.TokenRevoke, api.TokenRevokeInput{ID: made.ID})
}

func TestLoginLinksAreForPeople(t *testing.T) {
	t.Parallel()
	s := st.New(t)
	agent, person := s.Agent("coder"), s.Member("lead", api.KindHuman, api.MemberFields{Level: api.LevelManager})
	assert.Contains(t, st.Do(t, person, api.MemberLoginLink, api.MemberLoginLinkInput{Member: "Lead"}).URL, s.URL()+"/welcome#")
	st.Refused(t, api.CodeForbidden, person, api.MemberLoginLink, api.MemberLoginLinkInput{Member: "owner"})
	st.Refused(t, api.CodeForbidden, agent, api.MemberLoginLink, api.MemberLoginLinkInput{Member: "coder"})
	st.Refused(t, api.CodeInvalid, s.Owner, api.MemberLoginLink, api.MemberLoginLinkInput{Member: "coder"})
}

func TestOwnerTokenWorksOnlyForTheFirstOwner(t *testing.T) {
	t.Parallel()
	s := st.New(t)
	first := st.Do(t, s.Owner, api.TokenList, api.TokenListInput{Member: "owner"}).Items[0]
	st.Do(t, s.Owner, api.TokenRevoke, api.TokenRevokeInput{ID: first.ID})
	s.Restart()
	st.Refused(t, api.CodeUnauthenticated, s.Owner, api.MemberMe, api.Empty{})

	config := s.Config
	config.Listen, config.OwnerToken = "127.0.0.1:0", "short"
	_, err := server.New(t.Context(), config)
	assert.ErrorContains(t, err, "32 or more")
}
