package mattermost

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"uix.su/teamboard/bridges/internal/mirror"
)

const (
	// pollWait is shorter than what is left of a lease that is being renewed.
	pollWait = 5 * time.Second
	// overlap is how far before its place the bridge reads, in milliseconds, since a post may be committed after a later one.
	overlap = 60_000
	// batch bounds the changes that one poll looks into, each of which may take a few requests.
	batch = 20
)

// place is the cursor. All that happened up to at, by the server's clock, has been offered.
// The count of offers makes the cursor differ whenever there is something to confirm.
type place struct{ at, offers int64 }

func (p place) String() string { return fmt.Sprint(p.at, " ", p.offers) }

// reader turns the state of the bot's channels into a stream of changes.
type reader struct {
	socket *socket
	place  place
	// unread are the channels to read next. Those read once are read again when all is quiet, for a database replica that lagged.
	unread, readOnce map[string]bool
	// queue holds the changes of the last reading, which moves the place to reached once they are all out.
	queue   []change
	reached int64
	// queued holds the times of the changes within the overlap, by their keys.
	queued map[string]int64
}

// Poll may offer a change again after a restart. The mirror knows it by its key.
func (s *service) Poll(ctx context.Context, cursor string) ([]mirror.Update, string, error) {
	r := &s.reader
	if cursor != r.place.String() {
		if err := s.resume(ctx, cursor); err != nil {
			return nil, "", err
		}
	}
	// The first place is saved at once, so that nothing written from now on is missed.
	if cursor != "" && (len(r.queue) == 0 || len(r.unread) > 0) {
		if err := s.read(ctx); err != nil {
			return nil, "", err
		}
	}
	var updates []mirror.Update
	for range min(len(r.queue), batch) {
		u, wanted, err := s.convert(ctx, r.queue[0])
		if err != nil && !isDenied(err) { // the bot has been taken out of that channel since
			if len(updates) == 0 {
				return nil, "", err
			}
			break
		}
		if r.queue = r.queue[1:]; wanted && err == nil {
			updates = append(updates, u)
		}
	}
	r.place.offers += int64(len(updates))
	if len(r.queue) == 0 && r.reached > r.place.at {
		r.place.at = r.reached
		maps.DeleteFunc(r.queued, func(_ string, at int64) bool { return at <= r.place.at-overlap })
	}
	return updates, r.place.String(), nil
}

// resume starts from a saved cursor, or else from now.
func (s *service) resume(ctx context.Context, cursor string) error {
	var from place
	if _, err := fmt.Sscan(cursor, &from.at, &from.offers); err != nil {
		_, response, err := s.client.GetMe(ctx, "")
		if err != nil {
			return s.classify(response, err)
		}
		from = place{at: serverTime(response.Header).UnixMilli()}
	}
	s.reader.hangUp()
	s.reader = reader{place: from, unread: map[string]bool{}, readOnce: map[string]bool{}, queued: map[string]int64{}}
	return nil
}

// read waits for news, and queues what has changed.
func (s *service) read(ctx context.Context) error {
	r := &s.reader
	if r.socket == nil {
		if err := s.connect(ctx); err != nil {
			return err
		}
	}
	if len(r.unread) == 0 {
		select {
		case <-r.socket.news:
		case <-time.After(pollWait):
			r.unread, r.readOnce = r.readOnce, r.unread
		case <-r.socket.ended:
			r.socket = nil
			return pause(ctx, s.second)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	changed, complete := r.socket.take()
	for _, channel := range changed {
		r.unread[channel], r.readOnce[channel] = true, true
	}
	return s.readChannels(ctx, complete)
}

// readChannels leaves the place no later than complete, after which other channels may have changed.
func (s *service) readChannels(ctx context.Context, complete time.Time) error {
	r := &s.reader
	me, err := s.me(ctx)
	if err != nil {
		return err
	}
	from, newest := r.place.at-overlap, int64(0)
	for channel := range r.unread {
		posts, err := s.postsSince(ctx, channel, from)
		if err != nil && !isDenied(err) && !errors.Is(err, mirror.ErrRefused) {
			return err
		}
		for _, post := range posts {
			newest = max(newest, post.UpdateAt)
			for _, c := range changesOf(post, me.Id) {
				if _, known := r.queued[c.key]; c.at > from && !known {
					r.queued[c.key], r.queue = c.at, append(r.queue, c)
				}
			}
		}
		delete(r.unread, channel)
	}
	// A link in a direct message must come before what its sender then did in the channel.
	slices.SortStableFunc(r.queue, func(a, b change) int { return cmp.Compare(a.at, b.at) })
	r.reached = newest - time.Since(complete).Milliseconds()
	return nil
}

// connect opens the socket first, so that nothing falls between its events and the reading of every channel.
func (s *service) connect(ctx context.Context) error {
	s.forgetNames() // or a revoked token would only look like a socket that closes
	me, err := s.me(ctx)
	if err != nil {
		return err
	}
	socket, err := s.dial(ctx)
	if err != nil {
		return err
	}
	channels, err := s.channelsOf(ctx, me.Id)
	if err != nil && !isDenied(err) {
		socket.close()
		return err
	}
	s.reader.socket = socket
	for _, channel := range channels {
		s.reader.unread[channel.Id] = true
	}
	return nil
}

func (r *reader) hangUp() {
	if r.socket != nil {
		r.socket.close()
		<-r.socket.ended
		r.socket = nil
	}
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err()
}
