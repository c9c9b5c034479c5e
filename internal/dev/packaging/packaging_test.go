package packaging

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const root = "../../../"

func TestEverySupervisorRestartsWhateverTheExit(t *testing.T) {
	for _, name := range []string{"teamboard", "teamboard-runner"} {
		unit := read(t, "deploy/systemd/"+name+".service")
		assert.Contains(t, unit, "\nRestart=always\n", name)
		assert.NotContains(t, unit, "RestartPreventExitStatus", name)
		assert.Regexp(t, `(?s)\nStartLimitIntervalSec=0\n.*\[Service\]`, unit, "%s: systemd reads it only under [Unit]", name)
	}
	assert.Regexp(t, `<key>KeepAlive</key>\s*<true/>`, read(t, "deploy/launchd/su.uix.teamboard-runner.plist"))

	var compose struct {
		Services map[string]struct{ Restart string }
	}
	require.NoError(t, yaml.Unmarshal([]byte(read(t, "docker-compose.yml")), &compose))
	require.NotEmpty(t, compose.Services)
	for name, service := range compose.Services {
		assert.Equal(t, "unless-stopped", service.Restart, name)
	}
}

func TestEveryReleaseHasADebianVersion(t *testing.T) {
	for release, want := range map[string]string{
		"v1.2.3":                  `^1\.2\.3$`,
		"1.2.3":                   `^1\.2\.3$`,
		"v1.2.3-rc1":              `^1\.2\.3~rc1$`,
		"v1.2.3-5-gabc1234":       `^1\.2\.3\+5\.gabc1234$`,
		"v1.2.3-rc1-5-gabc-dirty": `^1\.2\.3~rc1\+5\.gabc\+dirty$`,
		"9abc123-dirty":           `^0~\d+\.9abc123\+dirty$`,
		"dev":                     `^0~\d+\.dev$`,
	} {
		version, err := exec.Command("sh", root+"scripts/debian-version.sh", release).Output()
		require.NoError(t, err)
		assert.Regexp(t, want, strings.TrimSpace(string(version)))
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(root + path)
	require.NoError(t, err)
	return string(text)
}
