// Package backup writes a board's database and files to one zip archive, and
// reads it back. It needs no pg_dump, so an archive also moves a board between
// versions of PostgreSQL, and between a disk and a bucket.
package backup

import (
	"archive/zip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"time"

	"github.com/jackc/pgx/v5"

	"uix.su/teamboard/server/internal/file/blob"
)

const (
	format       = 1
	manifestName = "manifest.json"
	tablePrefix  = "tables/"
	filePrefix   = "files/"
)

// jobs are the unfinished background jobs, in the columns that do not depend on River's version.
var jobs = table{Name: "river_job", Columns: []string{
	"kind", "args", "queue", "priority", "state", "attempt", "max_attempts", "scheduled_at", "metadata", "tags", "unique_key", "unique_states",
}}

// Summary describes an archive.
type Summary struct {
	Created time.Time `json:"created"`
	Tasks   int64     `json:"tasks"`
	Events  int64     `json:"events"`
	Files   int       `json:"files"`
	// Missing are the checksums of content that the file store had lost.
	Missing []string `json:"missing,omitempty"`
}

type manifest struct {
	Format    int        `json:"format"`
	Schema    int64      `json:"schema"`
	Tables    []table    `json:"tables"`
	Sequences []sequence `json:"sequences"`
	// Jobs is false for a database whose job tables were never made.
	Jobs bool `json:"jobs"`
	Summary
}

// Write archives one snapshot of the database, then the content that it names.
// Content is stored before its row and never changes, so servers may keep running.
func Write(ctx context.Context, conn *pgx.Conn, blobs *blob.Store, w io.Writer) (Summary, error) {
	archive := zip.NewWriter(w)
	m := manifest{Format: format}
	var sums []string
	err := pgx.BeginTxFunc(ctx, conn, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}, func(tx pgx.Tx) (err error) {
		if err := m.describe(ctx, tx); err != nil {
			return err
		}
		for _, t := range m.Tables {
			if err := m.writeTable(ctx, tx, archive, t, "true"); err != nil {
				return err
			}
		}
		if m.Jobs {
			if err := m.writeTable(ctx, tx, archive, jobs, "finalized_at is null"); err != nil {
				return err
			}
		}
		sums, err = collect(ctx, tx, pgx.RowTo[string], "select distinct sha256 from files order by 1")
		return err
	})
	if err != nil {
		return Summary{}, err
	}
	for _, sum := range sums {
		if err := m.writeContent(ctx, blobs, archive, sum); err != nil {
			return Summary{}, fmt.Errorf("file content %s: %w", sum, err)
		}
	}
	entry, err := m.create(archive, manifestName, zip.Deflate)
	if err != nil {
		return Summary{}, err
	}
	return m.Summary, errors.Join(json.NewEncoder(entry).Encode(m), archive.Close())
}

func (m *manifest) describe(ctx context.Context, tx pgx.Tx) (err error) {
	if _, err := tx.Exec(ctx, portableText); err != nil {
		return err
	}
	var migrated bool
	if err := tx.QueryRow(ctx, "select to_regclass('log_head') is not null, to_regclass('river_job') is not null").Scan(&migrated, &m.Jobs); err != nil {
		return err
	}
	if !migrated {
		return errors.New("this database holds no board; give the --data or TEAMBOARD_DATABASE_URL that the server has")
	}
	err = tx.QueryRow(ctx, `select now(), (select max(version_id) from goose_db_version), (select count(*) from tasks), (select seq from log_head)`).
		Scan(&m.Created, &m.Schema, &m.Tasks, &m.Events)
	if err != nil {
		return err
	}
	if m.Tables, err = listTables(ctx, tx); err != nil {
		return err
	}
	// Sequences ignore the snapshot, so they are at or past every number in it.
	m.Sequences, err = listSequences(ctx, tx)
	return err
}

func (m *manifest) writeTable(ctx context.Context, tx pgx.Tx, archive *zip.Writer, t table, condition string) error {
	entry, err := m.create(archive, tablePrefix+t.Name, zip.Deflate)
	if err != nil {
		return err
	}
	_, err = tx.Conn().PgConn().CopyTo(ctx, entry, fmt.Sprintf("copy (select %s from %s where %s) to stdout", t.columnList(), quote(t.Name), condition))
	return err
}

func (m *manifest) writeContent(ctx context.Context, blobs *blob.Store, archive *zip.Writer, sum string) error {
	content, err := blobs.Open(ctx, sum)
	if errors.Is(err, fs.ErrNotExist) {
		m.Missing = append(m.Missing, sum)
		return nil
	}
	if err != nil {
		return err
	}
	defer content.Close()
	// The large files are recordings and images, which are compressed already.
	entry, err := m.create(archive, filePrefix+sum, zip.Store)
	if err != nil {
		return err
	}
	m.Files++
	_, err = io.Copy(entry, content)
	return err
}

func (m *manifest) create(archive *zip.Writer, name string, method uint16) (io.Writer, error) {
	return archive.CreateHeader(&zip.FileHeader{Name: name, Method: method, Modified: m.Created})
}
