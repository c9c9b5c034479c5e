// Package sshtest starts a real OpenSSH server on loopback, for tests.
package sshtest

import (
	"crypto/ed25519"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/ssh"
)

const sshd = "/usr/sbin/sshd"

// Server admits the current user with one key.
type Server struct {
	Host         string
	Port         int
	HostKey      string
	IdentityFile string
}

// Start serves until the test ends.
func Start(t testing.TB) Server {
	require.FileExists(t, sshd, "install openssh-server")
	if os.Geteuid() == 0 {
		// Debian's sshd wants its privilege separation directory, which the service would make.
		_ = os.MkdirAll("/run/sshd", 0o755)
	}
	hostFile, hostKey := NewKey(t)
	userFile, userKey := NewKey(t)
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(dir+"/authorized_keys", []byte(userKey), 0o600))
	config := fmt.Sprintf("HostKey %s\nAuthorizedKeysFile %s/authorized_keys\nSetEnv HOME=%[2]s\n"+
		"StrictModes no\nPasswordAuthentication no\nKbdInteractiveAuthentication no\nPermitUserRC no\n", hostFile, dir)
	require.NoError(t, os.WriteFile(dir+"/sshd_config", []byte(config), 0o600))

	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(t, err)
	var sessions sync.WaitGroup
	t.Cleanup(func() {
		_ = listener.Close()
		sessions.Wait()
	})
	// One sshd for each connection, as under inetd: the port is ours from the start.
	sessions.Go(func() {
		for {
			conn, err := listener.AcceptTCP()
			if err != nil {
				return
			}
			socket, _ := conn.File()
			cmd := exec.CommandContext(t.Context(), sshd, "-i", "-f", dir+"/sshd_config")
			cmd.Stdin, cmd.Stdout = socket, socket
			if cmd.Start() == nil {
				sessions.Go(func() { _ = cmd.Wait() })
			}
			_, _ = socket.Close(), conn.Close()
		}
	})
	return Server{Host: "127.0.0.1", Port: listener.Addr().(*net.TCPAddr).Port, HostKey: hostKey, IdentityFile: userFile}
}

// NewKey makes a key pair, and returns the private key's file and the public key.
func NewKey(t testing.TB) (file, public string) {
	_, key, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	block, err := ssh.MarshalPrivateKey(key, "")
	require.NoError(t, err)
	signer, err := ssh.NewSignerFromKey(key)
	require.NoError(t, err)
	file = filepath.Join(t.TempDir(), "key")
	require.NoError(t, os.WriteFile(file, pem.EncodeToMemory(block), 0o600))
	return file, strings.TrimSpace(string(ssh.MarshalAuthorizedKey(signer.PublicKey())))
}
