package git_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/bridges/git/gittest"
	"uix.su/teamboard/server/forge"
)

func TestAWorkingCopyIsUpdatedOrLeftAlone(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		mine    files
		git     [][]string
		refusal string
	}{
		"clean":             {},
		"untracked beside":  {mine: files{"docs/mine": "mine"}},
		"on another branch": {mine: files{"README": "mine"}, git: [][]string{{"switch", "-c", "other"}}},
		"edited":            {mine: files{"README": "mine"}, refusal: "commit or stash"},
		"staged":            {mine: files{"notes": "mine"}, git: [][]string{{"add", "notes"}}, refusal: "commit or stash"},
		"untracked":         {mine: files{"docs/new": "mine"}, refusal: `untracked "docs/new"`},
		"ignored":           {mine: files{".env": "mine"}, refusal: `untracked ".env"`},
		"file for a folder": {mine: files{"docs": "mine"}, refusal: `untracked "docs"`},
		"bisecting":         {git: [][]string{{"bisect", "start"}}, refusal: "finish or abort"},
		"detached, bisecting": {
			git: [][]string{{"bisect", "start"}, {"checkout", "--detach"}}, refusal: "checked out"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			mine := gittest.Work(t, "")
			base := mine.Commit(files{"README": "hello", ".gitignore": ".env\n"})
			agent := gittest.Work(t, mine.Path)
			agent.Start("main")
			head := agent.Commit(files{"docs/new": "new", ".env": "theirs"})
			agent.Push("feature")
			mine.Write(test.mine)
			for _, args := range test.git {
				mine.Git(args...)
			}
			status := mine.Git("status", "--short", "--untracked-files=all")
			repo, _ := fetched(t, mine.Path)

			err := repo.Push(t.Context(), "main", base, head)
			if test.refusal == "" {
				require.NoError(t, err)
				require.Equal(t, head, mine.Git("rev-parse", "main"))
			} else {
				var refusal *forge.Refusal
				require.ErrorAs(t, err, &refusal)
				require.Contains(t, refusal.Reason, test.refusal)
				require.Equal(t, base, mine.Git("rev-parse", "main"))
			}
			require.Equal(t, status, mine.Git("status", "--short", "--untracked-files=all"))
			for name, content := range test.mine {
				require.Equal(t, content, mine.Read(name))
			}
		})
	}
}
