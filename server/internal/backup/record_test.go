package backup_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
)

// Record a fixture for each release: go test ./server/internal/backup -run NewFixture -record NAME
var record = flag.String("record", "", "write testdata/`NAME`.zip and .json from this build; a released one is never written again")

func TestANewFixtureFillsEveryTableAndOpens(t *testing.T) {
	t.Parallel()
	s, agentToken, settled := fillBoard(t)
	was := memory{AgentToken: agentToken}
	// Only what no passing of time changes is read. When a fixture is opened, its leases have run out and its recording is given up.
	read := func(spec *api.Spec, input map[string]any) {
		var result map[string]any
		require.NoError(t, s.Owner.Call(t.Context(), spec.Name, input, &result), spec.Name)
		for _, passing := range []string{"head", "epoch", "online", "database_bytes", "spent_today"} {
			delete(result, passing)
		}
		was.Readings = append(was.Readings, reading{spec.Name, input, result})
	}
	for n := 1; n <= 6; n++ {
		read(api.TaskGet.Spec, map[string]any{"task": fmt.Sprint("WEB-", n)})
	}
	for _, key := range []string{"OLD-1", "HUB-1", "OPS-1"} {
		read(api.TaskGet.Spec, map[string]any{"task": key})
		read(api.TaskHistory.Spec, map[string]any{"task": key})
		read(api.RunList.Spec, map[string]any{"task": key})
	}
	read(api.ProjectList.Spec, nil)
	read(api.AskList.Spec, map[string]any{"task": "WEB-3"})
	read(api.MemberGet.Spec, map[string]any{"member": "coder"})
	read(api.EventList.Spec, map[string]any{"after": 0, "before": settled, "gaps": true, "limit": api.MaxLimit})
	read(api.FileRead.Spec, map[string]any{"project": "WEB", "path": "docs/план.md"})
	read(api.FileVersions.Spec, map[string]any{"project": "WEB", "path": "docs/план.md"})
	read(api.BoardSearch.Spec, map[string]any{"q": "выгрузка"})
	read(api.RetentionGet.Spec, nil)

	// A running server clears these two within moments.
	s.Stop()
	s.Exec("insert into file_erasures values (repeat('0', 64))")
	s.Exec("insert into river_job (kind, args, state, max_attempts) values ('clean_uploads', '{}', 'available', 3)")

	path, _ := save(t, s.Config)
	require.Empty(t, emptyTables(t, path), "fillBoard must leave a row in these tables")
	name := filepath.Join(t.TempDir(), "new")
	if *record != "" {
		name = filepath.Join("testdata", *record)
	}
	archive, err := os.ReadFile(path)
	require.NoError(t, err)
	text, err := json.MarshalIndent(was, "", "\t")
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(name+".zip", archive, 0o644))
	require.NoError(t, os.WriteFile(name+".json", append(text, '\n'), 0o644))
	requireOpens(t, name)
}
