package mattermost

import (
	"context"
	"fmt"
	"net/http"
	"sync/atomic"

	"github.com/mattermost/mattermost/server/public/model"

	"uix.su/teamboard/bridges/internal/mirror"
)

// propMark holds a post's mark. The server remembers a pending id for only 30 seconds, and this for good.
const propMark = "teamboard_mark"

// serverClock is the time of the server's latest answer, in milliseconds. Nothing that is sent later is older.
type serverClock struct{ latest atomic.Int64 }

func (c *serverClock) note(header http.Header) {
	if at, err := http.ParseTime(header.Get("Date")); err == nil {
		c.latest.Store(at.UnixMilli())
	}
}

// NewMark starts with the server's time, which tells Recover how far back to look.
func (s *service) NewMark(ctx context.Context, _ mirror.Post) (string, error) {
	_, err := s.me(ctx) // so the server has answered at least once
	return fmt.Sprint(s.clock.latest.Load(), ":", model.NewId()), err
}

func (s *service) Recover(ctx context.Context, room, mark string) (string, error) {
	me, err := s.me(ctx)
	if err != nil {
		return "", err
	}
	var markedAt int64
	_, _ = fmt.Sscanf(mark, "%d:", &markedAt) // without a time, all of the channel is read
	for h := (history{channel: room, from: max(markedAt-overlap, 1)}); !h.done && (h.oldest == 0 || h.oldest > h.from); {
		posts, err := s.readOn(ctx, &h)
		if err != nil {
			return "", deniedAs(mirror.ErrCannotPost, err)
		}
		for _, post := range posts {
			if post.UserId == me.Id && post.OriginalId == "" && post.GetProp(propMark) == mark {
				s.addChoices(ctx, post)
				return post.Id, nil
			}
		}
	}
	return "", nil
}

func (s *service) Bears(ctx context.Context, id, mark string) (bool, error) {
	me, err := s.me(ctx)
	if err != nil {
		return false, err
	}
	post, err := s.post(ctx, id)
	if isDenied(err) {
		return false, nil
	}
	return err == nil && post.UserId == me.Id && post.GetProp(propMark) == mark, err
}
