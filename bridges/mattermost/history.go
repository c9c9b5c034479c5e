package mattermost

import (
	"context"
	"slices"

	"github.com/mattermost/mattermost/server/public/model"
)

const (
	// sinceCap is the most posts that the server returns for "since", and it does not say which it leaves out.
	sinceCap = 1000
	pageSize = 200
)

// history reads the posts of a channel that have changed after from, and maybe others, one request at a time.
// If they are too many for "since", it goes on through all the channel's posts, newest first.
type history struct {
	channel string
	from    int64

	paging, done bool
	// before and page name the next page. Page numbers alone would skip a post whenever a newer one is deleted meanwhile.
	before string
	page   int
	// oldest is when the last post of the latest page was written.
	oldest int64
}

func (s *service) readOn(ctx context.Context, h *history) (map[string]*model.Post, error) {
	if !h.paging {
		list, response, err := s.client.GetPostsSince(ctx, h.channel, h.from, false)
		if err != nil {
			return nil, s.classify(response, err)
		}
		h.paging, h.done = true, len(list.Posts) < sinceCap
		return list.Posts, nil
	}
	list, response, err := s.client.GetPostsBefore(ctx, h.channel, h.before, h.page, pageSize, "", false, false)
	if err != nil {
		return nil, s.classify(response, err)
	}
	h.turnPage(list.ToSlice())
	return list.Posts, nil
}

// turnPage steps back from the page's end, since "before" leaves out the other posts of the same millisecond.
func (h *history) turnPage(page []*model.Post) {
	if h.done = len(page) == 0; h.done {
		return
	}
	h.oldest = page[len(page)-1].CreateAt
	if i := slices.IndexFunc(page, func(p *model.Post) bool { return p.CreateAt == h.oldest }); i > 0 {
		h.before, h.page = page[i-1].Id, 0
	} else {
		h.page++
	}
}
