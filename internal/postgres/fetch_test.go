package postgres

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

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
	return programs{log: slog.New(slog.DiscardHandler), build: &build{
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

	var buffer bytes.Buffer
	compressed := gzip.NewWriter(&buffer)
	files := tar.NewWriter(compressed)
	for _, name := range []string{"postgres", "initdb"} {
		script := fmt.Sprintf("#!/bin/sh\nexec %q \"$@\"\n", filepath.Join(bin, name))
		require.NoError(t, files.WriteHeader(&tar.Header{Name: "postgresql/bin/" + name, Mode: 0o755, Size: int64(len(script))}))
		_, err := files.Write([]byte(script))
		require.NoError(t, err)
	}
	require.NoError(t, files.Close())
	require.NoError(t, compressed.Close())
	return buffer.Bytes(), major
}
