package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/internal/dev/rig"
	"uix.su/teamboard/internal/postgres"
)

// lab is one PostgreSQL cluster, and the boards in its databases.
type lab struct {
	tasks, rounds int
	period        time.Duration

	dir, program string
	log          *os.File
	cluster      *postgres.Cluster
	running      []*rig.Process
	// filled holds the databases that are seeded, by their number of tasks.
	filled    map[int]string
	databases int
}

func (l *lab) open(ctx context.Context) (err error) {
	l.filled = map[int]string{}
	if l.dir, err = os.MkdirTemp("", "teamboard-bench-"); err != nil {
		return err
	}
	if err := os.Chmod(l.dir, 0o755); err != nil { // for PostgreSQL's own account
		return err
	}
	if l.log, err = os.Create(filepath.Join(l.dir, "servers.log")); err != nil {
		return err
	}
	if l.program, err = rig.Build(ctx, l.dir, "teamboard"); err != nil {
		return err
	}
	l.cluster, err = postgres.Start(ctx, postgres.Config{Dir: filepath.Join(l.dir, "postgres")})
	return err
}

func (l *lab) stopServers() {
	for _, process := range l.running {
		process.End(syscall.SIGTERM)
	}
	l.running = nil
}

func (l *lab) close() (err error) {
	l.stopServers()
	if l.cluster != nil {
		err = l.cluster.Stop()
	}
	return errors.Join(err, os.RemoveAll(l.dir))
}

// newDatabase copies a database, or makes an empty one from template0.
func (l *lab) newDatabase(ctx context.Context, template string) (string, error) {
	l.databases++
	name := fmt.Sprint("bench_", l.databases)
	return name, execute(ctx, l.cluster.URL(), "create database "+name+" template "+template+" strategy file_copy")
}

func (l *lab) url(database string) string {
	address, _ := url.Parse(l.cluster.URL()) // the cluster made it
	address.Path = "/" + database
	return address.String()
}

func execute(ctx context.Context, databaseURL string, statements ...string) error {
	conn, err := pgx.Connect(ctx, databaseURL)
	if err != nil {
		return err
	}
	for _, statement := range statements {
		if err == nil {
			_, err = conn.Exec(ctx, statement)
		}
	}
	return errors.Join(err, conn.Close(ctx))
}

// board is a running server.
type board struct {
	*rig.Server
	database string
	owner    *client.Client
}

// serve starts a server on a copy of a database.
func (l *lab) serve(ctx context.Context, template string) (*board, error) {
	database, err := l.newDatabase(ctx, template)
	if err != nil {
		return nil, err
	}
	server, err := rig.Serve(ctx, l.log, []string{l.program}, "--database-url", l.url(database), "--data", filepath.Join(l.dir, database), "--lease", "1h")
	if err != nil {
		return nil, err
	}
	l.running = append(l.running, server.Process)
	b := &board{Server: server, database: database}
	b.owner = b.client(rig.OwnerToken)
	return b, nil
}

// client has a connection of its own.
func (b *board) client(token string) *client.Client {
	return client.New(b.URL(), token, client.WithHTTPClient(&http.Client{Transport: &http.Transport{}}))
}

// agents adds agents with a budget that is checked on every take, but never runs out.
func (b *board) agents(ctx context.Context, prefix string, count int, capabilities ...string) (clients []*client.Client, err error) {
	for i := range count {
		made, err := api.MemberCreate.Call(ctx, b.owner, api.MemberCreateInput{Name: fmt.Sprint(prefix, "-", i), Kind: api.KindAgent, MemberFields: api.MemberFields{
			DailyBudget: api.Set(api.BudgetPatch{Runs: api.Set(1_000_000_000)}), Capabilities: api.Set(append([]string{}, capabilities...)),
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
