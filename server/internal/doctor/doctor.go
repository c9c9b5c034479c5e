// Package doctor checks a board from its server's host, and says how to mend what fails. It changes nothing in the board,
// and reads every schema since the first release's, so a new build can look at an old board before an upgrade.
package doctor

import (
	"context"
	"io"
	"net/netip"
	"time"

	"github.com/jackc/pgx/v5"

	"uix.su/teamboard/internal/checkup"
	"uix.su/teamboard/server/forge"
	"uix.su/teamboard/server/internal/file/blob"
	"uix.su/teamboard/server/internal/release"
)

// patience bounds the wait for anything that should answer at once.
const patience = 15 * time.Second

// Config is what the server was, or will be, started with.
type Config struct {
	Version, Listen, PublicURL, DataDir, DatabaseURL string
	// NoDatabase says why there is no DatabaseURL.
	NoDatabase     error
	S3             blob.S3
	TrustedProxies []netip.Prefix
	Releases       release.Folder
	// Forges must keep their mirrors apart from the server's.
	Forges map[string]forge.Forge
	// Bridges names the chat services whose bots' tokens the server has.
	Bridges []string
	Secrets []string
}

type exam struct {
	Config
	*checkup.Report
	// db is nil unless it holds a board that this build can read.
	db    *pgx.Conn
	epoch string
	// running says that a server of this board is known to run, here or on another host.
	running bool
}

// Run writes its findings to out, and fails if any check does.
func Run(ctx context.Context, config Config, out io.Writer) error {
	e := &exam{Config: config, Report: checkup.New(out, config.Secrets)}
	for _, part := range []struct {
		title string
		check func(context.Context)
	}{
		{"Database", e.database}, {"Storage", e.storage}, {"Public URL", e.publicURL}, {"Forges", e.forges},
		{"Bridges", e.bridges}, {"Backup", e.backup}, {"Runners", e.runners},
	} {
		if ctx.Err() == nil {
			e.Section(part.title)
			part.check(ctx)
		}
	}
	if e.db != nil {
		_ = e.db.Close(context.WithoutCancel(ctx)) // Nothing was written.
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return e.Err()
}

// rows reads the board, or says why it cannot. A column that the first release lacks is read through to_jsonb, which makes it null.
func rows[T any](ctx context.Context, e *exam, what, sql string) (found []T, ok bool) {
	if e.db == nil {
		e.Note("%s cannot be checked without the board's database", what)
		return nil, false
	}
	result, err := e.db.Query(ctx, sql)
	if err == nil {
		found, err = pgx.CollectRows(result, pgx.RowToStructByPos[T])
	}
	if err != nil {
		e.Fail(what+" cannot be read: "+err.Error(), "See PostgreSQL's log, and that the database's user owns the board's tables.")
	}
	return found, err == nil
}
