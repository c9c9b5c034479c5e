package store_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/server/internal/store"
	tb "uix.su/teamboard/server/internal/testboard"
	st "uix.su/teamboard/server/servertest"
)

// free tries a lock once, which is what Lock does for a caller who has given up.
func free(t *testing.T, locks *store.Locks, name string) bool {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	unlock, err := locks.Lock(ctx, name)
	if err != nil {
		require.ErrorIs(t, err, context.Canceled)
		return false
	}
	unlock()
	return true
}

func TestALockExcludesOnEveryServerAndEndsWithItsHolder(t *testing.T) {
	for name, end := range map[string]func(o tb.Observer, unlock func()){
		"it unlocks": func(_ tb.Observer, unlock func()) { unlock() },
		"its connection dies": func(o tb.Observer, _ func()) {
			o.Until(`bool_and(pg_terminate_backend(pid)) from pg_locks where locktype = 'advisory' and objsubid = 1
				and database = (select oid from pg_database where datname = current_database())`)
		},
	} {
		t.Run(name, func(t *testing.T) {
			url := migrated(t)
			here, there := store.NewLocks(tb.Open(t, url)), store.NewLocks(tb.Open(t, url))
			unlock, err := here.Lock(t.Context(), "a")
			require.NoError(t, err)
			require.True(t, free(t, here, "b"))
			require.False(t, free(t, here, "a"), "on the same server")
			require.False(t, free(t, there, "a"), "on another server")

			end(tb.Observe(t, url), unlock)
			ctx, cancel := context.WithTimeout(t.Context(), st.Patience)
			defer cancel()
			unlockThere, err := there.Lock(ctx, "a")
			require.NoError(t, err)
			defer unlockThere()
			unlock()
			require.False(t, free(t, here, "a"), "a late unlock frees nobody else's lock")
			require.True(t, free(t, here, "b"))
		})
	}
}
