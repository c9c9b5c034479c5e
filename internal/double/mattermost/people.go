package mattermost

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// AddUser gives a user an id.
func (s *Server) AddUser(user User) User {
	s.change(func() {
		user.ID = s.newID()
		s.users[user.ID] = user
	})
	return user
}

// AddChannel makes a channel that the bot is in. A direct one has no name.
func (s *Server) AddChannel(kind, name string) (id string) {
	s.change(func() {
		id = s.newID()
		s.channels[id] = &Channel{ID: id, Type: kind, DisplayName: name, hasBot: true}
	})
	return id
}

// SetMember adds the bot to a channel, or takes it out.
func (s *Server) SetMember(channel string, member bool) {
	s.change(func() {
		if s.channels[channel].hasBot = member; member {
			s.announce("user_added", channel, map[string]string{"user_id": s.Bot.ID, "team_id": ""})
		}
	})
}

// AddFile uploads a file for a person's post.
func (s *Server) AddFile(name string, content []byte) (id string) {
	s.change(func() { id = s.addFile(name, content).ID })
	return id
}

var permalink = regexp.MustCompile(`/pl/([a-z0-9]{26})`)

// Permalink is the address of a post. Forwarding a post writes a new one that ends with this.
func (s *Server) Permalink(post Post) string { return s.URL + "/team/pl/" + post.ID }

// Write posts as somebody other than the bot, now unless the post has a time. It fails the test for a text that the server would take for a slash command.
func (s *Server) Write(post Post) Post {
	s.t.Helper()
	if strings.HasPrefix(post.Message, "/") {
		s.t.Fatalf("%q would never become a post", post.Message)
	}
	s.change(func() {
		if link := permalink.FindStringSubmatch(post.Message); link != nil {
			if shown := s.find(link[1]); shown != nil && s.readable(shown.ChannelID) {
				channel := s.channels[shown.ChannelID]
				post.Metadata.Embeds = []map[string]any{{"type": "permalink", "data": map[string]any{"post_id": shown.ID, "post": s.shown(shown),
					"team_name": "team", "channel_id": channel.ID, "channel_type": channel.Type, "channel_display_name": channel.DisplayName}}}
			}
		}
		post = s.shown(s.insert(post))
	})
	return post
}

// Edit changes a post's text as its author.
func (s *Server) Edit(post Post, message string) {
	s.change(func() {
		stored := s.find(post.ID)
		s.update(stored, func() { stored.Message = message })
	})
}

// Delete removes a post, with its replies.
func (s *Server) Delete(post Post, by User) { s.change(func() { s.remove(s.find(post.ID), by.ID) }) }

// React adds a reaction.
func (s *Server) React(user User, post Post, emoji string) {
	s.change(func() { s.react(s.find(post.ID), Reaction{UserID: user.ID, PostID: post.ID, EmojiName: emoji}) })
}

// Get returns a post as it is now, unless it is deleted.
func (s *Server) Get(id string) (post Post, exists bool) {
	s.change(func() {
		if stored := s.find(id); stored != nil {
			post, exists = s.shown(stored), true
		}
	})
	return post, exists
}

// Posts returns the bot's posts as they are now, oldest first.
func (s *Server) Posts() (posts []Post) {
	s.change(func() { posts = s.botPosts() })
	return posts
}

func (s *Server) botPosts() (posts []Post) {
	for _, post := range s.posts {
		if post.UserID == s.Bot.ID && post.DeleteAt == 0 {
			posts = append(posts, s.shown(post))
		}
	}
	return posts
}

// AwaitPost waits for a post of the bot that match accepts, and returns the latest.
func (s *Server) AwaitPost(what string, match func(Post) bool) (found Post) {
	s.t.Helper()
	s.await(what, func() bool {
		for _, found = range slices.Backward(s.botPosts()) {
			if match(found) {
				return true
			}
		}
		return false
	})
	return found
}

// Await waits for a post of the bot whose text holds all these words.
func (s *Server) Await(words ...string) Post {
	s.t.Helper()
	return s.AwaitPost(fmt.Sprintf("a post with %q", words), func(post Post) bool {
		text := post.Text()
		return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
	})
}
