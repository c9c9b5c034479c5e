package agent

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/runner/internal/access"
)

// The policy judges only what the request holds, so nothing that a call names may be left out of it.
func FuzzARequestHoldsTheWholeCommandAndEveryPath(f *testing.F) {
	f.Add("/bin/bash", "-lc", "git status; rm x", "../a")
	f.Add("./sh", "-c", "ls", "")
	f.Fuzz(func(t *testing.T, program, flag, line, path string) {
		args := []string{strings.ToValidUTF8(program, ""), strings.ToValidUTF8(flag, ""), strings.ToValidUTF8(line, "")}
		path = strings.ToValidUTF8(path, "")
		sent, err := json.Marshal(map[string]any{
			"kind": "execute", "title": "Shell", "locations": []any{map[string]string{"path": path + "1"}},
			"content":  []any{map[string]string{"type": "diff", "path": path + "2"}},
			"rawInput": map[string]any{"command": args, "path": path + "1", "filePath": path + "3", "file_path": path + "4"},
		})
		require.NoError(t, err)
		var call toolCall
		require.NoError(t, json.Unmarshal(sent, &call))
		request := call.request(nil)

		require.Equal(t, access.KindExecute, request.Kind)
		require.Equal(t, []string{path + "1", path + "2", path + "3", path + "4"}, request.Paths)
		if request.Command != strings.Join(args, " ") {
			// Only the system's own shell may be left out, since any other program may ignore the line.
			name := strings.TrimPrefix(strings.TrimPrefix(args[0], "/usr/bin/"), "/bin/")
			require.Contains(t, []string{"sh", "bash", "zsh", "dash"}, name)
			require.Contains(t, []string{"-c", "-lc"}, args[1])
			require.True(t, request.Command == args[2] || args[2] == "", "%q", request.Command)
		}
	})
}
