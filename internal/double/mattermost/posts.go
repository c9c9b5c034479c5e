package mattermost

import (
	"cmp"
	"encoding/json"
	"maps"
	"math"
	"net/http"
	"slices"
	"strconv"
	"unicode/utf8"
)

const (
	maxRunes   = 16383
	maxFiles   = 5
	maxSince   = 1000
	maxPerPage = 200
)

func (s *Server) createPost(r *http.Request) answer {
	var in Post
	if json.NewDecoder(r.Body).Decode(&in) != nil || len(in.FileIDs) > maxFiles {
		return s.breach("api.context.invalid_body_param.app_error", r)
	}
	channel, root := s.channels[in.ChannelID], s.find(in.RootID)
	switch {
	case channel == nil || !channel.hasBot:
		return forbidden()
	case channel.DeleteAt != 0:
		return refusal(http.StatusBadRequest, "api.post.create_post.can_not_post_to_deleted.error")
	case utf8.RuneCountInString(in.Message) > maxRunes:
		return refusal(http.StatusBadRequest, "model.post.is_valid.message_length.app_error")
	case in.RootID != "" && root == nil:
		return refusal(http.StatusBadRequest, "api.post.create_post.root_id.app_error")
	case root != nil && (root.RootID != "" || root.ChannelID != in.ChannelID):
		return s.breach("api.post.create_post.root_id.app_error", r)
	}
	for _, earlier := range s.posts {
		if in.PendingPostID != "" && earlier.PendingPostID == in.PendingPostID && s.now()-earlier.CreateAt < 30_000 {
			return answer{http.StatusCreated, s.shown(earlier)}
		}
	}
	in.UserID, in.Silent = s.Bot.ID, r.URL.Query().Get("silent") == "true"
	return answer{http.StatusCreated, s.shown(s.insert(in))}
}

func (s *Server) insert(post Post) *Post {
	post.ID, post.CreateAt, post.Mentions = s.newID(), cmp.Or(post.CreateAt, s.now()), mentionsIn(post.Message)
	post.UpdateAt, post.Props = post.CreateAt, with(post.Props)
	if s.users[post.UserID].IsBot {
		post.Props["from_bot"] = "true"
	}
	if root := s.find(post.RootID); root != nil {
		root.UpdateAt = post.CreateAt
	}
	s.posts = append(s.posts, &post)
	s.broadcast("posted", &post, "post", s.shown(&post))
	return &post
}

// with copies props, which tests may still be reading.
func with(props map[string]any) map[string]any {
	copied := map[string]any{}
	maps.Copy(copied, props)
	return copied
}

func (s *Server) find(id string) *Post {
	if i := slices.IndexFunc(s.posts, func(p *Post) bool { return p.ID == id && p.DeleteAt == 0 }); id != "" && i >= 0 {
		return s.posts[i]
	}
	return nil
}

// shown is a copy of a post as the API returns it.
func (s *Server) shown(p *Post) Post {
	post := *p
	if post.DeleteAt != 0 {
		post.Message, post.Metadata = "", Metadata{}
		return post
	}
	post.Metadata.Reactions = slices.Clone(post.Metadata.Reactions)
	for _, id := range post.FileIDs {
		post.Metadata.Files = append(post.Metadata.Files, *s.files[id])
	}
	for _, other := range s.posts {
		if other.RootID != "" && other.DeleteAt == 0 && other.RootID == cmp.Or(post.RootID, post.ID) {
			post.ReplyCount++
		}
	}
	return post
}

func (s *Server) list(posts []*Post) answer {
	list := postList{Order: []string{}, Posts: map[string]Post{}}
	for _, post := range posts {
		list.Order, list.Posts[post.ID] = append(list.Order, post.ID), s.shown(post)
	}
	return answer{http.StatusOK, list}
}

// newestFirst returns the posts that keep accepts.
func (s *Server) newestFirst(keep func(*Post) bool) []*Post {
	posts := slices.DeleteFunc(slices.Clone(s.posts), func(p *Post) bool { return !keep(p) })
	slices.Reverse(posts)
	slices.SortStableFunc(posts, func(a, b *Post) int { return cmp.Compare(b.CreateAt, a.CreateAt) })
	return posts
}

func (s *Server) listPosts(r *http.Request, channel *Channel) answer {
	number := func(name string) int {
		n, _ := strconv.Atoi(r.URL.Query().Get(name)) // one that is absent is 0
		return n
	}
	if since := int64(number("since")); since > 0 {
		if slices.ContainsFunc([]string{"before", "after", "page", "per_page"}, r.URL.Query().Has) {
			return s.breach("api.context.invalid_url_param.app_error", r)
		}
		posts := s.newestFirst(func(p *Post) bool { return p.ChannelID == channel.ID && p.UpdateAt > since })
		// The posts beyond the cap need not be the oldest or the newest.
		if over := len(posts) - maxSince; over > 0 {
			posts = slices.Delete(posts, maxSince/2, maxSince/2+over)
		}
		return s.withRoots(posts)
	}
	before := int64(math.MaxInt64)
	if id := r.URL.Query().Get("before"); id != "" {
		// It goes by that post's time, even if the post is deleted.
		i := slices.IndexFunc(s.posts, func(p *Post) bool { return p.ID == id })
		if i < 0 {
			return s.list(nil)
		}
		before = s.posts[i].CreateAt
	}
	posts := s.newestFirst(func(p *Post) bool { return p.ChannelID == channel.ID && p.DeleteAt == 0 && p.CreateAt < before })
	size := min(cmp.Or(number("per_page"), 60), maxPerPage)
	posts = posts[min(number("page")*size, len(posts)):]
	return s.withRoots(posts[:min(size, len(posts))])
}

// withRoots adds the first posts of the replies' threads, which are not in the list's order.
func (s *Server) withRoots(posts []*Post) answer {
	listed := s.list(posts)
	for _, post := range posts {
		if root := s.find(post.RootID); root != nil {
			listed.body.(postList).Posts[root.ID] = s.shown(root)
		}
	}
	return listed
}

func (s *Server) getThread(_ *http.Request, post *Post) answer {
	root := cmp.Or(post.RootID, post.ID)
	return s.list(s.newestFirst(func(p *Post) bool { return p.DeleteAt == 0 && (p.ID == root || p.RootID == root) }))
}

func (s *Server) patchPost(r *http.Request, post *Post) answer {
	var patch struct {
		Message *string        `json:"message"`
		FileIDs []string       `json:"file_ids"`
		Props   map[string]any `json:"props"`
	}
	switch err := json.NewDecoder(r.Body).Decode(&patch); {
	case err != nil:
		return s.breach("api.context.invalid_body_param.app_error", r)
	case post.UserID != s.Bot.ID:
		return forbidden()
	}
	s.update(post, func() {
		post.Message = *cmp.Or(patch.Message, &post.Message)
		if patch.FileIDs != nil {
			post.FileIDs = patch.FileIDs
		}
		if patch.Props != nil {
			post.Props = patch.Props
		}
	})
	return answer{http.StatusOK, s.shown(post)}
}

// update keeps the earlier text as a deleted post of its own.
func (s *Server) update(post *Post, change func()) {
	earlier := *post
	change()
	post.EditAt, post.Mentions = s.now(), mentionsIn(post.Message)
	earlier.ID, earlier.OriginalID, earlier.PendingPostID = s.newID(), post.ID, ""
	post.UpdateAt, earlier.UpdateAt, earlier.DeleteAt = post.EditAt, post.EditAt, post.EditAt
	s.posts = append(s.posts, &earlier)
	s.broadcast("post_edited", post, "post", s.shown(post))
}

func (s *Server) deletePost(_ *http.Request, post *Post) answer {
	if post.UserID != s.Bot.ID {
		return forbidden()
	}
	s.remove(post, s.Bot.ID)
	return statusOK
}

// remove takes a post's replies with it, and announces only the post.
func (s *Server) remove(post *Post, by string) {
	s.broadcast("post_deleted", post, "post", s.shown(post))
	at := s.now()
	for _, p := range s.posts {
		if (p == post || p.RootID == post.ID) && p.DeleteAt == 0 {
			p.DeleteAt, p.UpdateAt, p.Props = at, at, with(p.Props)
			p.Props["deleteBy"] = by
		}
	}
}

func (s *Server) saveReaction(r *http.Request) answer {
	var in Reaction
	if json.NewDecoder(r.Body).Decode(&in) != nil || in.UserID != s.Bot.ID || in.EmojiName == "" {
		return s.breach("api.reaction.save_reaction.invalid.app_error", r)
	}
	post := s.find(in.PostID)
	if post == nil || !s.readable(post.ChannelID) {
		return forbidden()
	}
	return answer{http.StatusCreated, s.react(post, in)}
}

func (s *Server) react(post *Post, reaction Reaction) Reaction {
	s.unreact(post, reaction.UserID, reaction.EmojiName)
	reaction.CreateAt = post.UpdateAt
	post.Metadata.Reactions = append(post.Metadata.Reactions, reaction)
	s.broadcast("reaction_added", post, "reaction", reaction)
	return reaction
}

func (s *Server) unreact(post *Post, user, emoji string) {
	post.UpdateAt = s.now()
	post.Metadata.Reactions = slices.DeleteFunc(slices.Clone(post.Metadata.Reactions), func(r Reaction) bool { return r.UserID == user && r.EmojiName == emoji })
}

func (s *Server) deleteReaction(r *http.Request, post *Post) answer {
	if r.PathValue("user") != s.Bot.ID {
		return forbidden()
	}
	s.unreact(post, s.Bot.ID, r.PathValue("emoji"))
	s.broadcast("reaction_removed", post, "reaction", Reaction{UserID: s.Bot.ID, PostID: post.ID, EmojiName: r.PathValue("emoji")})
	return statusOK
}
