package main

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
)

//go:embed floor/*.sql
var floorFiles embed.FS

var tpsPattern = regexp.MustCompile(`tps = ([\d.]+)`)

// floor measures PostgreSQL alone: one statement that claims a task and logs that in commit order.
func (l *lab) floor(ctx context.Context) (measure, error) {
	database, err := l.newDatabase(ctx, "template0")
	if err != nil {
		return nil, err
	}
	if err := os.CopyFS(l.dir, floorFiles); err != nil {
		return nil, err
	}
	run := func(program string, args ...string) ([]byte, error) {
		out, err := exec.CommandContext(ctx, program, append(args, l.url(database))...).CombinedOutput()
		if err != nil {
			err = fmt.Errorf("%s, which comes with PostgreSQL: %w\n%s", program, err, out)
		}
		return out, err
	}
	return func() (float64, error) {
		if _, err := run("psql", "-q", "-v", "ON_ERROR_STOP=1", "-f", filepath.Join(l.dir, "floor", "schema.sql")); err != nil {
			return 0, err
		}
		out, err := run("pgbench", "-n", "-M", "prepared", "-c", strconv.Itoa(clients), "-j", "2",
			"-T", strconv.Itoa(max(1, int(l.period.Seconds()))), "-f", filepath.Join(l.dir, "floor", "ordered.sql"))
		match := tpsPattern.FindSubmatch(out)
		if match == nil {
			return 0, errors.Join(err, errors.New("pgbench printed no rate"))
		}
		return strconv.ParseFloat(string(match[1]), 64)
	}, nil
}
