package erase_test

import (
	"archive/zip"
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/server"
	tb "uix.su/teamboard/server/internal/testboard"
	st "uix.su/teamboard/server/servertest"
)

// placesOf names every column, stored file and entry of a new backup that holds the mark.
// It reads the tables from the catalogue, so one that is added later is searched too.
func placesOf(t *testing.T, s *st.Server, mark string) (places []string) {
	t.Helper()
	db := tb.Observe(t, s.Config.DatabaseURL)
	rows, _ := db.Query(t.Context(), `select table_name::text, column_name::text, data_type = 'bytea' from information_schema.columns
		where table_schema = current_schema() order by 1, 2`)
	columns, err := pgx.CollectRows(rows, pgx.RowToStructByPos[struct {
		Table, Name string
		Binary      bool
	}])
	require.NoError(t, err)
	var searches []string
	for _, c := range columns {
		text := pgx.Identifier{c.Name}.Sanitize() + "::text"
		if c.Binary {
			text = "encode(" + pgx.Identifier{c.Name}.Sanitize() + ", 'escape')"
		}
		searches = append(searches, "(select '"+c.Table+"."+c.Name+"' from "+pgx.Identifier{c.Table}.Sanitize()+" where strpos(lower("+text+"), lower($1)) > 0 limit 1)")
	}
	rows, _ = db.Query(t.Context(), strings.Join(searches, " union all "), mark)
	places, err = pgx.CollectRows(rows, pgx.RowTo[string])
	require.NoError(t, err)

	var backup bytes.Buffer
	_, err = server.Backup(t.Context(), s.Config, &backup)
	require.NoError(t, err)
	archive, err := zip.NewReader(bytes.NewReader(backup.Bytes()), int64(backup.Len()))
	require.NoError(t, err)
	for name, files := range map[string]fs.FS{"backup": archive, "storage": os.DirFS(filepath.Join(s.Config.DataDir, "files"))} {
		require.NoError(t, fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			content, err := fs.ReadFile(files, path)
			if bytes.Contains(content, []byte(mark)) {
				places = append(places, name)
			}
			return err
		}))
	}
	return places
}

// awaitIndex returns once the search index has caught up with the log.
func awaitIndex(t *testing.T, s *st.Server) {
	tb.Observe(t, s.Config.DatabaseURL).Until("p.seq = h.seq from search_position p, log_head h")
}

// replay subscribes from the start, requires every seq up to the head in turn, and returns all that it was sent.
func replay(t *testing.T, s *st.Server) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), st.Patience)
	defer cancel()
	head := st.Do(t, s.Owner, api.EventList, api.EventListInput{}).Head
	socket, err := s.Owner.Dial(ctx, client.SocketOptions{})
	require.NoError(t, err)
	defer socket.Close()
	events, err := socket.Subscribe(ctx, api.EventSubscribeInput{After: new(int64(0))})
	require.NoError(t, err)
	var sent strings.Builder
	for seq := int64(1); seq <= head; seq++ {
		event, err := events.Next(ctx)
		require.NoError(t, err)
		require.Equal(t, seq, event.Seq)
		require.NoError(t, json.NewEncoder(&sent).Encode(event))
	}
	return sent.String()
}

// requireErased performs an erasure of something that had reached at least these places.
func requireErased(t *testing.T, s *st.Server, mark string, reached []string, erase func()) {
	t.Helper()
	awaitIndex(t, s)
	require.Subset(t, placesOf(t, s, mark), reached)
	require.Contains(t, replay(t, s), mark)
	erase()
	require.Empty(t, placesOf(t, s, mark), "at once")
	awaitIndex(t, s)
	require.Empty(t, placesOf(t, s, mark), "once the index has caught up")
	require.NotContains(t, replay(t, s), mark)
}

// keyed gives a write an idempotency key, so that its result is stored.
func keyed(key string) api.Write { return api.Write{IdempotencyKey: key} }

func upload(t *testing.T, c *client.Client, project, path, content string, options client.UploadOptions) api.File {
	t.Helper()
	options.IdempotencyKey = rand.Text()
	stored, err := c.Upload(t.Context(), project, path, strings.NewReader(content), options)
	require.NoError(t, err)
	return stored
}

func appendTo(t *testing.T, agent api.Caller, run api.Run, entries ...api.Entry) {
	t.Helper()
	st.Do(t, agent, api.RunAppend, api.RunAppendInput{RunWrite: tb.In(run), Entries: entries})
}

func archive(t *testing.T, s *st.Server, project string, archived bool) {
	t.Helper()
	st.Do(t, s.Owner, api.ProjectUpdate, api.ProjectUpdateInput{Project: project, Archived: api.Set(archived)})
}
