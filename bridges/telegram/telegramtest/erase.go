package telegramtest

import (
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
)

// editMedia takes only a new upload, which the media object names as attach://field.
func (s *Server) editMedia(r Request, c *chat) (any, *Failure) {
	i := slices.IndexFunc(s.posts, func(p *Post) bool { return p.Chat.ID == c.ID && p.ID == r.number("message_id") })
	if i < 0 || s.posts[i].Method == "sendVoice" {
		return nil, badRequest("message can't be edited")
	}
	var media struct{ Type, Media string }
	if err := r.object("media", &media); err != nil || media.Type != "document" {
		return nil, s.breach(http.StatusBadRequest, "Bad Request: the double takes only a document as media")
	}
	file, header, err := r.FormFile(strings.TrimPrefix(media.Media, "attach://"))
	if err != nil {
		return nil, s.breach(http.StatusBadRequest, "Bad Request: %v", err)
	}
	content, err := io.ReadAll(file)
	if err := errors.Join(err, file.Close()); err != nil || len(content) == 0 {
		return nil, s.breach(http.StatusBadRequest, "Bad Request: file must be non-empty")
	}
	post := s.posts[i]
	post.FileName, post.Content, post.Edits = header.Filename, content, post.Edits+1
	return post.Message, nil
}

// changeTopic renames a topic, or deletes it with all its messages.
func (s *Server) changeTopic(r Request, c *chat) (any, *Failure) {
	id := r.number("message_thread_id")
	switch {
	case c.topics[id] == "":
		return nil, badRequest("TOPIC_ID_INVALID")
	case r.Method == "editForumTopic":
		c.topics[id] = r.FormValue("name")
	default:
		delete(c.topics, id)
		s.posts = slices.DeleteFunc(s.posts, func(p *Post) bool { return p.Chat.ID == c.ID && p.MessageThreadID == id })
	}
	return true, nil
}
