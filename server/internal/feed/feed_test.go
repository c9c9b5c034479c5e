package feed_test

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/postgres/pgtest"
	"uix.su/teamboard/server/internal/feed"
	"uix.su/teamboard/server/internal/store"
	tb "uix.su/teamboard/server/internal/testboard"
	st "uix.su/teamboard/server/servertest"
)

// board is a database with a feed that follows it, and no server.
type board struct {
	*feed.Feed
	t   *testing.T
	db  *store.DB
	ctx context.Context
}

func newBoard(t *testing.T) board {
	t.Parallel()
	return follow(t, tb.Open(t, pgtest.NewDatabase(t, func(url string) error {
		db, err := store.Open(context.Background(), url)
		if err == nil {
			db.Close()
		}
		return err
	})))
}

func follow(t *testing.T, db *store.DB) board {
	ctx, cancel := context.WithTimeout(t.Context(), st.Patience)
	f, err := feed.New(ctx, db, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	var running sync.WaitGroup
	running.Go(func() { f.Run(ctx) })
	t.Cleanup(func() { cancel(); running.Wait() })
	return board{f, t, db, ctx}
}

// write commits messages of a size, and tells no feed.
func (b board) write(count, size int) {
	tx, err := b.db.Begin(b.ctx, store.Unlocked)
	require.NoError(b.t, err)
	defer tx.Close(b.ctx)
	message := api.Event{Type: api.EventMessage, Data: api.EventData{Text: strings.Repeat("x", size)}}
	feed.AwaitTurn(tx)
	require.NoError(b.t, feed.Append(tx, time.Now(), slices.Repeat([]api.Event{message}, count)))
	require.NoError(b.t, tx.Commit(b.ctx))
}

// read requires the next events after a position, each once, in order and in small pages.
func (b board) read(at api.Position, count, size int) {
	for end := at.Head + int64(count); at.Head < end; {
		page, err := b.Next(b.ctx, at)
		require.NoError(b.t, err)
		require.NotEmpty(b.t, page)
		require.LessOrEqual(b.t, len(page)*size, feed.LaggardBytes+size)
		for _, entry := range page {
			at.Head++
			require.Equal(b.t, at.Head, entry.Seq)
			require.Len(b.t, entry.Data.Text, size)
		}
	}
}

func TestMemoryIsBoundedAndALaggardMissesNothing(t *testing.T) {
	for name, c := range map[string]struct{ count, size int }{
		"many small events":                {feed.RecentEvents + 1000, 10},
		"a few large ones":                 {2 * feed.RecentBytes / 100_000, 100_000},
		"each larger than a reader's page": {12, 4 * feed.LaggardBytes},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBoard(t)
			start, observed := b.Position(), make(chan int64, c.count)
			b.Observe(func(e *api.Event) { observed <- e.Seq })
			b.write(c.count, c.size)
			b.Committed()
			b.read(api.Position{Epoch: start.Epoch, Head: start.Head + int64(c.count) - 1}, 1, c.size)

			events, bytes := b.Kept()
			require.Positive(t, events)
			require.LessOrEqual(t, events, feed.RecentEvents)
			require.LessOrEqual(t, bytes, feed.RecentBytes)
			b.read(start, c.count, c.size)
			for i := range int64(c.count) {
				require.Equal(t, start.Head+i+1, <-observed)
			}
		})
	}
}

func TestAFeedFindsAnotherServersEvents(t *testing.T) {
	for name, tell := range map[string]func(*feed.Feed){"when it is told": (*feed.Feed).Committed, "when the word is lost": func(*feed.Feed) {}} {
		t.Run(name, func(t *testing.T) {
			here := newBoard(t)
			there := follow(t, here.db)
			// The second round comes after the look that a feed takes when it starts.
			for range 2 {
				at := there.Position()
				here.write(3, 10)
				tell(here.Feed)
				there.read(at, 3, 10)
			}
		})
	}
}

func TestAReaderOfAnEarlierHistoryMustResync(t *testing.T) {
	b := newBoard(t)
	start := b.Position()
	b.write(3, 10)
	b.Committed()
	b.read(start, 3, 10)

	waiting := b.Position()
	_, err := b.db.Exec(b.ctx, "delete from events; update log_head set seq = 0, epoch = 'restored'")
	require.NoError(t, err)
	for _, at := range []api.Position{waiting, start} {
		_, err = b.Next(b.ctx, at)
		require.ErrorIs(t, err, feed.ErrResync)
	}
	require.Equal(t, api.Position{Epoch: "restored"}, b.Position())
	b.write(5, 20)
	b.Committed()
	b.read(api.Position{Epoch: "restored"}, 5, 20)
}
