package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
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
	build   *build
	log     *slog.Logger
	inspect func(context.Context) host
}

// Programs returns the folder of the programs that a new cluster would use, and fetches them if need be. cfg.Log must be set.
func Programs(ctx context.Context, cfg Config) (string, error) { return hostPrograms(cfg).find(ctx, 0) }

func hostPrograms(cfg Config) programs {
	if cfg.Bin != "" {
		bin, _ := filepath.Abs(cfg.Bin) // On failure it is empty, and holds no programs.
		return programs{folders: []string{bin}, log: cfg.Log, inspect: inspectHost}
	}
	p := programs{build: pinnedBuild(cfg.Mirror), log: cfg.Log, inspect: inspectHost}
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
	var broken []error
	for _, folder := range p.folders {
		if version, err := majorOf(ctx, folder); errors.Is(err, errDoNotRun) {
			broken = append(broken, err)
		} else if err == nil && found[version] == "" {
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
			"install PostgreSQL %d or name its programs with --postgres-bin; to change versions, back up with it and restore into a new data directory%s",
			major, versions, major, p.explain(ctx, broken))
	case p.build == nil:
		return "", fmt.Errorf("there is no PostgreSQL %d or later in %v%s\n%s", oldestMajor, p.folders, p.explain(ctx, broken), p.inspect(ctx).installAdvice())
	}
	return p.fetch(ctx)
}

// explain tells, a line for each, why programs that are there do not run.
func (p programs) explain(ctx context.Context, broken []error) (lines string) {
	for _, err := range broken {
		lines += "\n" + p.inspect(ctx).explain(err).Error()
	}
	return lines
}

func (p programs) fetch(ctx context.Context) (string, error) {
	h := p.inspect(ctx)
	if err := h.obstacle(); err != nil {
		return "", fmt.Errorf("PostgreSQL is not installed, and cannot be fetched: %w\n%s", err, h.installAdvice())
	}
	if len(h.lacks) > 0 {
		p.log.Warn("this system lacks libraries that the pinned build of PostgreSQL may need; they come with " + h.libraryCommand(h.lacks))
	}
	p.log.Info("PostgreSQL is not installed; fetching a pinned build", "into", p.build.dir)
	if err := p.build.fetch(ctx); err != nil {
		return "", fmt.Errorf("PostgreSQL is not installed, and fetching it failed: %w\n%s", h.explain(err), h.installAdvice())
	}
	return p.build.bin(), nil
}

var (
	versionOutput = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)
	errDoNotRun   = errors.New("PostgreSQL's programs do not run")
)

func majorOf(ctx context.Context, folder string) (int, error) {
	if _, err := os.Stat(filepath.Join(folder, "initdb")); err != nil {
		return 0, err
	}
	var major int
	// The two load different libraries. They get the environment that they will have in a cluster.
	for _, program := range []string{"initdb", "postgres"} {
		cmd := exec.CommandContext(ctx, filepath.Join(folder, program), "--version")
		cmd.Env = environment
		output, err := cmd.CombinedOutput()
		if major = majorIn(output); err != nil || major == 0 {
			return 0, fmt.Errorf("%w in %s: %s", errDoNotRun, folder, cmp.Or(strings.TrimSpace(string(output)), fmt.Sprint(err)))
		}
	}
	return major, nil
}

// majorIn reads what a program prints for --version, and returns 0 if that names none.
func majorIn(output []byte) int {
	if match := versionOutput.FindSubmatch(output); match != nil {
		if major, err := strconv.Atoi(string(match[1])); err == nil {
			return major
		}
	}
	return 0
}
