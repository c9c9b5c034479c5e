package call_test

import (
	"context"
	"encoding/json"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/authority"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/run"
	"uix.su/teamboard/server/internal/store"
	tb "uix.su/teamboard/server/internal/testboard"
	st "uix.su/teamboard/server/servertest"
)

// spy is a second server on a board. It has one handler, which counts its runs, and hears of no change until a call asks the database.
type spy struct {
	*call.Pipeline
	runs int
}

// entry sets up one way into the pipeline, and returns the function that calls through it.
type entry func(*spy) func(context.Context, string, api.ChatSendInput) error

func (p *spy) answer(*call.Tx) (api.Event, error) { return api.Event{Seq: 1}, nil }

func (p *spy) through(transport call.Transport) func(context.Context, string, api.ChatSendInput) error {
	return func(ctx context.Context, token string, in api.ChatSendInput) error {
		_, err := api.ChatSend.Call(ctx, p.Caller(token, transport), in)
		return err
	}
}

func handledIn(mode store.Mode, transport call.Transport) entry {
	return func(p *spy) func(context.Context, string, api.ChatSendInput) error {
		call.HandleIn(p.Pipeline, api.ChatSend, func(api.ChatSendInput) store.Mode { return mode },
			func(_ context.Context, tx *call.Tx, _ api.ChatSendInput) (api.Event, error) {
				p.runs++
				return p.answer(tx)
			})
		return p.through(transport)
	}
}

var entries = map[string]entry{
	"exclusive": handledIn(call.Exclusive, call.HTTP),
	"shared":    handledIn(call.Shared, call.Socket),
	"unlocked":  handledIn(call.Unlocked, call.HTTP),
	"over MCP":  handledIn(call.Exclusive, call.MCP),
	"steps": func(p *spy) func(context.Context, string, api.ChatSendInput) error {
		call.HandleSteps(p.Pipeline, api.ChatSend, func(ctx context.Context, c *call.Call, _ api.ChatSendInput) (api.Event, error) {
			p.runs++
			return call.Commit(ctx, c, call.Exclusive, p.answer)
		})
		return p.through(call.HTTP)
	},
	"route": func(p *spy) func(context.Context, string, api.ChatSendInput) error {
		return func(ctx context.Context, token string, in api.ChatSendInput) error {
			input, err := json.Marshal(in)
			if err != nil {
				return err
			}
			_, err = p.Route(ctx, call.Request{Token: token, Input: input}, api.ChatSend.Spec, in.Write, func(c *call.Call) error {
				p.runs++
				_, err := call.Commit(ctx, c, call.Exclusive, p.answer)
				return err
			})
			return err
		}
	},
}

func newSpy(t *testing.T, db *store.DB) *spy {
	p, err := call.New(t.Context(), db, slog.New(slog.DiscardHandler), call.Settings{Timezone: time.UTC}, run.Renew, authority.Table{})
	require.NoError(t, err)
	return &spy{Pipeline: p}
}

func TestNoHandlerRunsBeforeAdmission(t *testing.T) {
	update := func(change api.MemberUpdateInput) func(*testing.T, *st.Server, string, *api.ChatSendInput) {
		return func(t *testing.T, s *st.Server, member string, in *api.ChatSendInput) {
			change.Member, in.Write = member, api.Write{}
			st.Do(t, s.Owner, api.MemberUpdate, change)
		}
	}
	for name, c := range map[string]struct {
		// between happens after a first call, and may change the input of the second.
		between func(t *testing.T, s *st.Server, member string, in *api.ChatSendInput)
		want    api.Code
	}{
		"a revoked token": {func(t *testing.T, s *st.Server, member string, in *api.ChatSendInput) {
			in.Write = api.Write{}
			st.Do(t, s.Owner, api.TokenRevoke, api.TokenRevokeInput{ID: st.Do(t, s.Owner, api.TokenList, api.TokenListInput{Member: member}).Items[0].ID})
		}, api.CodeUnauthenticated},
		"a disabled member": {update(api.MemberUpdateInput{Disabled: api.Set(true)}), api.CodeUnauthenticated},
		"a lowered level":   {update(api.MemberUpdateInput{MemberFields: api.MemberFields{Level: api.LevelViewer}}), api.CodeForbidden},
		"a replayed key":    {func(*testing.T, *st.Server, string, *api.ChatSendInput) {}, ""},
		"a key with other input": {func(_ *testing.T, _ *st.Server, _ string, in *api.ChatSendInput) {
			in.Text = "other"
		}, api.CodeConflict},
		"a lost lease": {func(t *testing.T, s *st.Server, _ string, in *api.ChatSendInput) {
			in.IdempotencyKey = "new"
			st.Do(t, s.Owner, api.RunStop, api.RunStopInput{RunWrite: api.RunWrite{Run: in.Run}})
		}, api.CodeLeaseLost},
	} {
		t.Run(name, func(t *testing.T) {
			s := tb.New(t)
			db := tb.Open(t, s.Config.DatabaseURL)
			for way, enter := range entries {
				t.Run(way, func(t *testing.T) {
					agent := s.Agent(strings.ToLower(strings.ReplaceAll(way, " ", "-")))
					held := s.Take(agent, s.Todo("WEB", "T", api.TaskFields{}).Key)
					p := newSpy(t, db)
					send, in := enter(p), api.ChatSendInput{Write: api.Write{Run: held.ID, IdempotencyKey: "first"}, Text: "hello"}
					require.NoError(t, send(t.Context(), agent.Token, in))
					require.Positive(t, p.runs)

					p.runs = 0
					c.between(t, s, agent.Name, &in)
					err := send(t.Context(), agent.Token, in)
					require.Equal(t, c.want, api.CodeOf(err), err)
					require.Zero(t, p.runs)
				})
			}
		})
	}
}

func TestNoReadRunsForADisabledMember(t *testing.T) {
	s := tb.New(t)
	agent, p := s.Agent("coder"), newSpy(t, tb.Open(t, s.Config.DatabaseURL))
	call.Handle(p.Pipeline, api.BoardGet, func(context.Context, *call.Tx, api.Empty) (api.Board, error) {
		p.runs++
		return api.Board{}, nil
	})
	st.Do(t, p.Caller(agent.Token, call.HTTP), api.BoardGet, api.Empty{})
	st.Do(t, s.Owner, api.MemberUpdate, api.MemberUpdateInput{Member: "coder", Disabled: api.Set(true)})
	st.Refused(t, api.CodeUnauthenticated, p.Caller(agent.Token, call.HTTP), api.BoardGet, api.Empty{})
	require.Equal(t, 1, p.runs)
}
