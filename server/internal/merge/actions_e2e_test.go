//go:build e2e

package merge_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/double/scripted"
)

// linger is an agent that submits only once the file named by its argument exists.
func linger(turn *scripted.Turn) error {
	_, err := turn.Shell(fmt.Sprintf("echo x > page.txt; until [ -e %q ]; do sleep 0.1; done", turn.Args[0]))
	if err == nil {
		_, err = turn.Call("task_submit", map[string]any{"result": "Done"})
	}
	return err
}

// Gitea has no Actions runner here, so a workflow that has started stays a pending status.
func TestE2EASaveStartsNoWorkflowAndASubmissionDoes(t *testing.T) {
	t.Parallel()
	g := newGiteaTeam(t, api.PolicyPatch{})
	g.pushByHand("main", files{".gitea/workflows/ci.yaml": "on: push\njobs:\n  test:\n    runs-on: any\n    steps:\n      - run: 'true'\n"})
	proceed := filepath.Join(t.TempDir(), "proceed")
	g.startCoder(g.repo.Person.Token, `save_interval = "200ms"`, "lingerer", proceed)

	key, save := g.Todo("WEB", "Write", api.TaskFields{}).Key, ""
	g.until("the work is saved", func() bool {
		for branch, commit := range g.work.Branches() {
			if strings.Contains(branch, "teamboard/runs/") {
				save = commit
			}
		}
		return save != ""
	})
	require.NoError(t, os.WriteFile(proceed, nil, 0o600))
	head := g.WaitStatus(key, api.StatusInReview).MR.Head
	g.until("the submission starts the workflow", func() bool { return g.hasStatus(head) })
	require.False(t, g.hasStatus(save), "Gitea has passed the earlier push by now")
}
