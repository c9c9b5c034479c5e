package member

import (
	"encoding/base64"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
)

// A hash comes from the database, and so from any backup that was restored.
func FuzzAStoredHashIsRefusedOrCanBeChecked(f *testing.F) {
	encode := base64.RawStdEncoding.EncodeToString
	for _, cost := range []string{"m=8,t=1,p=1", "m=8,t=0,p=1", "m=8,t=1,p=0", "m=4294967295,t=1,p=1"} {
		f.Add("$argon2id$v=19$"+cost+"$c2FsdHNhbHQ$"+encode(make([]byte, keyBytes)), []byte("salt"))
	}
	f.Add("$2a$10$another", []byte{})
	f.Fuzz(func(t *testing.T, hash string, salt []byte) {
		key := fmt.Appendf(nil, "%*d", keyBytes, len(salt))
		c, gotSalt, gotKey, err := parseHash(fmt.Sprintf(hashFormat, currentCost.memoryKiB, currentCost.passes, currentCost.lanes, encode(salt)+"$"+encode(key)))
		require.NoError(t, err)
		require.Equal(t, []any{currentCost, string(salt), key}, []any{c, string(gotSalt), gotKey})

		if c, _, key, err = parseHash(hash); err != nil {
			return
		}
		require.Len(t, key, keyBytes, "no password can match")
		require.LessOrEqual(t, c.memoryKiB, uint32(maxMemoryKiB))
		if c.memoryKiB <= 64 && c.passes <= 4 { // more would only be slow
			matches, err := passwordMatches(t.Context(), hash, "not the password")
			require.NoError(t, err)
			require.False(t, matches)
		}
	})
}
