// Package blobtest runs a real S3 server, SeaweedFS, for tests.
package blobtest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/server/internal/file/blob"
)

const identities = `{"identities": [{"name": "test", "actions": ["Admin", "Read", "Write", "List"],
	"credentials": [{"accessKey": "test-access", "secretKey": "test-secret"}]}]}`

// S3 starts the server on loopback until the test ends, and returns an empty bucket.
func S3(t testing.TB) blob.S3 {
	t.Helper()
	home, _ := os.UserHomeDir()
	cache, dir := cmp.Or(os.Getenv("TEAMBOARD_CACHE"), filepath.Join(home, ".cache", "teamboard")), t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "s3.json"), []byte(identities), 0o600))
	args := []string{
		"-logdir=" + dir, "server", "-dir=" + dir, "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false",
		"-master.electionTimeout=1s", "-master.volumeSizeLimitMB=64", "-volume.max=50", "-volume.minFreeSpace=0",
		"-s3", "-s3.config=" + filepath.Join(dir, "s3.json"), "-s3.port.iceberg=0",
	}
	ports := freePorts(t, 8)
	for i, part := range []string{"s3", "master", "volume", "filer"} {
		args = append(args, fmt.Sprintf("-%s.port=%d", part, ports[2*i]), fmt.Sprintf("-%s.port.grpc=%d", part, ports[2*i+1]))
	}
	server := exec.CommandContext(t.Context(), filepath.Join(cache, "seaweedfs", "bin", "weed"), args...)
	server.Dir = dir
	require.NoError(t, server.Start(), "run scripts/install-seaweedfs.sh")
	t.Cleanup(func() { _ = server.Wait() })

	bucket := blob.S3{URL: fmt.Sprint("http://127.0.0.1:", ports[0]), Bucket: "files", AccessKey: "test-access", SecretKey: "test-secret"}
	var err error
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(200 * time.Millisecond) {
		if err = probe(t.Context(), blob.Config{Dir: dir, S3: bucket}); err == nil {
			break
		}
	}
	require.NoError(t, err, "SeaweedFS did not start")
	return bucket
}

// probe writes, since the server answers before it has a volume to write to.
func probe(ctx context.Context, config blob.Config) error {
	store, err := blob.Open(ctx, config)
	if err != nil {
		return err
	}
	info, err := store.Put(ctx, strings.NewReader("probe"))
	return errors.Join(err, store.Delete(ctx, info.SHA256))
}

func freePorts(t testing.TB, count int) (ports []int) {
	for range count {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(t, err)
		defer func() { _ = listener.Close() }()
		ports = append(ports, listener.Addr().(*net.TCPAddr).Port)
	}
	return ports
}
