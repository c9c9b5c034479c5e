package git

import (
	"bytes"
	"context"
	"errors"
	"os/exec"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"uix.su/teamboard/internal/patch"
)

func (r *repository) Diff(ctx context.Context, from, to string, limit int) (string, bool, error) {
	if from == "" {
		from = to + "^"
	}
	return r.beginning(ctx, limit, patchCommand(from, to))
}

func (r *repository) Patch(ctx context.Context, from, to, path string, limit int) (string, bool, error) {
	if path != "" {
		return r.patchOf(ctx, from, to, path, limit)
	}
	diff, truncated, err := r.beginning(ctx, limit, patchCommand(from, to))
	if err != nil || !truncated {
		return diff, false, err
	}
	small := &patch.Sieve{Limit: limit, FileLimit: limit / 8}
	if _, err := r.gitWith(ctx, func(cmd *exec.Cmd) { cmd.Stdout = small }, patchCommand(from, to)...); err != nil {
		return "", false, err
	}
	if kept := small.Kept(); kept != "" {
		diff = text(kept)
	}
	return diff, true, nil
}

func (r *repository) patchOf(ctx context.Context, from, to, path string, limit int) (string, bool, error) {
	out, err := r.git(ctx, compare("--raw", "-z", "--find-renames", "--end-of-options", from, to, "--")...)
	changed, _ := entries(out)
	i := slices.IndexFunc(changed, func(e entry) bool { return patch.Name(e.path) == path })
	if err != nil || i < 0 {
		return "", false, err
	}
	var paths []string
	for _, name := range []string{changed[i].path, changed[i].from} {
		if name != "" {
			// A directory may have taken the file's place, and a pathspec would match all that is in it.
			paths = append(paths, ":(literal)"+name, ":(exclude,glob)"+globSigns.Replace(name)+"/**")
		}
	}
	if e := changed[i]; e.from != "" && (strings.HasPrefix(e.path, e.from+"/") || strings.HasPrefix(e.from, e.path+"/")) {
		paths = []string{paths[0], paths[2]} // one of its names lies under the other
	}
	diff, truncated, err := r.beginning(ctx, limit, patchCommand(from, to, paths...))
	if err != nil || !strings.Contains(diff, "\nBinary files ") {
		return diff, truncated, err
	}
	// One NUL makes git call a file binary, though a shell or a compiler still reads it.
	lines, cut, err := r.beginning(ctx, limit, slices.Insert(patchCommand(from, to, paths...), 1, "--text"))
	if err != nil || readable(lines) {
		return lines, cut, err
	}
	return diff, truncated, nil
}

// readable reports a patch in whose changed lines at most one character in ten is not text.
func readable(diff string) bool {
	_, hunks, _ := strings.Cut(diff, "\n@@")
	all, odd := 0, 0
	for line := range strings.Lines(hunks) {
		if line[0] != '+' && line[0] != '-' {
			continue
		}
		for _, c := range line[1:] {
			if all++; c == utf8.RuneError || unicode.IsControl(c) && !unicode.IsSpace(c) {
				odd++
			}
		}
	}
	return all > 0 && odd*10 <= all
}

var globSigns = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`)

func patchCommand(from, to string, paths ...string) []string {
	return append(compare("--patch", "--find-renames", "--end-of-options", from, to, "--"), paths...)
}

// beginning returns the whole lines of a patch that fit in limit.
func (r *repository) beginning(ctx context.Context, limit int, command []string) (string, bool, error) {
	out := &limitedWriter{limit: limit}
	_, err := r.gitWith(ctx, func(cmd *exec.Cmd) { cmd.Stdout = out }, command...)
	if out.full {
		kept := out.kept.Bytes()
		return text(string(kept[:bytes.LastIndexByte(kept, '\n')+1])), true, nil
	}
	return text(out.kept.String()), false, err
}

// limitedWriter fails at its limit, which closes the pipe and so stops git.
type limitedWriter struct {
	kept  bytes.Buffer
	limit int
	full  bool
}

func (w *limitedWriter) Write(p []byte) (int, error) {
	n, _ := w.kept.Write(p[:min(len(p), w.limit-w.kept.Len())])
	if n < len(p) {
		w.full = true
		return n, errors.New("the output is past its limit")
	}
	return n, nil
}
