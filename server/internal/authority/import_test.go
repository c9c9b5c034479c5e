package authority_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
)

func TestAnImportedCopyNeedsWhatItsOriginalDoes(t *testing.T) {
	b := newBoard(t)
	b.requireApprovals(2)
	waived := b.add(b.Owner, in{"policy": approvals(0)})
	byPerson, byModel := b.add(b.Owner, in{"parent": waived}), b.add(b.architect, in{"parent": waived})
	reopened := b.add(b.Owner, in{"policy": approvals(1)})
	b.move(b.Owner, reopened, "done")
	b.move(b.Owner, reopened, "todo")
	floor, both := b.add(b.architect, in{"policy": approvals(2)}), b.add(b.Owner, in{"policy": approvals(1)})
	b.do(b.architect, "task.update", in{"task": both, "policy": in{"checks": []string{"deploy"}}})
	trimmed := b.add(b.Owner, nil)
	last := b.add(b.Owner, in{"parent": trimmed})
	b.move(b.architect, b.add(b.Owner, in{"parent": trimmed}), "cancelled")

	for project, format := range map[string]string{"LINES": api.FormatJSONL, "TABLE": api.FormatCSV} {
		b.do(b.Owner, "project.create", in{"key": project, "name": project, "policy": approvals(3)})
		export, err := b.Owner.Export(t.Context(), "WEB", format)
		require.NoError(t, err)
		_, err = b.Owner.Import(t.Context(), project, export, false, "")
		require.NoError(t, err)
		require.NoError(t, export.Close())
		copyOf := func(key string) string { return strings.Replace(key, "WEB", project, 1) }

		for key, want := range map[string]int{waived: 0, byPerson: 0, byModel: 3, reopened: 3, floor: 3, both: 1} {
			require.Equal(t, want, b.needs(copyOf(key)), copyOf(key))
			require.Equal(t, b.Task(key).Policy, b.Task(copyOf(key)).Policy, copyOf(key))
		}
		b.move(b.Owner, copyOf(last), "done")
		require.Equal(t, api.StatusTodo, b.Task(copyOf(trimmed)).Status, "a parent from which a model took a child is verified")
	}
}
