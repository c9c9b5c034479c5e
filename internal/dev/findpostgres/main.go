// Command findpostgres finds or fetches PostgreSQL as the server would, or says what to install.
// It compiles in seconds, so make runs it before building the server.
package main

import (
	"context"
	"flag"
	"fmt"
	"log/slog"
	"os"

	"uix.su/teamboard/internal/postgres"
)

func main() {
	config := postgres.Config{Log: slog.Default()}
	flag.StringVar(&config.Bin, "bin", "", "the only directory to look in")
	flag.StringVar(&config.Mirror, "mirror", "", "the URL to fetch from")
	flag.Parse()
	if _, err := postgres.Programs(context.Background(), config); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
