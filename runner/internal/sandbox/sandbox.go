// Package sandbox confines a command with bubblewrap: it reads the system,
// writes only where it is told, and sees neither secrets nor other processes.
package sandbox

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"

	"uix.su/teamboard/internal/words"
)

// Policy lists the exceptions to a read-only view of the host. Of two paths
// that nest, the deeper decides; of two that are equal, the stricter.
type Policy struct {
	Writable []string
	// Readable shows paths that lie inside hidden ones, or guards those inside writable ones.
	Readable []string
	Hidden   []string
	// Temp, if set, is writable and becomes TMPDIR. Otherwise that is a /tmp which ends with the command.
	Temp string
}

type rule int

const (
	writable rule = iota
	readable
	hidden
)

type mount struct {
	path string
	rule rule
	dir  bool
}

// Check reports why the sandbox cannot hold on this host, or nil.
func Check(ctx context.Context) error {
	args, err := Policy{}.Wrap([]string{"/bin/sh", "-c", ":"}, "/")
	if err != nil {
		return err
	}
	if out, err := exec.CommandContext(ctx, args[0], args[1:]...).CombinedOutput(); err != nil {
		return words.Error("runner.no_namespaces", "output", string(bytes.TrimSpace(out)), "cause", err)
	}
	return nil
}

// Wrap returns the command that runs args in dir under the policy. It never
// falls back: bubblewrap runs nothing unless every rule is in place.
func (p Policy) Wrap(args []string, dir string) ([]string, error) {
	if runtime.GOOS != "linux" {
		return nil, words.Error("runner.sandbox_linux")
	}
	bwrap, err := exec.LookPath("bwrap")
	if err != nil {
		return nil, words.Error("runner.no_bubblewrap", "cause", err)
	}
	mounts, err := p.mounts(args[0])
	if err != nil {
		return nil, err
	}
	// The network stays, for the model's provider and the tracker's tools.
	out := []string{bwrap, "--unshare-all", "--share-net", "--die-with-parent", "--new-session", "--cap-drop", "ALL",
		"--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--setenv", "TMPDIR", cmp.Or(p.Temp, "/tmp")}
	var sealed []string
	for _, m := range mounts {
		switch {
		case m.rule == writable:
			out = append(out, "--bind", m.path, m.path)
		case m.rule == readable:
			out = append(out, "--ro-bind", m.path, m.path)
		case !m.dir:
			out = append(out, "--ro-bind", os.DevNull, m.path)
		default:
			out = append(out, "--tmpfs", m.path)
			if m.path != "/tmp" && m.path != "/var/tmp" {
				sealed = append(sealed, "--remount-ro", m.path)
			}
		}
	}
	if dir != "" {
		sealed = append(sealed, "--chdir", dir)
	}
	return slices.Concat(out, sealed, []string{"--"}, args), nil
}

// mounts orders the rules so that a later one overrides an earlier one.
func (p Policy) mounts(program string) ([]mount, error) {
	if p.Temp != "" {
		p.Writable = append(slices.Clone(p.Writable), p.Temp)
	}
	var mounts []mount
	for rule, paths := range [][]string{
		writable: p.Writable,
		// The resolver's file often links into /run, and the program may lie in a hidden place.
		readable: append([]string{"/etc/resolv.conf", program}, p.Readable...),
		hidden:   append(alwaysHidden(), p.Hidden...),
	} {
		for _, path := range paths {
			m, err := resolve(path, rule)
			if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
				continue // the command cannot reach it either
			}
			if err != nil {
				return nil, words.Error("runner.sandbox", "cause", err)
			}
			mounts = append(mounts, m)
		}
	}
	slices.SortFunc(mounts, func(a, b mount) int { return cmp.Or(cmp.Compare(a.path, b.path), cmp.Compare(a.rule, b.rule)) })
	return slices.Compact(mounts), nil
}

// resolve follows links, since a rule must hold for the file and not for one of its names.
func resolve(path string, r int) (mount, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return mount{}, err
	}
	if path, err = filepath.EvalSymlinks(path); err != nil {
		return mount{}, err
	}
	if path == "/" {
		return mount{}, words.Error("runner.sandbox_root")
	}
	info, err := os.Stat(path)
	if err != nil {
		return mount{}, err
	}
	return mount{path: path, rule: rule(r), dir: info.IsDir()}, nil
}
