package telegram

import (
	"context"
	"slices"
	"time"
)

const (
	// An album has at most fullAlbum parts, and is taken to be whole once none has come for albumSeconds.
	fullAlbum, albumSeconds = 10, 2
	// fullBatch is the most updates that getUpdates returns.
	fullBatch = 100
)

// wholeAlbums returns the updates up to the first album that may lack a part. Nothing marks an album's last part, so one that may
// still be arriving is read again, unconfirmed, until it stops growing. Only the time between two answers of one poll counts as quiet.
func (s *service) wholeAlbums(ctx context.Context, cursor string) ([]update, error) {
	batch, err := s.getUpdates(ctx, cursor, pollSeconds)
	for seen := 0; err == nil; {
		if len(batch) >= fullBatch {
			// It cannot grow, and its end may cut an album. If albums overlap from its start, only taking them makes room.
			if whole := before(batch, growing(batch, len(batch)-fullAlbum)); len(whole) > 0 {
				return whole, nil
			}
			return batch, nil
		}
		whole := before(batch, growing(batch, seen))
		switch {
		case len(whole) == len(batch), len(whole) > 0 && !s.mayLinger(ctx):
			return whole, nil
		case !s.mayLinger(ctx):
			return nil, s.pause(ctx, 1) // the next poll has more time
		}
		if seen, err = len(batch), s.pause(ctx, albumSeconds); err == nil {
			batch, err = s.getUpdates(ctx, cursor, 0)
		}
	}
	return nil, err
}

// mayLinger keeps a steady flow of albums from using up every poll's time, which would let nothing in.
func (s *service) mayLinger(ctx context.Context) bool {
	deadline, limited := ctx.Deadline()
	return !limited || time.Until(deadline) > 2*albumSeconds*s.second
}

func (s *service) pause(ctx context.Context, seconds time.Duration) error {
	select {
	case <-time.After(seconds * s.second):
	case <-ctx.Done():
	}
	return ctx.Err()
}

// growing returns the place of the first update from fresh on whose album is not full, or else the batch's end.
func growing(batch []update, fresh int) int {
	parts := map[string]int{}
	for _, in := range batch {
		parts[in.album()]++
	}
	for i := fresh; i < len(batch); i++ {
		if album := batch[i].album(); album != "" && parts[album] < fullAlbum {
			return i
		}
	}
	return len(batch)
}

// before cuts a batch at end, or as much earlier as it takes to split no album.
func before(batch []update, end int) []update {
	for i := len(batch) - 1; i >= end; i-- {
		if album := batch[i].album(); album != "" {
			end = min(end, slices.IndexFunc(batch, func(in update) bool { return in.album() == album }))
		}
	}
	return batch[:end]
}
