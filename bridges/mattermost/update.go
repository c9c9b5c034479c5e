package mattermost

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/mattermost/mattermost/server/public/model"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/internal/mirror"
	"uix.su/teamboard/bridges/internal/richtext"
)

// convert reports false for a change that means nothing to the board.
func (s *service) convert(ctx context.Context, c change) (u mirror.Update, wanted bool, err error) {
	channel, err := s.channel(ctx, c.post.ChannelId)
	if err != nil {
		return u, false, err
	}
	switch c.kind {
	case reacted:
		u, wanted, err = s.reaction(ctx, c)
	case deleted:
		u, err = s.deletion(ctx, c.post)
		wanted = true
	default:
		u, err = s.message(ctx, c)
		wanted = true
	}
	u.Key, u.Private = c.key, channel.Type == model.ChannelTypeDirect
	u.Room = api.BridgeRoom{ID: channel.Id, Title: cmp.Or(channel.DisplayName, u.From.Name)}
	// Only a person has a chat of their own with the bot.
	return u, wanted && (!u.Private || u.From.ID != programAccount), err
}

// deletion has an author only if they deleted this very post, and not the first of its thread, which takes all replies along.
func (s *service) deletion(ctx context.Context, post *model.Post) (mirror.Update, error) {
	u := mirror.Update{Message: post.Id, Deleted: true}
	root, err := s.rootOf(ctx, post.ChannelId, post.RootId)
	if root == post.RootId && post.GetProp(model.PostPropsDeleteBy) == post.UserId && !byProgram(post) {
		u.From.ID = post.UserId
	}
	return u, err
}

func (s *service) reaction(ctx context.Context, c change) (mirror.Update, bool, error) {
	data, counts := choicesOf(c.post).byEmoji(c.reaction.EmojiName)
	if !counts {
		return mirror.Update{}, false, nil
	}
	from, isBot, err := s.person(ctx, c.reaction.UserId)
	return mirror.Update{From: from, Message: c.post.Id, Press: c.key, Data: data}, !isBot, err
}

func (s *service) message(ctx context.Context, c change) (mirror.Update, error) {
	me, err := s.me(ctx)
	if err != nil {
		return mirror.Update{}, err
	}
	u, err := s.contentOf(ctx, c.post)
	if err != nil {
		return u, err
	}
	u.Edited, u.Reworded = c.kind == edited, c.kind == written && c.post.EditAt != 0
	if u.From.ID != programAccount {
		if command, rest, ok := cutCommand(u.Text.String(), me.Username); ok {
			u.Command, u.Text = command, richtext.Plain(rest)
		}
	}
	if c.post.RootId != "" && !u.Edited {
		if err := s.placeInThread(ctx, &u, c.post, me.Id); err != nil || u.Press != "" {
			return u, err
		}
	}
	quoted, err := s.previewIn(ctx, c.post)
	switch bare := len(u.Files) == 0 && u.Command == "" && u.From.ID != programAccount && onlyPermalink.MatchString(u.Text.String()); {
	case bare && quoted != nil:
		u.Origin, u.Text, u.Files, u.Unreadable = quoted.Origin, quoted.Text, quoted.Files, quoted.Unreadable
	case bare:
		u.Origin = "Mattermost" // the link is all that may be shown
	case quoted != nil:
		u.Replied, u.External = quoted, true
	}
	return u, err
}

// onlyPermalink is a forward without a comment, which holds no word of its sender's.
var onlyPermalink = regexp.MustCompile(`^\s*https?://\S+/pl/[a-z0-9]{26}\s*$`)

// placeInThread finds what a reply answers. A thread is flat, so that is the last post before it by somebody else.
// A command is about the thread's first post, and a reply that names one of that post's choices picks it.
func (s *service) placeInThread(ctx context.Context, u *mirror.Update, post *model.Post, bot string) error {
	u.Thread, u.ReplyTo = post.RootId, post.RootId
	thread, response, err := s.client.GetPostThread(ctx, post.RootId, "", false)
	if err = s.classify(response, err); isDenied(err) {
		return nil
	} else if err != nil {
		return err
	}
	root := thread.Posts[post.RootId]
	switch {
	case root == nil:
		return nil
	case u.Command != "" && root.UserId != bot:
		replied, err := s.contentOf(ctx, root)
		u.Replied = &replied
		return err
	case u.Command != "":
		return nil
	case root.UserId == bot && u.From.ID != programAccount && len(u.Files) == 0:
		if data, ok := choicesOf(root).byWords(u.Text.String()); ok {
			*u = mirror.Update{From: u.From, Message: root.Id, Press: post.Id, Data: data, Reworded: u.Reworded}
			return nil
		}
	}
	last := root
	for _, other := range thread.Posts {
		if other.UserId != post.UserId && other.CreateAt > last.CreateAt && other.CreateAt < post.CreateAt {
			last = other
		}
	}
	u.ReplyTo = last.Id
	return nil
}

var commandPattern = regexp.MustCompile(`^\s*(?:@([\w.-]+):?\s+)?([!/]?)([A-Za-z]+)(?:\s+|$)`)

// plainArgument is what may follow a command that has no prefix: one word at most, or a key and then anything.
var plainArgument = regexp.MustCompile(`^(?:\S*\s*$|[A-Z][A-Z0-9]+(?:-\d+)?\s)`)

// cutCommand reads "!task …" or "@bot status". It also takes a slash, which arrives if a space stands before it.
// A sentence to the bot that only starts with a command's name is none.
func cutCommand(text, botName string) (command, rest string, ok bool) {
	match := commandPattern.FindStringSubmatch(text)
	if match == nil {
		return "", "", false
	}
	addressee, prefix, command := match[1], match[2], strings.ToLower(match[3])
	rest, named := text[len(match[0]):], strings.EqualFold(addressee, botName)
	forBot := prefix != "" && (named || addressee == "") || named && plainArgument.MatchString(rest)
	known := command == dialect.Connect || slices.ContainsFunc(mirror.Commands(""), func(c mirror.Command) bool { return c.Name == command })
	return command, rest, forBot && known
}
