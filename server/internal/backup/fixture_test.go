package backup_test

import (
	"archive/zip"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/internal/postgres/pgtest"
	"uix.su/teamboard/server"
	"uix.su/teamboard/server/servertest"
)

// memory is what a board answered before it was archived.
type memory struct {
	AgentToken string
	Readings   []reading
}

type reading struct {
	Operation string
	Input     map[string]any
	Result    any
}

func TestEveryEarlierBoardOpensWhole(t *testing.T) {
	t.Parallel()
	archives, err := filepath.Glob("testdata/*.zip")
	require.NoError(t, err)
	require.NotEmpty(t, archives)
	for _, path := range archives {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			// The first fixture was recorded before every table had to have a row.
			if filepath.Base(path) != "first.zip" {
				require.Empty(t, emptyTables(t, path), "these tables are empty in the fixture")
			}
			requireOpens(t, strings.TrimSuffix(path, ".zip"))
		})
	}
}

// requireOpens restores name.zip, and holds the board against name.json.
func requireOpens(t *testing.T, name string) {
	text, err := os.ReadFile(name + ".json")
	require.NoError(t, err)
	var was memory
	require.NoError(t, json.Unmarshal(text, &was))

	s := servertest.New(t, func(config *server.Config) {
		// An answer that changes with the date would otherwise pass today and fail some day.
		config.Clock = func() time.Time { return time.Now().AddDate(2, 0, 0) }
		config.DatabaseURL = pgtest.NewDatabase(t, nil)
		_, err := server.Restore(t.Context(), *config, name+".zip", func() error { return errors.New("the database should be empty") })
		require.NoError(t, err)
		// Before a server has touched it, no table that had rows is without them.
		again, _ := save(t, *config)
		before := tables(t, name+".zip")
		for _, table := range emptyTables(t, again) {
			require.Empty(t, before[table], "the restore emptied %s", table)
		}
	})
	for _, r := range was.Readings {
		var now any
		require.NoError(t, s.Owner.Call(t.Context(), r.Operation, r.Input, &now))
		requireKept(t, fmt.Sprint(r.Operation, r.Input), r.Result, now)
	}
	// The old board also goes on: its tokens work, and its waiting work moves.
	coder := client.New(s.URL(), was.AgentToken)
	review := api.TaskReviewInput{Task: "WEB-2", Revision: s.Task("WEB-2").Revision, Verdict: api.Approve}
	servertest.Do(t, s.Owner, api.TaskReview, review)
	require.NotNil(t, servertest.Do(t, coder, api.TaskTake, api.TaskTakeInput{Task: "WEB-5"}).Run)
	require.Equal(t, "WEB-7", s.Todo("WEB", "New", api.TaskFields{}).Key)
}

// tables returns the size of each table in an archive.
func tables(t *testing.T, path string) map[string]uint64 {
	t.Helper()
	archive, err := zip.OpenReader(path)
	require.NoError(t, err)
	defer archive.Close()
	sizes := map[string]uint64{}
	for _, entry := range archive.File {
		if name, ok := strings.CutPrefix(entry.Name, "tables/"); ok {
			sizes[name] = entry.UncompressedSize64
		}
	}
	require.NotEmpty(t, sizes)
	return sizes
}

func emptyTables(t *testing.T, path string) (names []string) {
	t.Helper()
	for name, size := range tables(t, path) {
		if size == 0 {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// requireKept allows a later build to add fields, and items at a list's end.
func requireKept(t *testing.T, at string, was, now any) {
	t.Helper()
	switch was := was.(type) {
	case map[string]any:
		require.IsType(t, was, now, at)
		for name, value := range was {
			requireKept(t, at+"."+name, value, now.(map[string]any)[name])
		}
	case []any:
		require.IsType(t, was, now, at)
		require.GreaterOrEqual(t, len(now.([]any)), len(was), at)
		for i, value := range was {
			requireKept(t, fmt.Sprintf("%s[%d]", at, i), value, now.([]any)[i])
		}
	default:
		require.Equal(t, was, now, at)
	}
}
