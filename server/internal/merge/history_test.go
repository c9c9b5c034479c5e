package merge_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/bridges/git/gittest"
)

// historian makes random commits in a working copy. Each line that it writes is unique, so a patch fits in only one place.
type historian struct {
	*gittest.Dir
	t      require.TestingT
	random *rand.Rand
	lines  int
}

// Few names make branches meet, and bring deleted files back.
var fileNames = []string{"one", "two", "three", "with space", "файл", "src/four", "src/five", "docs/six"}

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

func (h *historian) newLines(count int) (lines []string) {
	for range count {
		h.lines++
		lines = append(lines, fmt.Sprintf("line %d\n", h.lines))
	}
	return lines
}

func (h *historian) exists(name string) bool {
	_, err := os.Stat(filepath.Join(h.Path, name))
	return err == nil
}

// commit changes a file or two.
func (h *historian) commit() {
	for range 1 + h.random.IntN(2) {
		h.changeFile(pick(h.random, fileNames))
	}
	h.Commit(nil)
}

func (h *historian) changeFile(name string) {
	path := filepath.Join(h.Path, name)
	if !h.exists(name) {
		h.Write(files{name: strings.Join(h.newLines(24), "")})
		return
	}
	switch other := pick(h.random, fileNames); h.random.IntN(10) {
	case 0:
		require.NoError(h.t, os.Remove(path))
	case 1:
		if !h.exists(other) {
			h.Write(files{other: h.Read(name)})
			require.NoError(h.t, os.Remove(path))
		}
	case 2:
		info, err := os.Stat(path)
		require.NoError(h.t, err)
		require.NoError(h.t, os.Chmod(path, info.Mode()^0o111))
	default:
		lines := slices.Collect(strings.Lines(h.Read(name)))
		at := h.random.IntN(len(lines))
		lines = slices.Replace(lines, at, at+h.random.IntN(2), h.newLines(1+h.random.IntN(2))...)
		h.Write(files{name: strings.Join(lines, "")})
	}
}

// resolving runs a command that may conflict, and commits whatever it leaves.
func (h *historian) resolving(args ...string) {
	_, _ = h.Try(args...)
	h.Commit(nil)
}

func (h *historian) merge(commit string, options ...string) {
	h.resolving(slices.Concat([]string{"merge", "--no-commit", "-X", pick(h.random, []string{"ours", "theirs"})}, options, []string{commit})...)
}

// recent returns one of the last few first parents of HEAD, which is itself only when it has none.
func (h *historian) recent() string {
	line := strings.Fields(h.Git("rev-list", "--first-parent", "--max-count=4", "HEAD"))
	return pick(h.random, line[min(1, len(line)-1):])
}

// rewrite drops the last few commits, and may put their content back as one commit, or the last one's change.
func (h *historian) rewrite() {
	tip := h.Git("rev-parse", "HEAD")
	switch older := h.recent(); h.random.IntN(3) {
	case 0:
		h.Git("reset", "--hard", older)
	case 1:
		h.Git("reset", "--soft", older)
		h.Commit(nil)
	default:
		h.Git("reset", "--hard", older)
		h.resolving("cherry-pick", "--no-commit", "--mainline=1", "-X", "theirs", tip)
	}
}

func (h *historian) revert() {
	h.resolving("revert", "--no-commit", "--mainline=1", "-X", "theirs", pick(h.random, []string{"HEAD", h.recent()}))
}
