package main

import (
	"context"
	"fmt"
	"net/http"
	"path/filepath"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/internal/dev/rig"
)

// ample is a budget that is checked on every take, but never runs out.
var ample = api.Set(api.BudgetPatch{Runs: api.Set(1_000_000_000), CostUSD: api.Set(1_000_000.0)})

// kinds are the runs that every agent asks for, as a runner with a command does.
var kinds = []api.RunKind{api.RunWork, api.RunCheck}

// command is what every agent's runner offers.
const command = "test"

// board is a running server.
type board struct {
	*rig.Server
	database string
	owner    *client.Client
	// sql reads the log's and the index's positions, which so costs the server no query.
	sql *pgx.Conn
}

// serve starts a server on a copy of a database.
func (l *lab) serve(ctx context.Context, template string) (*board, error) {
	database, err := l.newDatabase(ctx, template)
	if err != nil {
		return nil, err
	}
	return l.join(ctx, database)
}

// join starts a server on the database itself.
func (l *lab) join(ctx context.Context, database string) (*board, error) {
	sql, err := pgx.Connect(ctx, l.url(database))
	if err != nil {
		return nil, err
	}
	data := filepath.Join(l.dir, fmt.Sprint(database, "-", len(l.boards)))
	server, err := rig.Serve(ctx, l.log, []string{l.program}, "--database-url", l.url(database), "--data", data, "--lease", "1h")
	if err != nil {
		_ = sql.Close(ctx)
		return nil, err
	}
	b := &board{Server: server, database: database, sql: sql}
	b.owner, l.boards = b.client(rig.OwnerToken), append(l.boards, b)
	return b, nil
}

// stop leaves no connection, so that the database can be copied.
func (b *board) stop() {
	b.End(syscall.SIGTERM)
	_ = b.sql.Close(context.Background())
}

// client has a connection of its own.
func (b *board) client(token string) *client.Client {
	return client.New(b.URL(), token, client.WithHTTPClient(&http.Client{Transport: &http.Transport{}}))
}

// agents adds agents as the manual advises: with a budget, and as runners that can run a check.
func (b *board) agents(ctx context.Context, prefix string, count int, capabilities ...string) (clients []*client.Client, err error) {
	for i := range count {
		made, err := api.MemberCreate.Call(ctx, b.owner, api.MemberCreateInput{Name: fmt.Sprint(prefix, "-", i), Kind: api.KindAgent, MemberFields: api.MemberFields{
			DailyBudget: ample, Runner: api.Set(true), Commands: api.Set([]string{command}), Capabilities: api.Set(append([]string{}, capabilities...)),
		}})
		if err != nil {
			return nil, err
		}
		clients = append(clients, b.client(made.Token))
	}
	return clients, nil
}

// dial opens a socket for each client. They close when ctx ends.
func dial(ctx context.Context, clients []*client.Client) (sockets []*client.Socket, err error) {
	for _, c := range clients {
		socket, err := c.Dial(ctx, client.SocketOptions{})
		if err != nil {
			return nil, err
		}
		context.AfterFunc(ctx, func() { _ = socket.Close() })
		sockets = append(sockets, socket)
	}
	return sockets, nil
}

// positions returns how far the log and the search index have come.
func (b *board) positions(ctx context.Context) (head, indexed int64, err error) {
	err = b.sql.QueryRow(ctx, "select h.seq, s.seq from log_head h, search_position s").Scan(&head, &indexed)
	return head, indexed, err
}

// catchUp returns when the search index holds the log as it is now. A search sets
// the index going, so none of the time is a wait for the server's next look.
func (b *board) catchUp(ctx context.Context) error {
	goal, indexed, err := b.positions(ctx)
	if err != nil || indexed >= goal {
		return err
	}
	// The search itself waits for only a short backlog.
	err = b.owner.Call(ctx, api.BoardSearch.Name, api.BoardSearchInput{Q: "absent"}, nil)
	for err == nil {
		if _, indexed, err = b.positions(ctx); indexed >= goal {
			break
		}
		time.Sleep(5 * time.Millisecond)
	}
	return err
}
