package main

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"

	"uix.su/teamboard/internal/dev/rig"
	"uix.su/teamboard/internal/postgres"
)

// lab is one PostgreSQL cluster, and the boards in its databases.
type lab struct {
	tasks, events, rounds int
	period                time.Duration
	// rows names the rows of throughput to run, or is nil for all.
	rows []string

	dir, program string
	log          *os.File
	cluster      *postgres.Cluster
	running      []*rig.Process
	boards       []*board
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
	if l.program == "" {
		if l.program, err = rig.Build(ctx, l.dir, "teamboard"); err != nil {
			return err
		}
	}
	l.cluster, err = postgres.Start(ctx, postgres.Config{Dir: filepath.Join(l.dir, "postgres")})
	return err
}

func (l *lab) stopServers() {
	for _, process := range l.running {
		process.End(syscall.SIGTERM)
	}
	for _, b := range l.boards {
		b.stop()
	}
	l.running, l.boards = nil, nil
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
