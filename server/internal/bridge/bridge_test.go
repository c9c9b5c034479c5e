package bridge_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/internal/postgres/pgtest"
	"uix.su/teamboard/server/internal/testclock"
	"uix.su/teamboard/server/servertest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func hold(instance string, seconds int, renew bool) api.BridgeHoldInput {
	return api.BridgeHoldInput{BridgeWrite: api.BridgeWrite{Instance: instance}, Service: "telegram", LeaseSeconds: seconds, Renew: renew}
}

func TestOnlyTheLastHolderOfTheLeaseWrites(t *testing.T) {
	t.Parallel()
	s := servertest.New(t)
	bridge := s.Member("tg", api.KindBridge, api.MemberFields{})
	servertest.Refused(t, api.CodeForbidden, s.Agent("coder"), api.BridgeHoldLease, hold("a", 60, false))

	servertest.Do(t, bridge, api.BridgeHoldLease, hold("a", 600, false))
	servertest.Refused(t, api.CodeLeaseLost, bridge, api.BridgeHoldLease, hold("b", 600, false))
	pack := []api.BridgeMessage{{ID: "m", Seq: 2, Task: "WEB-1"}, {ID: "m", Seq: 1}, {ID: "m", Seq: 1}}
	save := api.BridgeSaveInput{BridgeWrite: api.BridgeWrite{Instance: "a"}, State: map[string]string{"place": "7", "gone": ""}, Messages: pack}
	servertest.Do(t, bridge, api.BridgeSave, save)
	servertest.Do(t, bridge, api.BridgeHoldLease, hold("a", 600, true))
	require.Len(t, s.Events(api.EventBridgeUpdated), 1, "renewing and saving stay out of the log")
	servertest.Do(t, bridge, api.BridgeHoldLease, hold("a", 0, true))

	require.Equal(t, map[string]string{"place": "7"}, servertest.Do(t, bridge, api.BridgeHoldLease, hold("b", 0, false)).State)
	require.Equal(t, pack[:2], servertest.Do(t, bridge, api.BridgeFind, api.BridgeFindInput{ID: "m"}).Items)
	servertest.Refused(t, api.CodeLeaseLost, bridge, api.BridgeSave, save)
	servertest.Refused(t, api.CodeLeaseLost, bridge, api.BridgeHoldLease, hold("a", 600, true))
	other := s.Member("other", api.KindBridge, api.MemberFields{})
	require.Empty(t, servertest.Do(t, other, api.BridgeFind, api.BridgeFindInput{ID: "m"}).Items)
}

func TestSettingsAreSetAndCleared(t *testing.T) {
	t.Parallel()
	s := servertest.New(t)
	servertest.Refused(t, api.CodeNotFound, s.Owner, api.BridgeUpdate, api.BridgeUpdateInput{Member: "tg"})
	servertest.Do(t, s.Member("tg", api.KindBridge, api.MemberFields{}), api.BridgeHoldLease, hold("a", 60, false))
	stored := func(in api.BridgeUpdateInput) api.Bridge {
		in.Member = "TG"
		servertest.Do(t, s.Owner, api.BridgeUpdate, in)
		return servertest.Do(t, s.Owner, api.BridgeList, api.BridgeListInput{}).Items[0]
	}
	night := api.QuietHours{From: "23:00", To: "08:00"}
	bridge := stored(api.BridgeUpdateInput{Language: "ru", Types: api.Set([]api.EventType{}), Quiet: api.Set(night)})
	require.Equal(t, []any{"ru", []api.EventType{}, &night}, []any{bridge.Language, bridge.Types, bridge.Quiet})
	bridge = stored(api.BridgeUpdateInput{Types: api.Clear[[]api.EventType](), Quiet: api.Clear[api.QuietHours]()})
	require.Equal(t, []any{"ru", api.DefaultBridgeTypes(), (*api.QuietHours)(nil)}, []any{bridge.Language, bridge.Types, bridge.Quiet})
	servertest.Refused(t, api.CodeInvalid, s.Owner, api.BridgeUpdate,
		api.BridgeUpdateInput{Member: "tg", Quiet: api.Set(api.QuietHours{From: "25:00", To: "08:00"})})
}

func TestAServersBridgeTokenReplacesItsLast(t *testing.T) {
	t.Parallel()
	s := servertest.New(t)
	old, err := s.BridgeToken(t.Context(), "telegram")
	require.NoError(t, err)
	fresh, err := s.BridgeToken(t.Context(), "telegram")
	require.NoError(t, err)
	servertest.Refused(t, api.CodeUnauthenticated, client.New(s.URL(), old), api.MemberMe, api.Empty{})
	me := servertest.Do(t, client.New(s.URL(), fresh), api.MemberMe, api.Empty{})
	require.Equal(t, []any{api.KindBridge, api.LevelManager}, []any{me.Kind, me.Level})
	_, err = s.BridgeToken(t.Context(), "owner")
	require.ErrorContains(t, err, "no bridge")
}

func TestALeaseAndALinkCodeRunOut(t *testing.T) {
	t.Parallel()
	var clock testclock.Clock
	s := servertest.New(t, clock.Use)
	bridge := s.Member("tg", api.KindBridge, api.MemberFields{})
	servertest.Do(t, bridge, api.BridgeHoldLease, hold("a", 600, false))
	link := api.BridgeLinkInput{Code: servertest.Do(t, s.Owner, api.MemberLinkCode, api.LinkCodeInput{}).Code, Account: "7"}
	link.Instance = "b"
	clock.Advance(48 * time.Hour)
	servertest.Do(t, bridge, api.BridgeHoldLease, hold("b", 600, false))
	servertest.Refused(t, api.CodeInvalid, bridge, api.BridgeLink, link)
	link.Code = servertest.Do(t, s.Owner, api.MemberLinkCode, api.LinkCodeInput{}).Code
	require.Equal(t, "owner", servertest.Do(t, bridge, api.BridgeLink, link).Name)
}

func TestALinkCodeIsCancelledOnlyByCancel(t *testing.T) {
	t.Parallel()
	s := servertest.New(t)
	bridge := s.Member("tg", api.KindBridge, api.MemberFields{})
	servertest.Do(t, bridge, api.BridgeHoldLease, hold("a", 600, false))
	code := servertest.Do(t, s.Owner, api.MemberLinkCode, api.LinkCodeInput{}).Code
	link := func(account string, cancel bool) api.BridgeLinkInput {
		return api.BridgeLinkInput{BridgeWrite: api.BridgeWrite{Instance: "a"}, Code: code, Account: account, Cancel: cancel}
	}
	servertest.Refused(t, api.CodeInvalid, bridge, api.BridgeLink, link("", false))
	servertest.Refused(t, api.CodeInvalid, bridge, api.BridgeLink, link("7", true))
	require.Empty(t, servertest.Do(t, bridge, api.BridgeLink, link("", true)).Identities)
	servertest.Refused(t, api.CodeInvalid, bridge, api.BridgeLink, link("7", false))

	code = servertest.Do(t, s.Owner, api.MemberLinkCode, api.LinkCodeInput{}).Code
	require.Equal(t, []string{"telegram:-"}, servertest.Do(t, bridge, api.BridgeLink, link("-", false)).Identities)
}

func TestABridgeEditsATaskOnlyByAddingItsMakersFiles(t *testing.T) {
	t.Parallel()
	s := servertest.New(t)
	s.Project("WEB", api.ProjectFields{})
	bridge := s.Member("tg", api.KindBridge, api.MemberFields{Level: api.LevelManager})
	s.Member("anna", api.KindHuman, api.MemberFields{Level: api.LevelManager})
	for name, identity := range map[string]string{"owner": "telegram:1", "anna": "telegram:2"} {
		servertest.Do(t, s.Owner, api.MemberLink, api.MemberLinkInput{Member: name, Identity: identity})
	}
	var files []string
	for _, name := range []string{"a.png", "b.png"} {
		file, err := s.Owner.Upload(t.Context(), "WEB", name, strings.NewReader(name), client.UploadOptions{Attachment: true})
		require.NoError(t, err)
		files = append(files, file.ID)
	}
	both := api.TaskFields{Attachments: api.Set(files)}
	key := s.Todo("WEB", "Crooked", api.TaskFields{Attachments: api.Set(files[:1])}).Key
	edit := func(identity, title string, fields api.TaskFields) api.TaskUpdateInput {
		return api.TaskUpdateInput{Write: api.Write{OnBehalfOf: identity}, Task: key, Title: title, TaskFields: fields}
	}
	for _, in := range []api.TaskUpdateInput{
		edit("", "", both),
		edit("telegram:3", "", both),
		edit("telegram:2", "", both),
		edit("telegram:1", "Straight", both),
		edit("telegram:1", "", api.TaskFields{Attachments: api.Set(files), Priority: api.Set(0)}),
		edit("telegram:1", "", api.TaskFields{Attachments: api.Set(files[1:])}),
		edit("telegram:1", "", api.TaskFields{Description: api.Set("Other work")}),
	} {
		servertest.Refused(t, api.CodeForbidden, bridge, api.TaskUpdate, in)
	}
	servertest.Do(t, bridge, api.TaskUpdate, edit("telegram:1", "", both))
	require.Len(t, s.Task(key).Attachments, 2)

	// A worker's files are added only until somebody starts the task.
	ivan := s.Member("ivan", api.KindHuman, api.MemberFields{Level: api.LevelWorker})
	servertest.Do(t, s.Owner, api.MemberLink, api.MemberLinkInput{Member: "ivan", Identity: "telegram:4"})
	key = servertest.Do(t, ivan, api.TaskCreate, api.TaskCreateInput{Project: "WEB", Title: "Askew"}).Key
	servertest.Refused(t, api.CodeForbidden, bridge, api.TaskUpdate, edit("telegram:4", "Straight", both))
	servertest.Do(t, bridge, api.TaskUpdate, edit("telegram:4", "", api.TaskFields{Attachments: api.Set(files[:1])}))
	servertest.Refused(t, api.CodeForbidden, bridge, api.TaskUpdate, edit("telegram:4", "", api.TaskFields{Attachments: api.Set(files[1:])}))
	servertest.Do(t, s.Owner, api.TaskMove, api.TaskMoveInput{Task: key, Status: api.StatusTodo})
	servertest.Refused(t, api.CodeForbidden, bridge, api.TaskUpdate, edit("telegram:4", "", both))
	require.Len(t, s.Task(key).Attachments, 1)
}
