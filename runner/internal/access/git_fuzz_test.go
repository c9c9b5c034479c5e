package access

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzALineThatOnlyReadsGitCarriesNothingElse(f *testing.F) {
	for _, line := range []string{`git -C . log --oneline -5 2>&1 | head -n 3`, `cd . && git --no-pager diff 'a b' -- "я"; git tag -l`, `git log '`, `git show #`} {
		f.Add(line)
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, line string) {
		reads := func(line string) bool {
			return Policy{Mode: ReadOnly, Dir: dir, ReadGit: &Shell{}}.Decide(Request{Kind: KindExecute, Command: line}) == Allow
		}
		for _, more := range []string{"; touch x", " && touch x", " | tee x", "\ntouch x", " & touch x", " > x", " $(touch x)", " `touch x`", " --output=x", " ../../x"} {
			require.False(t, reads(line+more), "%q", line+more)
		}
		if reads(line) {
			require.Regexp(t, `^['"]*(g['"]*i['"]*t|c['"]*d)['"]*[ \t]`, strings.TrimSpace(line))
		}
	})
}
