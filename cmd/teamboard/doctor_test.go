package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/bridges/git/gittest"
)

func TestTheDoctorChecksABoardBeforeAndAfterItsUpgrade(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	p := newProgram(t, "TEAMBOARD_DATA="+data)
	assert.Contains(t, p.run(1, "doctor"), "FAIL  there is no board in "+data)
	made, err := os.ReadDir(data)
	require.NoError(t, err)
	require.Empty(t, made)

	repo, _ := gittest.Seeded(t)
	alter(t, data, firstSchema, `insert into members (name, kind, level) values ('veteran', 'agent', 'worker');
		insert into projects values ('WEB', 'Web', '', '{"url": "`+repo.Path+`", "forge": "git", "base_branch": "main"}',
			'{"human_approvals": 1, "agent_approvals": 0, "checks": [], "ci": false, "merge": "merge"}', '', false, null, null, 3, 10)`)
	said := p.with("TEAMBOARD_TELEGRAM_TOKEN=123:bot-secret").run(0, "doctor", "--lease", "1m")
	for _, text := range []string{"warn  it has schema 7", "warn  the server is not running", "ok    the repository of WEB", "telegram will start", "note  veteran (offline)"} {
		assert.Contains(t, said, text)
	}
	assert.EqualValues(t, firstSchema, alter(t, data, 0, ""))
	assert.NoDirExists(t, filepath.Join(data, "mirrors"))

	other := httptest.NewServer(http.NotFoundHandler())
	defer other.Close()
	assert.Contains(t, p.run(1, "doctor", "--listen", other.Listener.Addr().String()), "FAIL  the server is not running, and another program holds its address")

	s := p.serve()
	p.run(0, "backup", "-")
	said = p.run(0, "doctor")
	for _, text := range []string{"is this build's", "ok    " + s.owner.URL() + " leads to this board", "ok    the repository of WEB", "ok    the last one was made"} {
		assert.Contains(t, said, text)
	}
}
