package mattermost

import (
	"io"
	"mime"
	"net/http"
	"path"
)

var statusOK = answer{http.StatusOK, map[string]string{"status": "OK"}}

func forbidden() answer { return refusal(http.StatusForbidden, "api.context.permissions.app_error") }

func (s *Server) routes() map[string]func(*http.Request) answer {
	return map[string]func(*http.Request) answer{
		"GET /api/v4/users/{user}":                                   s.getUser,
		"GET /api/v4/users/{user}/channels":                          s.listChannels,
		"GET /api/v4/channels/{channel}":                             s.inChannel(func(_ *http.Request, c *Channel) answer { return answer{http.StatusOK, c} }),
		"GET /api/v4/channels/{channel}/members/{user}":              s.inChannel(getMember),
		"GET /api/v4/channels/{channel}/posts":                       s.inChannel(s.listPosts),
		"POST /api/v4/posts":                                         s.createPost,
		"GET /api/v4/posts/{post}":                                   s.onPost(func(_ *http.Request, p *Post) answer { return answer{http.StatusOK, s.shown(p)} }),
		"GET /api/v4/posts/{post}/thread":                            s.onPost(s.getThread),
		"PUT /api/v4/posts/{post}/patch":                             s.onPost(s.patchPost),
		"DELETE /api/v4/posts/{post}":                                s.onPost(s.deletePost),
		"POST /api/v4/reactions":                                     s.saveReaction,
		"DELETE /api/v4/users/{user}/posts/{post}/reactions/{emoji}": s.onPost(s.deleteReaction),
		"POST /api/v4/files":                                         s.uploadFile,
		"GET /api/v4/files/{file}":                                   s.onFile(func(f *File) any { return f.Content }),
		"GET /api/v4/files/{file}/info":                              s.onFile(func(f *File) any { return f }),
		"/":                                                          func(r *http.Request) answer { return s.breach("api.context.404.app_error", r) },
	}
}

func (s *Server) getUser(r *http.Request) answer {
	if r.PathValue("user") == "me" {
		return answer{http.StatusOK, s.Bot}
	}
	if user, ok := s.users[r.PathValue("user")]; ok {
		return answer{http.StatusOK, user}
	}
	return refusal(http.StatusNotFound, "app.user.missing_account.const")
}

func (s *Server) listChannels(*http.Request) answer {
	var channels []*Channel
	for _, channel := range s.channels {
		if channel.hasBot && channel.DeleteAt == 0 {
			channels = append(channels, channel)
		}
	}
	if channels == nil {
		// The server streams this list, and has begun it when it finds nothing.
		return answer{http.StatusOK, []byte(`[{"id":"app.channel.get_channels.not_found.app_error","message":"No channels were found.","status_code":404}`)}
	}
	return answer{http.StatusOK, channels}
}

func (s *Server) readable(channel string) bool {
	c := s.channels[channel]
	return c != nil && (c.hasBot || c.Type == Open)
}

func (s *Server) inChannel(handle func(*http.Request, *Channel) answer) func(*http.Request) answer {
	return func(r *http.Request) answer {
		if !s.readable(r.PathValue("channel")) {
			return forbidden()
		}
		return handle(r, s.channels[r.PathValue("channel")])
	}
}

func getMember(r *http.Request, channel *Channel) answer {
	if !channel.hasBot {
		return refusal(http.StatusNotFound, "app.channel.get_member.missing.app_error")
	}
	return answer{http.StatusOK, map[string]string{"channel_id": channel.ID, "user_id": r.PathValue("user")}}
}

func (s *Server) onPost(handle func(*http.Request, *Post) answer) func(*http.Request) answer {
	return func(r *http.Request) answer {
		post := s.find(r.PathValue("post"))
		switch {
		case post == nil:
			return refusal(http.StatusNotFound, "app.post.get.app_error")
		case !s.readable(post.ChannelID):
			return forbidden()
		}
		return handle(r, post)
	}
}

func (s *Server) onFile(part func(*File) any) func(*http.Request) answer {
	return func(r *http.Request) answer {
		if file := s.files[r.PathValue("file")]; file != nil {
			return answer{http.StatusOK, part(file)}
		}
		return refusal(http.StatusNotFound, "app.file_info.get.app_error")
	}
}

func (s *Server) uploadFile(r *http.Request) answer {
	part, header, err := r.FormFile("files")
	if err != nil {
		return s.breach("api.file.upload_file.read_request.app_error", r)
	}
	content, err := io.ReadAll(part)
	if channel := s.channels[r.FormValue("channel_id")]; err != nil || channel == nil || !channel.hasBot {
		return forbidden()
	}
	return answer{http.StatusCreated, map[string]any{"file_infos": []*File{s.addFile(header.Filename, content)}, "client_ids": []string{}}}
}

func (s *Server) addFile(name string, content []byte) *File {
	file := &File{ID: s.newID(), Name: name, Size: len(content), MimeType: mime.TypeByExtension(path.Ext(name)), Content: content}
	if path.Ext(name) == ".ogg" { // package mime takes the types of sound from the host, which may know none
		file.MimeType = "audio/ogg"
	}
	s.files[file.ID] = file
	return file
}
