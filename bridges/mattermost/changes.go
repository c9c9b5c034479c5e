package mattermost

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/mattermost/mattermost/server/public/model"
)

const (
	// sinceCap is the most posts that the server returns for "since", and it does not say which it leaves out.
	sinceCap = 1000
	pageSize = 200
)

// postsSince returns the posts of a channel that have changed after from, and maybe others.
func (s *service) postsSince(ctx context.Context, channel string, from int64) ([]*model.Post, error) {
	changed, response, err := s.client.GetPostsSince(ctx, channel, from, false)
	if err != nil {
		return nil, s.classify(response, err)
	}
	// Pages hold all that is new. A thousand posts further back have the decisions that people may have reacted to.
	for page, older := 0, 0; len(changed.Posts) >= sinceCap && older < sinceCap; page++ {
		list, response, err := s.client.GetPostsForChannel(ctx, channel, page, pageSize, "", false, false)
		if err != nil {
			return nil, s.classify(response, err)
		}
		maps.Copy(changed.Posts, list.Posts)
		for _, post := range list.ToSlice() {
			if post.CreateAt <= from {
				older++
			}
		}
		if len(list.Order) < pageSize {
			break
		}
	}
	return slices.Collect(maps.Values(changed.Posts)), nil
}

type changeKind int

const (
	written changeKind = iota
	edited
	deleted
	reacted
)

// change is one thing that has happened to a post.
type change struct {
	kind     changeKind
	key      string
	at       int64
	post     *model.Post
	reaction *model.Reaction
}

// changesOf reads from a post's present state what others than the bot have ever done to it.
func changesOf(post *model.Post, bot string) (changes []change) {
	switch {
	case post.OriginalId != "": // an earlier text of an edited post
	case post.IsSystemMessage(), post.Type == model.PostTypeAddBotTeamsChannels:
	case post.DeleteAt != 0:
		changes = append(changes, change{kind: deleted, key: post.Id + ":deleted", at: post.DeleteAt, post: post})
	case post.UserId != bot:
		changes = append(changes, change{kind: written, key: post.Id, at: post.CreateAt, post: post})
		if post.EditAt != 0 {
			changes = append(changes, change{kind: edited, key: fmt.Sprint(post.Id, ":edit:", post.EditAt), at: post.EditAt, post: post})
		}
	case post.Metadata != nil:
		for _, r := range post.Metadata.Reactions {
			// A reaction that is taken back and given again keeps its first time.
			if at := max(r.CreateAt, r.UpdateAt); r.UserId != bot && r.DeleteAt == 0 {
				changes = append(changes, change{kind: reacted, key: fmt.Sprint(post.Id, ":", r.UserId, ":", at), at: at, post: post, reaction: r})
			}
		}
	}
	return changes
}
