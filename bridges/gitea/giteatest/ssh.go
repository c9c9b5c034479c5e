package giteatest

import (
	"crypto/ed25519"
	"encoding/pem"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	sdk "code.gitea.io/sdk/gitea"
	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/ssh"
)

// SSHCommand gives an account a new key, and returns the GIT_SSH_COMMAND that signs in with it.
func (s *Server) SSHCommand(t testing.TB, account *Account) string {
	t.Helper()
	private, public, err := newKey()
	require.NoError(t, err)
	_, _, err = s.client(t, sdk.SetBasicAuth(account.Login, password)).CreatePublicKey(sdk.CreateKeyOption{Title: "test", Key: public})
	require.NoError(t, err)
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "key"), private, 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "known_hosts"), []byte(s.knownHost), 0o600))
	return fmt.Sprintf("ssh -F /dev/null -i %[1]s/key -o IdentitiesOnly=yes -o UserKnownHostsFile=%[1]s/known_hosts", dir)
}

func newKey() (private []byte, public string, err error) {
	_, key, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, "", err
	}
	signer, err := ssh.NewSignerFromKey(key)
	if err != nil {
		return nil, "", err
	}
	block, err := ssh.MarshalPrivateKey(key, "")
	if err != nil {
		return nil, "", err
	}
	return pem.EncodeToMemory(block), string(ssh.MarshalAuthorizedKey(signer.PublicKey())), nil
}
