package checkout

import (
	"archive/tar"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"uix.su/teamboard/internal/gitrepo"
	"uix.su/teamboard/internal/words"
)

// Git LFS content travels as commits do: git-lfs moves it between the remote and the
// mirror, and an archive carries it between the mirror and a checkout.

var errNoLFS = words.Error("runner.no_lfs")

func (m *mirror) lacks(oid string) bool {
	_, err := os.Stat(filepath.Join(m.dir, gitrepo.LFSPath(oid)))
	return err != nil
}

func (m *mirror) lfs(ctx context.Context, args ...string) error {
	if _, err := exec.LookPath("git-lfs"); err != nil {
		return errNoLFS
	}
	_, err := m.git(ctx, Command{}, slices.Concat(gitrepo.LFSOptions(m.url), []string{"lfs"}, args)...)
	return err
}

// usesLFS spares every other repository the search for pointers.
func (m *mirror) usesLFS(ctx context.Context, commits ...string) (bool, error) {
	_, err := m.git(ctx, Command{}, gitrepo.UsesLFS(commits...)...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		return false, nil
	}
	return err == nil, err
}

// pointers lists the LFS objects that the commits' files stand for.
func (m *mirror) pointers(ctx context.Context, commits []string) (oids []string, err error) {
	if uses, err := m.usesLFS(ctx, commits...); !uses {
		return nil, err
	}
	var small []string
	for _, commit := range commits {
		var list strings.Builder
		if _, err := m.git(ctx, Command{Stdout: &list}, "ls-tree", "-r", "--long", commit); err != nil {
			return nil, err
		}
		for line := range strings.Lines(list.String()) {
			var mode, id string
			var size int64
			if n, _ := fmt.Sscanf(line, "%s blob %s %d", &mode, &id, &size); n == 3 && size <= gitrepo.MaxPointer {
				small = append(small, id)
			}
		}
	}
	slices.Sort(small)
	err = m.read(ctx, slices.Compact(small), func(_ object, content io.Reader) error {
		text, err := io.ReadAll(content)
		if oid := gitrepo.PointedTo(text); oid != "" {
			oids = append(oids, oid)
		}
		return err
	})
	slices.Sort(oids)
	return slices.Compact(oids), err
}

// receiveLFS gives the repository the content of the commits' LFS files. Content that cannot
// be had leaves its pointers in place, since mending that may be the very task.
func (d Dir) receiveLFS(ctx context.Context, commits []string) (gaps []string, err error) {
	if d.shallow {
		return nil, nil
	}
	oids, err := d.mirror.pointers(ctx, commits)
	if err != nil || len(oids) == 0 {
		return nil, err
	}
	gap := func(why string) {
		gaps = append(gaps, fmt.Sprintf("Git LFS files%s may hold pointers in place of their content: %s.", d.where(), why))
	}
	if slices.ContainsFunc(oids, d.mirror.lacks) {
		if err := d.mirror.lfs(ctx, append([]string{"fetch", "origin"}, commits...)...); Unreachable(err) || ctx.Err() != nil {
			return nil, errors.Join(err, ctx.Err())
		} else if err != nil {
			gap(err.Error())
		}
	}
	const noProgram = "no git-lfs"
	wanted, err := d.script(ctx, "list LFS objects", `command -v git-lfs >/dev/null || { echo "$1"; exit; }
cd "$(git rev-parse --absolute-git-dir)"
while read -r name; do [ -e "$name" ] || echo "$name"; done`, Command{Stdin: lfsPaths(slices.DeleteFunc(oids, d.mirror.lacks))}, noProgram)
	if wanted == noProgram && len(gaps) == 0 {
		gap("git-lfs is not installed where the agent runs")
	}
	if err != nil || wanted == "" || wanted == noProgram {
		return gaps, err
	}
	return gaps, pipe(func(w io.Writer) error { return d.mirror.pack(w, named(oids, wanted)) }, func(r io.Reader) error {
		_, err := d.script(ctx, "copy LFS objects", `top=$PWD; cd "$(git rev-parse --absolute-git-dir)"
# An object that arrived in part must not pass for a whole one.
part=$(mktemp -d "$PWD/tmp.XXXXXX"); trap 'rm -rf "$part"' EXIT
tar -xmof - -C "$part"
(cd "$part"; find lfs -type d) | xargs mkdir -p
(cd "$part"; find lfs -type f) | while read -r name; do mv "$part/$name" "$name"; done
# Files that an earlier run had only as pointers get their content.
cd "$top"
if git rev-parse --quiet --verify HEAD >/dev/null; then git lfs checkout || true; fi`, Command{Stdin: r})
		return err
	})
}

func lfsPaths(oids []string) io.Reader {
	var list strings.Builder
	for _, oid := range oids {
		list.WriteString(gitrepo.LFSPath(oid) + "\n")
	}
	return strings.NewReader(list.String())
}

// named keeps the objects whose paths a checkout listed, which may have listed anything.
func named(oids []string, list string) []string {
	listed := map[string]bool{}
	for name := range strings.FieldsSeq(list) {
		listed[path.Base(name)] = true
	}
	return slices.DeleteFunc(slices.Clone(oids), func(oid string) bool { return !listed[oid] })
}

func (m *mirror) pack(to io.Writer, oids []string) error {
	archive := tar.NewWriter(to)
	for _, oid := range oids {
		file, err := os.Open(filepath.Join(m.dir, gitrepo.LFSPath(oid)))
		if err != nil {
			return err
		}
		info, err := file.Stat()
		if err == nil {
			err = archive.WriteHeader(&tar.Header{Name: gitrepo.LFSPath(oid), Mode: 0o644, Size: info.Size()})
		}
		if err == nil {
			_, err = io.Copy(archive, file)
		}
		if err := errors.Join(err, file.Close()); err != nil {
			return err
		}
	}
	return archive.Close()
}

// sendLFS copies to the mirror those of the objects that only the checkout has.
func (d Dir) sendLFS(ctx context.Context, oids []string) error {
	oids = slices.DeleteFunc(slices.Clone(oids), func(oid string) bool { return !d.mirror.lacks(oid) })
	if len(oids) == 0 {
		return nil
	}
	return pipe(func(w io.Writer) error {
		_, err := d.script(ctx, "copy LFS objects", `cd "$(git rev-parse --absolute-git-dir)"
found=$(while read -r name; do if [ -f "$name" ]; then echo "$name"; fi; done)
[ -z "$found" ] || echo "$found" | tar -cf - -T -`, Command{Stdin: lfsPaths(oids), Stdout: w})
		return err
	}, func(r io.Reader) error {
		for archive := tar.NewReader(r); ; {
			header, err := archive.Next()
			if errors.Is(err, io.EOF) {
				_, err = io.Copy(io.Discard, r) // tar pads its output
				return err
			}
			if err == nil && slices.Contains(oids, path.Base(header.Name)) {
				err = d.mirror.keepLFS(path.Base(header.Name), archive)
			}
			if err != nil {
				return err
			}
		}
	})
}

// keepLFS passes over content that is not what its name says, which leaves the object missing.
func (m *mirror) keepLFS(oid string, content io.Reader) error {
	name := filepath.Join(m.dir, gitrepo.LFSPath(oid))
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(name), "part-")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }() // it has gone if all went well
	sum := sha256.New()
	_, err = io.Copy(io.MultiWriter(file, sum), content)
	// A remote on this host gets a hard link, which its other users must be able to read.
	if err := errors.Join(err, file.Chmod(0o644), file.Close()); err != nil || hex.EncodeToString(sum.Sum(nil)) != oid {
		return err
	}
	return os.Rename(file.Name(), name)
}

func (m *mirror) pushLFS(ctx context.Context, oids []string) error {
	for some := range slices.Chunk(oids, 500) {
		if err := m.lfs(ctx, append([]string{"push", "--object-id", "origin"}, some...)...); err != nil {
			return err
		}
	}
	return nil
}
