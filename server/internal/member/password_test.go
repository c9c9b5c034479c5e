package member

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestHashIsSaltedArgon2id(t *testing.T) {
	first, err := hashPassword(t.Context(), "password")
	require.NoError(t, err)
	second, err := hashPassword(t.Context(), "password")
	require.NoError(t, err)
	assert.Regexp(t, `^\$argon2id\$v=19\$m=19456,t=2,p=1\$[^$]{22}\$[^$]{43}$`, first)
	assert.NotEqual(t, first, second)

	for password, want := range map[string]bool{"password": true, "Password": false, "": false} {
		got, err := passwordMatches(t.Context(), first, password)
		require.NoError(t, err)
		assert.Equal(t, want, got, password)
	}
	got, _ := passwordMatches(t.Context(), "$argon2id$v=19$m=8,t=1,p=1$c2FsdA$", "")
	assert.False(t, got, "a hash with no key matches nothing")
}
