package checkout

import (
	"context"
	"io"
	"path"
	"path/filepath"
	"strings"

	"uix.su/teamboard/internal/words"
)

// Dir is a directory on the agent's host. Its files are read and written
// through commands that are confined as the agent is, so a link that the agent
// made leads nowhere that the agent could not go itself.
type Dir struct {
	Path string
	// Gaps says what the directory lacks of a whole clone, and why.
	Gaps []string

	store *Store
	// mirror is where its commits come from. It is nil with no repository.
	mirror *mirror
	// submodule, if set, has git work in the repository at that path. Commands are still confined to Path.
	submodule string
	// shallow leaves out the history, the tags and the content of LFS files.
	shallow bool
	// depth is how many of the latest commits a shallow one gets all the same.
	depth int
}

// inside enters the directory of file $1, and refuses one that a link leads out of the checkout.
const inside = `root=$(pwd -P)
file=./${1##*/}
within() { case "$(pwd -P)/" in "$root"/*) ;; *) echo "it is outside the working directory" >&2; exit 1;; esac; }
rest=$1
while [ "${rest#*/}" != "$rest" ]; do
	if [ -n "$2" ] && [ ! -e "./${rest%%/*}" ]; then mkdir "./${rest%%/*}"; fi
	cd -P "./${rest%%/*}"
	within
	rest=${rest#*/}
done
`

// Read copies a regular file from inside the directory.
func (d Dir) Read(ctx context.Context, name string, to io.Writer) error {
	name, err := d.Local(name)
	if err != nil {
		return err
	}
	_, err = d.script(ctx, "read "+name, inside+`
if [ -L "$file" ] || [ ! -f "$file" ]; then echo "it is missing, a link or not a regular file" >&2; exit 1; fi
exec cat "$file"`, Command{Stdout: to}, name, "")
	return err
}

// Write makes or replaces a file inside the directory.
func (d Dir) Write(ctx context.Context, name string, from io.Reader) error {
	name, err := d.Local(name)
	if err != nil {
		return err
	}
	_, err = d.script(ctx, "write "+name, inside+`rm -f "$file"; exec cat >"$file"`, Command{Stdin: from}, name, "create")
	return err
}

// Link makes or replaces a symbolic link inside the directory.
func (d Dir) Link(ctx context.Context, name, target string) error {
	_, err := d.script(ctx, "link "+name, inside+`rm -f "$file"; ln -s "$3" "$file"`, Command{}, name, "create", target)
	return err
}

// Seal takes away the right to write in the directory.
func (d Dir) Seal(ctx context.Context) error {
	_, err := d.runUnconfined(ctx, "seal", `chmod -R a-w "$1"`)
	return err
}

// Local returns name relative to the directory, or refuses one that lies outside it.
func (d Dir) Local(name string) (string, error) {
	local := path.Clean(strings.TrimPrefix(name, d.Path+"/"))
	if !filepath.IsLocal(local) || local == "." {
		return "", words.Error("runner.outside", "name", name)
	}
	return local, nil
}

// Files lists the regular files, apart from git's and those that the runner put under .teamboard.
func (d Dir) Files(ctx context.Context) ([]string, error) {
	list, err := d.script(ctx, "list files", `find . \( -name .git -o -path ./.teamboard \) -prune -o -type f -print0`, Command{})
	files := splitNUL(list)
	for i := range files {
		files[i] = path.Clean(files[i])
	}
	return files, err
}

// Existing returns those of the names that are in the directory.
func (d Dir) Existing(ctx context.Context, names ...string) ([]string, error) {
	list, err := d.script(ctx, "list files", `for name; do if [ -e "./$name" ]; then printf '%s\0' "$name"; fi; done`, Command{}, names...)
	return splitNUL(list), err
}

// remove also copes with read-only directories, such as Go leaves in its module cache.
const remove = `remove() { rm -rf "$1" 2>/dev/null || { chmod -R u+rwx "$1"; rm -rf "$1"; }; }
`

// Remove deletes the directory, whatever it holds.
func (d Dir) Remove(ctx context.Context) error {
	_, err := d.runUnconfined(ctx, "remove", remove+`remove "$1"`)
	return err
}

func (d Dir) exists(ctx context.Context) (bool, error) {
	answer, err := d.runUnconfined(ctx, "look for", `if [ -d "$1" ]; then echo yes; fi`)
	return answer != "", err
}

func (d Dir) create(ctx context.Context) error {
	_, err := d.runUnconfined(ctx, "create", `mkdir -p "$1"`)
	return err
}

func (d Dir) runUnconfined(ctx context.Context, verb, text string, args ...string) (string, error) {
	return d.store.Exec.output(ctx, verb+" "+d.Path, Command{Args: append([]string{"sh", "-ec", text, "sh", d.Path}, args...)})
}
