package access

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestReadGitAllowsOnlyWhatReads(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.Symlink(t.TempDir(), filepath.Join(dir, "out")))
	policy := Policy{Mode: ReadOnly, Max: ReadOnly, ReadGit: &Shell{}, Dir: dir, Deny: []string{"git describe*"}}
	for want, lines := range map[Decision][]string{
		Allow: {
			"git status", "git log --oneline -20", "git --no-pager log -n 5 --format='%h %s (%an)' -- csv/write.go", "git show HEAD~2:go.mod",
			`git log --since="2 weeks ago" -SWriteRow | head -n 30`, "git diff v1.0..origin/main --stat 2>&1 | tail -5", "git blame -L10,20 a.go",
			"git grep -nE 'func (A|B)' -- '*.go' | wc -l", "git -C WEB log -3 && git -C " + dir + "/API tag --list", "git log -L :Rows:a.go", "git grep привет",
			"cd WEB && git log -3", "cd " + dir + " && git status", "cd 'my docs'; git log | head", "cd WEB",
		},
		Deny: {
			"", "git", "git -C", "git --no-pager", "ls", "head -5", "git commit -m x", "git checkout main", "git tag v2", "git branch -D main", "git config a.b c",
			"git log --output=x", "git log --outp=x", `git log '--out'"put=x"`, "git diff --ext-diff", "git grep -Oless a", "git grep -nO a", "git grep -fnames",
			"git -c core.pager=less log", "git --git-dir=x log", "PAGER=less git log", "git diff --no-index a b", "git blame -Sfile a", "git describe",
			"git diff ../a b", "git diff /a /b", "git diff ~/a b", "git diff out/a b", "git -C .. log", "git -C out log", "git -C ~ log",
			"git log > x", "git log; touch x", "git log | sh", "git log | head x", "git log & ls", "git log\nls", "git log &&", "git log *",
			"git log $(ls)", "git log `ls`", `git log "$HOME"`, `git log \'`, "git log 'a", "git log {a,b}", "git log # a", "git log 2>&1x",
			"cd", "cd ''", "cd - && git log", "cd +1", "cd ~ && git log", "cd .. && git log", "cd / && git log", "cd out && git log", "cd out/.. && git log",
			"cd -P WEB", "cd a b", "cd $HOME", "cd WEB && ls", "cd WEB && git commit -m x", "cd WEB && git diff ../../a b",
		},
	} {
		for _, line := range lines {
			assert.Equal(t, want, policy.Decide(Request{Kind: KindExecute, Command: line}), line)
		}
	}
	policy.ReadGit = nil
	assert.Equal(t, Deny, policy.Decide(Request{Kind: KindExecute, Command: "git status"}))
}

func TestAPathIsJudgedFromWhereverTheShellMayStand(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.MkdirAll(dir+"/a/b", 0o700))
	require.NoError(t, os.Symlink(t.TempDir(), dir+"/a/b/out"))
	policy := Policy{Mode: ReadOnly, Max: ReadOnly, ReadGit: &Shell{}, Dir: dir}
	for _, step := range []struct {
		line string
		want Decision
	}{
		{"cd a/b && git diff out/x y", Deny},
		{"cd a && cd b && git -C out log", Deny},
		{"git -C out log", Allow}, // a denied line has moved no shell
		{"cd a && git log", Allow},
		{"git -C b/out log", Deny},
		{"cd b", Allow},
		{"git diff out/x y", Deny},
		{"cd out", Deny},
		{"cd a && git log -- b", Allow},
	} {
		assert.Equal(t, step.want, policy.Decide(Request{Kind: KindExecute, Command: step.line}), step.line)
	}
}
