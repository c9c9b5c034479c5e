package mattermost

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/mattermost/mattermost/server/public/model"

	"uix.su/teamboard/bridges/internal/mirror"
)

const (
	// pollWait is shorter than what is left of a lease that is being renewed.
	pollWait = 5 * time.Second
	// batch bounds the changes that one poll looks into, each of which may take a few requests.
	batch = 20
)

// reader turns the state of the bot's channels into a stream of changes.
type reader struct {
	socket *socket
	place  place
	// cursor is the last that Poll has returned or resumed from.
	cursor string
	// unread are the channels to read next. Those read once are read again when all is quiet, for a database replica that lagged.
	unread, readOnce map[string]bool
	// round is the reading of the unread channels, while it lasts.
	round *round
	// queue holds the changes of the last round, which moves the place once they are all out.
	queue []change
}

// round may take many polls, since each has only a few seconds.
type round struct {
	// complete is until when the list of unread channels is.
	complete time.Time
	history  *history
}

// Poll may offer a change again after a restart. The mirror knows it by its key.
func (s *service) Poll(ctx context.Context, room, cursor string) (updates []mirror.Update, next string, err error) {
	r := &s.reader
	if cursor == "" || cursor != r.cursor {
		if err := s.resume(ctx, cursor); err != nil {
			return nil, "", err
		}
	}
	r.place.enter(room)
	// The first place is saved at once, so that nothing written from now on is missed.
	if cursor != "" && (len(r.queue) == 0 || r.round != nil) {
		if err := s.read(ctx); err != nil || r.round != nil {
			return nil, cursor, err
		}
	}
	if updates, err = s.dequeue(ctx); err != nil && len(updates) == 0 {
		return nil, "", err
	}
	r.place.offers += int64(len(updates))
	if len(r.queue) == 0 {
		r.place.inRoom.move()
		r.place.anywhere.move()
	}
	r.cursor = r.place.cursor()
	return updates, r.cursor, nil
}

func (s *service) dequeue(ctx context.Context) (updates []mirror.Update, err error) {
	r := &s.reader
	for range min(len(r.queue), batch) {
		c := r.queue[0]
		switch u, wanted, err := s.convert(ctx, c); {
		case isDenied(err): // the bot has been taken out of that channel since, and reads this again if it returns
			mark := r.place.in(c.post.ChannelId)
			delete(mark.queued, c.key)
			mark.reached = 0
		case err != nil:
			return updates, err
		case wanted:
			updates = append(updates, u)
		}
		r.queue = r.queue[1:]
	}
	return updates, nil
}

// resume starts from a saved cursor, or else from now.
func (s *service) resume(ctx context.Context, cursor string) error {
	from, ok := placeOf(cursor)
	if !ok {
		_, response, err := s.client.GetMe(ctx, "")
		if err != nil {
			return s.classify(response, err)
		}
		from = placeAt(serverTime(response.Header).UnixMilli())
	}
	s.reader.hangUp()
	s.reader = reader{place: from, cursor: cursor, unread: map[string]bool{}, readOnce: map[string]bool{}}
	return nil
}

// read waits for news, and queues what has changed.
func (s *service) read(ctx context.Context) error {
	r := &s.reader
	if r.round != nil {
		return s.readChannels(ctx)
	}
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
	r.round = &round{complete: complete}
	return s.readChannels(ctx)
}

// readChannels goes on with the round. It returns after each page of a long history.
func (s *service) readChannels(ctx context.Context) error {
	r := &s.reader
	me, err := s.me(ctx)
	if err != nil {
		return err
	}
	for len(r.unread) > 0 {
		h := r.nextHistory()
		switch posts, err := s.readOn(ctx, h); {
		case isDenied(err), errors.Is(err, mirror.ErrRefused):
			if h.channel == r.place.room {
				r.place.inRoom.reached = 0
			}
		case err != nil:
			return err
		default:
			if r.enqueue(h.channel, posts, me.Id); !h.done {
				return nil
			}
		}
		delete(r.unread, h.channel)
		r.round.history = nil
	}
	// A link in a direct message must come before what its sender then did in the channel.
	slices.SortStableFunc(r.queue, func(a, b change) int { return cmp.Compare(a.at, b.at) })
	r.round = nil
	return nil
}

// nextHistory is the one that has been begun, or else that of any unread channel.
func (r *reader) nextHistory() *history {
	for channel := range r.unread {
		if r.round.history != nil {
			break
		}
		r.round.history = &history{channel: channel, from: r.place.in(channel).from()}
	}
	return r.round.history
}

// enqueue lets the place reach no further than the round is complete, after which any channel may have changed.
func (r *reader) enqueue(channel string, posts map[string]*model.Post, bot string) {
	mark, elapsed := r.place.in(channel), time.Since(r.round.complete).Milliseconds()
	for _, post := range posts {
		mark.reached = max(mark.reached, post.UpdateAt-elapsed)
		for _, c := range changesOf(post, bot) {
			if mark.admit(c) {
				r.queue = append(r.queue, c)
			}
		}
	}
	r.place.anywhere.reached = max(r.place.anywhere.reached, mark.reached)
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
