package host

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/runner/internal/sandbox"
)

func TestRunsDoNotShareTheirConfinement(t *testing.T) {
	h := Host{Sandbox: &sandbox.Policy{Writable: append(make([]string, 0, 4), "/cache"), Hidden: []string{"/work"}}}
	first, second, reply := h.confine("/work/a", true), h.confine("/work/b", true), h.confine("/work/c", false)
	assert.Equal(t, &sandbox.Policy{Writable: []string{"/cache", "/work/a"}, Hidden: []string{"/work"}}, first)
	assert.Equal(t, []string{"/cache", "/work/b"}, second.Writable)
	assert.Equal(t, &sandbox.Policy{Writable: []string{"/cache"}, Readable: []string{"/work/c"}, Hidden: []string{"/work"}}, reply)
	assert.Nil(t, Host{}.confine("/work/a", true))
}

func TestStoreHasOneHolder(t *testing.T) {
	h := Host{WorkDir: t.TempDir(), GitToken: func() (string, error) { return "", nil }}
	_, err := h.OpenStore(t.Context(), "../coder")
	require.ErrorContains(t, err, "cannot name a directory")
	store, err := h.OpenStore(t.Context(), "coder")
	require.NoError(t, err)

	unlock, err := LockStore(store)
	require.NoError(t, err)
	_, err = LockStore(store)
	require.ErrorIs(t, err, errRunning)
	unlock()
	unlock, err = LockStore(store)
	require.NoError(t, err)
	unlock()
}
