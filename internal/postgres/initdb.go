package postgres

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
)

const superuser = "teamboard"

// dataVersion returns the major version that wrote the cluster, or 0 if there is none yet.
func (c *Cluster) dataVersion() (int, error) {
	entries, err := os.ReadDir(c.dataDir())
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(entries) == 0 {
		return 0, nil
	}
	if err != nil {
		return 0, fmt.Errorf("%w; run as the user that owns the data directory", err)
	}
	text, _ := os.ReadFile(filepath.Join(c.dataDir(), "PG_VERSION"))
	major, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil || major <= 0 {
		return 0, fmt.Errorf("%s holds files but no readable PG_VERSION, so it was left untouched; move it away, or choose another data directory", c.dataDir())
	}
	return major, nil
}

// initialise builds the cluster aside and renames it into place, so that an
// interrupted first start leaves nothing that looks like data.
func (c *Cluster) initialise(ctx context.Context, throwaway bool, alive *os.File) error {
	staging := filepath.Join(c.dir, "initdb.partial")
	if err := os.RemoveAll(staging); err != nil {
		return err
	}
	if err := os.Mkdir(staging, 0o700); err != nil {
		return err
	}
	if err := c.handOver(staging); err != nil {
		return err
	}
	// Searching Cyrillic needs a UTF-8 locale, and each system is sure to have only one.
	locale := "C.UTF-8"
	if runtime.GOOS == "darwin" {
		locale = "en_US.UTF-8"
	}
	cmd := exec.CommandContext(ctx, filepath.Join(c.bin, "initdb"), "--encoding=UTF8", "--locale="+locale,
		"--username="+superuser, "--auth-local=trust", "--auth-host=reject")
	if throwaway {
		cmd.Args = append(cmd.Args, "--no-sync")
	} else {
		cmd.Args = append(cmd.Args, "--data-checksums")
	}
	release, err := c.prepare(cmd, staging, alive)
	if err != nil {
		return err
	}
	defer release()
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("make a PostgreSQL cluster in %s: %w\n%s", c.dir, err, output)
	}
	_ = os.Remove(c.dataDir()) // Absent, or an empty directory; anything else fails the rename.
	return os.Rename(staging, c.dataDir())
}
