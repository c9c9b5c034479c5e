package agent

import (
	"fmt"
	"strings"

	"uix.su/teamboard/runner/internal/preset"
)

// carry has a shell write a preset's files, and remove them when the program ends. That works alike here, in the
// sandbox and over SSH. They stay out of the run's TMPDIR, which the agent may edit without asking.
func (l *launch) carry(files []preset.File) {
	if len(files) == 0 {
		return
	}
	script := []string{"set -e", "dir=$(mktemp -d /tmp/teamboard-preset.XXXXXX)", `trap 'rm -rf "$dir"' EXIT`, "trap 'exit 143' TERM HUP"}
	for _, file := range files {
		// The variable brings the content, and then holds the path.
		l.command.Env = append(l.command.Env, file.Variable+"="+file.Content)
		script = append(script, fmt.Sprintf(`printf %%s "$%[1]s" >"$dir/%[2]s"; %[1]s="$dir/%[2]s"; chmod 700 "$%[1]s"`, file.Variable, file.Name))
	}
	l.command.Args = append([]string{"sh", "-c", strings.Join(append(script, `"$@"`), "\n"), "sh"}, l.command.Args...)
}
