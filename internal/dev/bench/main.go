// Command bench loads real servers through their public API, with fsync on,
// and prints each figure beside its baseline.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"slices"
	"strings"
	"time"
)

// parts are the groups of figures, in the order of the report.
var parts = map[string]func(context.Context, *lab) error{
	"1-throughput": throughput, "2-scale": scale, "3-sockets": sockets, "4-memory": memory, "5-browser": browser,
}

func main() {
	if address := os.Getenv(bareVariable); address != "" {
		exit(serveBare(address))
	}
	var l lab
	flag.IntVar(&l.tasks, "tasks", 100_000, "tasks on the large board, which has ten times as many events")
	flag.IntVar(&l.rounds, "rounds", 5, "interleaved runs of each measurement")
	flag.DurationVar(&l.period, "period", 3*time.Second, "length of one run of a throughput measurement")
	only := flag.String("only", "", "comma-separated parts: throughput, scale, sockets, memory, browser")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, &l, *only)
	stop()
	exit(err)
}

func run(ctx context.Context, l *lab, only string) (err error) {
	defer func() { err = errors.Join(err, l.close()) }()
	if err := l.open(ctx); err != nil {
		return err
	}
	fmt.Println("| Work | Measured | Baseline | Ratio | Target | Met |\n|---|---|---|---|---|---|")
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		if only == "" || slices.Contains(strings.Split(only, ","), name[2:]) {
			if err := parts[name](ctx, l); err != nil {
				return fmt.Errorf("%s: %w", name[2:], err)
			}
			l.stopServers()
		}
	}
	return nil
}

func exit(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
	os.Exit(0)
}
