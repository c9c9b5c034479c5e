package postgres

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
)

// oldestMajor is the oldest PostgreSQL that the schema is tested on.
const oldestMajor = 15

// installedPatterns are where packages keep the server programs, which are often off PATH.
var installedPatterns = []string{
	"/usr/lib/postgresql/*/bin",
	"/usr/pgsql-*/bin",
	"/usr/libexec/postgresql*",
	"/usr/local/pgsql/bin",
	"/opt/homebrew/opt/postgresql*/bin",
	"/usr/local/opt/postgresql*/bin",
	"/opt/local/lib/postgresql*/bin",
	"/Applications/Postgres.app/Contents/Versions/*/bin",
}

// programs finds or fetches the PostgreSQL programs.
type programs struct {
	folders []string
	// build is fetched when no folder will do. It is nil if the user named a folder.
	build *build
	log   *slog.Logger
}

func hostPrograms(cfg Config) programs {
	if cfg.Bin != "" {
		bin, _ := filepath.Abs(cfg.Bin) // On failure it is empty, and holds no programs.
		return programs{folders: []string{bin}, log: cfg.Log}
	}
	p := programs{build: pinnedBuild(cfg.Mirror), log: cfg.Log}
	for _, pattern := range installedPatterns {
		matches, _ := filepath.Glob(pattern)
		p.folders = append(p.folders, matches...)
	}
	if path, err := exec.LookPath("postgres"); err == nil {
		p.folders = append(p.folders, filepath.Dir(path))
	}
	if p.build != nil {
		p.folders = append(p.folders, p.build.bin())
	}
	return p
}

// find returns the folder of one major version's programs, or of the newest if major is 0.
func (p programs) find(ctx context.Context, major int) (string, error) {
	found := map[int]string{}
	for _, folder := range p.folders {
		if version, err := majorOf(ctx, folder); err == nil && found[version] == "" {
			found[version] = folder
		}
	}
	versions := slices.Sorted(maps.Keys(found))
	switch {
	case found[major] != "":
		return found[major], nil
	case major == 0 && len(versions) > 0 && slices.Max(versions) >= oldestMajor:
		return found[slices.Max(versions)], nil
	case major != 0 && (p.build == nil || p.build.major != major):
		return "", fmt.Errorf("the data was written by PostgreSQL %d, which is not installed (found: %v), so it was left untouched; "+
			"install PostgreSQL %d or name its programs with --postgres-bin; to change versions, back up with it and restore into a new data directory",
			major, versions, major)
	case p.build == nil:
		return "", fmt.Errorf("no PostgreSQL %d or later in %v; %s", oldestMajor, p.folders, installAdvice())
	}
	p.log.Info("PostgreSQL is not installed; fetching a pinned build", "into", p.build.dir)
	if err := p.build.fetch(ctx); err != nil {
		return "", fmt.Errorf("PostgreSQL is not installed, and fetching it failed: %w; %s", err, installAdvice())
	}
	return p.build.bin(), nil
}

var versionOutput = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)

func majorOf(ctx context.Context, folder string) (int, error) {
	if _, err := os.Stat(filepath.Join(folder, "initdb")); err != nil {
		return 0, err
	}
	output, err := exec.CommandContext(ctx, filepath.Join(folder, "postgres"), "--version").CombinedOutput()
	match := versionOutput.FindSubmatch(output)
	if err != nil || match == nil {
		return 0, fmt.Errorf("the programs in %s do not run here: %q", folder, output)
	}
	return strconv.Atoi(string(match[1]))
}

func installAdvice() string {
	command := "`sudo apt install postgresql` (Debian, Ubuntu) or `sudo dnf install postgresql-server postgresql-contrib` (Fedora)"
	if runtime.GOOS == "darwin" {
		command = "`brew install postgresql@18`"
	}
	return "install it with " + command + ", or set TEAMBOARD_DATABASE_URL to a database that you run"
}
