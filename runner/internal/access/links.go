package access

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

const (
	// maxLinks is as many as Linux follows in one path. macOS follows fewer.
	maxLinks = 40
	// anywhere stands for a path that cannot be followed. It lies in none of a run's folders.
	anywhere = "/"
)

// followLinks resolves as much of path as exists. It does not clean the path
// first, because link/.. is not where the link lies.
func followLinks(path string) string { return walk(path, os.Lstat) }

// walk looks each name up once at most, and none below a name that is missing, since an agent chooses how many there are.
func walk(path string, lstat func(string) (fs.FileInfo, error)) string {
	at, links := ".", 0
	if filepath.IsAbs(path) {
		at = "/"
	}
	var missing []string
	for name := range strings.SplitSeq(path, "/") {
		switch {
		case name == "" || name == ".":
		case name == ".." && len(missing) > 0:
			missing = missing[:len(missing)-1]
		case len(missing) > 0:
			missing = append(missing, name)
		default:
			next := filepath.Join(at, name)
			switch info, err := lstat(next); {
			case errors.Is(err, syscall.ENAMETOOLONG): // a shorter way may lead there, and on through a link
				return anywhere
			case err != nil && name != "..":
				missing = append(missing, name)
			case err != nil || info.Mode()&fs.ModeSymlink == 0:
				at = next
			default:
				links++
				if at, err = filepath.EvalSymlinks(next); err != nil || links > maxLinks {
					return anywhere
				}
			}
		}
	}
	return filepath.Join(at, strings.Join(missing, "/"))
}
