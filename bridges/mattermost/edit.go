package mattermost

import (
	"context"
	"errors"
	"fmt"

	"github.com/mattermost/mattermost/server/public/model"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/internal/mirror"
	"uix.su/teamboard/bridges/internal/richtext"
)

func (s *service) Edit(ctx context.Context, id string, text richtext.Text) error {
	post, err := s.ownPost(ctx, id)
	if err != nil {
		return err
	}
	if len(post.FileIds) > 0 {
		return fmt.Errorf("%w: the post is a file", mirror.ErrRefused)
	}
	patch, offered := &model.PostPatch{Message: new(s.markdown(ctx, text))}, choicesOf(post)
	if offered.open() {
		post.AddProp(propChoices, offered.settled().prop())
		patch.Props = new(post.GetProps())
	}
	if err := s.patch(ctx, id, patch); err != nil || !offered.open() {
		return err
	}
	for _, c := range offered {
		// One that stays only leads to the answer that it is stale.
		if response, err := s.client.DeleteReaction(ctx, &model.Reaction{UserId: post.UserId, PostId: id, EmojiName: c.Emoji}); err != nil {
			s.log.Debug("cannot remove a choice's reaction", "error", s.classify(response, err))
			break
		}
	}
	return nil
}

// Delete refuses the first post of a thread, which would take everybody's replies with it.
func (s *service) Delete(ctx context.Context, id string) error {
	post, err := s.post(ctx, id)
	if err == nil && post.RootId == "" && post.ReplyCount > 0 {
		return fmt.Errorf("%w: the post has replies", mirror.ErrRefused)
	}
	if err == nil {
		err = s.classify(s.client.DeletePost(ctx, id))
	}
	if errors.Is(err, errNotFound) {
		return nil
	}
	return deniedAs(mirror.ErrRefused, err)
}

func (s *service) BlankFile(ctx context.Context, id string) error {
	if _, err := s.ownPost(ctx, id); err != nil {
		return err
	}
	return s.patch(ctx, id, &model.PostPatch{Message: new(escape(api.Elision)), FileIds: &model.StringArray{}})
}

// ownPost refuses a person's post, which a bot with an administrator's rights could otherwise put words into.
func (s *service) ownPost(ctx context.Context, id string) (*model.Post, error) {
	me, err := s.me(ctx)
	if err != nil {
		return nil, err
	}
	post, err := s.post(ctx, id)
	if err == nil && post.UserId != me.Id {
		err = fmt.Errorf("%w: the post is not the bot's", mirror.ErrRefused)
	}
	return post, deniedAs(mirror.ErrRefused, err)
}

func (s *service) patch(ctx context.Context, id string, patch *model.PostPatch) error {
	_, response, err := s.client.PatchPost(ctx, id, patch)
	return deniedAs(mirror.ErrRefused, s.classify(response, err))
}
