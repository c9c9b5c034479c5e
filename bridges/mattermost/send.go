package mattermost

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/mattermost/mattermost/server/public/model"

	"uix.su/teamboard/bridges/internal/mirror"
	"uix.su/teamboard/bridges/internal/richtext"
)

func (s *service) Send(ctx context.Context, post mirror.Post) (string, error) {
	draft, err := s.draft(ctx, post)
	if err != nil {
		return "", err
	}
	sent, err := s.create(ctx, draft, post.Silent)
	if isDenied(err) {
		return "", &mirror.UnsentError{Err: deniedAs(mirror.ErrCannotPost, err)}
	} else if err != nil {
		return "", err
	}
	s.addChoices(ctx, sent)
	return sent.Id, nil
}

// addChoices adds their reactions. Those only save people a search for the emoji, so the post stands without them.
func (s *service) addChoices(ctx context.Context, post *model.Post) {
	for _, c := range choicesOf(post) {
		if _, response, err := s.client.SaveReaction(ctx, &model.Reaction{UserId: post.UserId, PostId: post.Id, EmojiName: c.Emoji}); err != nil {
			s.log.Debug("cannot add a choice's reaction", "error", s.classify(response, err))
			return
		}
	}
}

// draft makes the mark the pending id too, which covers a first attempt that the server is still working on.
func (s *service) draft(ctx context.Context, post mirror.Post) (draft *model.Post, err error) {
	draft = &model.Post{ChannelId: post.Room, PendingPostId: post.Mark, Message: s.markdown(ctx, post.Text)}
	draft.AddProp("remove_link_preview", "true")
	draft.AddProp(propMark, post.Mark)
	if offered := offer(post.Buttons); len(offered) > 0 {
		draft.Message += offered.markdown()
		draft.AddProp(propChoices, offered.prop())
	}
	if draft.RootId, err = s.threadFor(ctx, post); err != nil || post.File == nil {
		return draft, err
	}
	uploaded, response, err := s.client.UploadFile(ctx, post.File.Content, post.Room, post.File.Name)
	if err != nil {
		return nil, deniedAs(mirror.ErrRefused, s.classify(response, err))
	}
	for _, info := range uploaded.FileInfos {
		draft.FileIds = append(draft.FileIds, info.Id)
	}
	return draft, nil
}

// threadFor does not take a thread for gone while the bot is only shut out of its channel.
func (s *service) threadFor(ctx context.Context, post mirror.Post) (string, error) {
	if !post.InThread {
		return s.rootOf(ctx, post.Room, post.ReplyTo)
	}
	head, err := s.post(ctx, post.ReplyTo)
	switch {
	case errors.Is(err, errNotFound), err == nil && head.ChannelId != post.Room:
		return "", mirror.ErrThreadGone
	case errors.Is(err, errForbidden):
		return "", nil
	}
	return post.ReplyTo, err
}

// rootOf returns the thread of a post, since a reply cannot be replied to. It is "" for a post that is gone or elsewhere.
func (s *service) rootOf(ctx context.Context, channel, id string) (string, error) {
	if id == "" {
		return "", nil
	}
	post, err := s.post(ctx, id)
	switch {
	case isDenied(err):
		return "", nil
	case err != nil || post.ChannelId != channel:
		return "", err
	}
	return cmp.Or(post.RootId, post.Id), nil
}

func (s *service) post(ctx context.Context, id string) (*model.Post, error) {
	post, response, err := s.client.GetPost(ctx, id, "")
	return post, s.classify(response, err)
}

// create does not use the client's CreatePost, which cannot ask for silence. A server that does not know the parameter ignores it.
func (s *service) create(ctx context.Context, draft *model.Post, silent bool) (*model.Post, error) {
	response, err := s.client.DoAPIPostJSON(ctx, fmt.Sprint("/posts?silent=", silent), draft)
	if err != nil {
		return nil, s.classify(model.BuildResponse(response), err)
	}
	defer func() { _ = response.Body.Close() }()
	sent, described, err := model.DecodeJSONFromResponse[*model.Post](response)
	return sent, s.classify(described, err)
}

// markdown leaves as text the mention of an account that cannot be looked up.
func (s *service) markdown(ctx context.Context, text richtext.Text) string {
	usernames := map[string]string{}
	for _, run := range text {
		if !model.IsValidId(run.Mention) {
			continue
		}
		if user, err := s.user(ctx, run.Mention); err == nil {
			usernames[run.Mention] = user.Username
		}
	}
	return render(text, usernames)
}
