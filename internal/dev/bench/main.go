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
	"1-throughput": throughput, "2-scale": scale, "3-fanout": fanout, "4-import": largestImport,
	"5-sockets": sockets, "6-memory": memory, "7-browser": browser, "8-year": year,
}

func main() {
	if address := os.Getenv(bareVariable); address != "" {
		exit(serveBare(address))
	}
	var l lab
	flag.IntVar(&l.tasks, "tasks", 100_000, "tasks on the large board, which has ten times as many events; fanout and import scale with it")
	flag.IntVar(&l.events, "events", 5_000_000, "events in a year of the board that year measures")
	flag.IntVar(&l.rounds, "rounds", 5, "interleaved runs of each measurement")
	flag.DurationVar(&l.period, "period", 3*time.Second, "length of one run of a throughput measurement")
	flag.StringVar(&l.program, "program", "", "the teamboard program to measure, in place of a fresh build")
	var only, partNames, rowNames []string
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		partNames = append(partNames, name[2:])
	}
	for _, row := range throughputRows {
		rowNames = append(rowNames, row.name)
	}
	listFlag(&only, "only", "parts", partNames)
	listFlag(&l.rows, "rows", "rows of throughput, which then runs alone unless -only says otherwise", rowNames)
	flag.Parse()
	if only == nil && l.rows != nil {
		only = []string{"throughput"}
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, &l, only)
	stop()
	exit(err)
}

// listFlag takes some of the names, between commas.
func listFlag(chosen *[]string, name, what string, names []string) {
	flag.Func(name, "comma-separated "+what+": "+strings.Join(names, ", "), func(value string) error {
		*chosen = strings.Split(value, ",")
		for _, choice := range *chosen {
			if !slices.Contains(names, choice) {
				return fmt.Errorf("%q is not one of %s", choice, strings.Join(names, ", "))
			}
		}
		return nil
	})
}

func run(ctx context.Context, l *lab, only []string) (err error) {
	defer func() { err = errors.Join(err, l.close()) }()
	if err := l.open(ctx); err != nil {
		return err
	}
	fmt.Println("| Work | Measured | Baseline | Ratio | Target | Met |\n|---|---|---|---|---|---|")
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		if only == nil || slices.Contains(only, name[2:]) {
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
