package postgres

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// These tests are not parallel: a script cannot be run while a fork elsewhere holds it open for writing.

func TestFetchedBuildRunsACluster(t *testing.T) {
	archive, major := wrappedInstallation(t)
	p := withMirror(t, major, archive, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(archive) })

	bin, err := p.find(t.Context(), 0)
	require.NoError(t, err)
	require.Equal(t, p.build.bin(), bin)
	cluster, err := Start(t.Context(), Config{Dir: t.TempDir(), Bin: bin, Throwaway: true})
	require.NoError(t, err)
	require.Equal(t, "1", query(t, cluster.URL(), "select '1'"))
	require.NoError(t, cluster.Stop())
}

func TestFailedFetchKeepsNothingAndSaysWhatToInstall(t *testing.T) {
	archive, major := wrappedInstallation(t)
	for reason, mirror := range map[string]http.HandlerFunc{
		"not the pinned": func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(append(archive, 0)) },
		"404 Not Found":  http.NotFound,
	} {
		p := withMirror(t, major, archive, mirror)

		_, err := p.find(t.Context(), 0)
		require.ErrorContains(t, err, reason)
		require.ErrorContains(t, err, "install postgresql")
		left, err := os.ReadDir(filepath.Dir(p.build.dir))
		require.NoError(t, err)
		require.Empty(t, left)
	}
}

func TestNothingIsFetchedForASystemThatCannotRunIt(t *testing.T) {
	for want, h := range map[string]host{
		"(?s)has musl.*apk add postgresql postgresql-contrib":       {os: "linux", musl: true},
		"(?s)glibc 2.34 or later.*has 2.31.*apt install postgresql": {os: "linux", glibc: 31},
		"needs the program tar":                                     {os: "linux", glibc: 36, noTar: true},
	} {
		p := withMirror(t, pinnedMajor, nil, func(http.ResponseWriter, *http.Request) { t.Error("the download began") })
		p.inspect = func(context.Context) host { return h }
		_, err := p.find(t.Context(), 0)
		require.Regexp(t, want, err)
	}
}

func TestABuildThatDoesNotStartSaysWhatItNeeds(t *testing.T) {
	const homebrew = "/opt/homebrew/opt/openssl@3/lib/libssl.3.dylib"
	for name, c := range map[string]struct {
		host host
		// The program fails with what its loader said.
		program, said string
		// before is logged ahead of the download, and after is in the error.
		before, after string
	}{
		"a slim Linux": {
			host{os: "linux", lacks: []string{"libxml2.so.2", "libgssapi_krb5.so.2"}},
			"postgres", "postgres: error while loading shared libraries: libxml2.so.2: cannot open shared object file: No such file or directory",
			"apt install libxml2 libgssapi-krb5-2`", "dnf install libxml2 krb5-libs`",
		},
		"a library that only initdb loads": {
			host{os: "linux"}, "initdb", "initdb: error while loading shared libraries: libicuuc.so.72: cannot open shared object file",
			"fetching", "They need the library libicuuc.so.72\nInstall PostgreSQL",
		},
		"an older Linux": {
			host{os: "linux"}, "postgres", "postgres: /lib64/libc.so.6: version `GLIBC_2.36' not found (required by postgres)",
			"fetching", "built for a newer system",
		},
		"a clean Mac": {
			host{os: "darwin", lacks: []string{homebrew}}, "postgres", "dyld[640]: Library not loaded: " + homebrew,
			"`brew install openssl@3`", "run `brew install openssl@3`\nInstall PostgreSQL 15 or later with `brew install postgresql@18`",
		},
	} {
		archive := archiveOf(t, func(program string) string {
			if program == c.program {
				return "cat >&2 <<'END'\n" + c.said + "\nEND\nexit 127"
			}
			return "echo '" + program + " (PostgreSQL) 18.6'"
		})
		logged := filepath.Join(t.TempDir(), "log")
		p := withMirror(t, pinnedMajor, archive, func(w http.ResponseWriter, _ *http.Request) {
			text, _ := os.ReadFile(logged)
			assert.Contains(t, string(text), c.before, name)
			_, _ = w.Write(archive)
		})
		log, err := os.Create(logged)
		require.NoError(t, err)
		p.log, p.inspect = slog.New(slog.NewTextHandler(log, nil)), func(context.Context) host { return c.host }
		_, err = p.find(t.Context(), 0)
		require.ErrorContains(t, err, c.after, name)
		require.NoDirExists(t, p.build.dir, name)
		require.NoError(t, log.Close())
	}
}

func TestInstalledProgramsThatDoNotStartAreExplained(t *testing.T) {
	bin := t.TempDir()
	script := "#!/bin/sh\necho 'initdb: error while loading shared libraries: libssl.so.3: cannot open shared object file' >&2; exit 127"
	require.NoError(t, os.WriteFile(filepath.Join(bin, "initdb"), []byte(script), 0o755))
	for _, major := range []int{0, oldestMajor} {
		_, err := hostPrograms(Config{Bin: bin}).find(t.Context(), major)
		require.ErrorContains(t, err, "They need the library libssl.so.3")
	}
}

func TestPinnedBuildFollowsTheMirror(t *testing.T) {
	b := pinnedBuild("http://127.0.0.1:1/postgres/")
	require.Equal(t, "http://127.0.0.1:1/postgres/"+pinnedVersion+"/"+filepath.Base(b.dir)+".tar.gz", b.url)
	require.Regexp(t, "^[0-9a-f]{64}$", b.sha256)
}

// withMirror describes a host with no PostgreSQL, whose pinned build is archive.
func withMirror(t *testing.T, major int, archive []byte, mirror http.HandlerFunc) programs {
	t.Helper()
	server := httptest.NewServer(mirror)
	t.Cleanup(server.Close)
	// PostgreSQL's own user must be able to reach the programs.
	cache, err := os.MkdirTemp("", "teamboard-cache-")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, os.RemoveAll(cache)) })
	require.NoError(t, os.Chmod(cache, 0o755))
	return programs{log: slog.New(slog.DiscardHandler), inspect: inspectHost, build: &build{
		major: major, url: server.URL, sha256: fmt.Sprintf("%x", sha256.Sum256(archive)), dir: filepath.Join(cache, "postgresql"),
	}}
}

// wrappedInstallation makes an archive whose programs call the installed ones.
func wrappedInstallation(t *testing.T) (archive []byte, major int) {
	t.Helper()
	bin, err := hostPrograms(Config{Log: slog.Default()}).find(t.Context(), 0)
	require.NoError(t, err)
	major, err = majorOf(t.Context(), bin)
	require.NoError(t, err)

	return archiveOf(t, func(name string) string { return fmt.Sprintf("exec %q \"$@\"", filepath.Join(bin, name)) }), major
}

// archiveOf makes a build whose programs are shell scripts.
func archiveOf(t *testing.T, body func(program string) string) []byte {
	t.Helper()
	var buffer bytes.Buffer
	compressed := gzip.NewWriter(&buffer)
	files := tar.NewWriter(compressed)
	for _, name := range []string{"postgres", "initdb"} {
		script := "#!/bin/sh\n" + body(name) + "\n"
		require.NoError(t, files.WriteHeader(&tar.Header{Name: "postgresql/bin/" + name, Mode: 0o755, Size: int64(len(script))}))
		_, err := files.Write([]byte(script))
		require.NoError(t, err)
	}
	require.NoError(t, files.Close())
	require.NoError(t, compressed.Close())
	return buffer.Bytes()
}
