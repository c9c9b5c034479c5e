package packaging

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMakeSaysWhatToInstallBeforeItBuilds(t *testing.T) {
	// A host is a set of programs, each of which prints one line whatever it is asked.
	type host map[string]string
	goMod := regexp.MustCompile(`(?m)^go (\d+\.\d+)`).FindStringSubmatch(read(t, "go.mod"))[1]
	for name, c := range map[string]struct {
		target string
		host   host
		want   []string
	}{
		"nothing":           {"demo", host{"apt-get": ""}, []string{"Go " + goMod + " or later: get it from", "sudo apt install git\n"}},
		"old programs":      {"run", host{"go": "go version go1.9.7 linux/amd64", "git": "git version 2.34.1"}, []string{"(this is 1.9)", "git 2.38 or later (this is 2.34)", "brew install git\n"}},
		"only what runs it": {"test", host{"go": "go version go2.0 linux/amd64", "git": "git version 3.0.0", "pgbouncer": "", "dnf": ""}, []string{"Node.js 20.19", "a C compiler", "sudo dnf install gcc git-lfs curl jq\n"}},
		"an odd Node.js":    {"test", host{"node": "v21.7.3", "npm": ""}, []string{"with npm (this is 21.7)"}},
	} {
		bin := t.TempDir()
		for _, program := range []string{"make", "sh", "sed"} {
			path, err := exec.LookPath(program)
			require.NoError(t, err)
			require.NoError(t, os.Symlink(path, filepath.Join(bin, program)))
		}
		for program, line := range c.host {
			require.NoError(t, os.WriteFile(filepath.Join(bin, program), []byte("#!/bin/sh\necho '"+line+"'\n"), 0o755))
		}
		cmd := exec.Command(filepath.Join(bin, "make"), c.target)
		cmd.Dir, cmd.Env = root, []string{"PATH=" + bin}
		said, err := cmd.CombinedOutput()
		require.Error(t, err, name)
		assert.Regexp(t, "^make "+c.target+" needs:", string(said), "%s: nothing else comes first", name)
		for _, want := range c.want {
			assert.Contains(t, string(said), want, name)
		}
	}
}
