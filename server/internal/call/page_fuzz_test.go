package call

import (
	"encoding/base64"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/feed"
)

func FuzzACursorIsRefusedOrHoldsAKeyThatCanBeAskedFor(f *testing.F) {
	f.Add(`{"e":"epoch","k":{"Name":"я","Rank":-1}}`, int64(7))
	f.Add(`{"e":"epoch","k":{"Name":"\u0000"}}`, int64(0))
	type key struct {
		Name string
		Rank int64
	}
	tx := &Tx{}
	tx.Position.Epoch = "epoch"
	storable := func(text string) bool { return utf8.ValidString(text) && !strings.Contains(text, "\x00") }
	f.Fuzz(func(t *testing.T, text string, rank int64) {
		for _, made := range []string{text, base64.RawURLEncoding.EncodeToString([]byte(text))} {
			if from, err := After[key](tx, api.Page{Cursor: made}); err != nil {
				require.Contains(t, []api.Code{api.CodeInvalid, api.CodeOf(feed.ErrResync)}, api.CodeOf(err))
			} else if made != "" {
				require.True(t, storable(from.Name), "PostgreSQL would refuse %q", from.Name)
			}
		}
		if storable(text) {
			cursor, err := Cursor(tx, key{text, rank})
			require.NoError(t, err)
			from, err := After[key](tx, api.Page{Cursor: cursor})
			require.NoError(t, err)
			require.Equal(t, key{text, rank}, *from)
		}
	})
}
