package mattermost

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"sync"

	"github.com/mattermost/mattermost/server/public/model"

	"uix.su/teamboard/bridges/internal/mirror"
)

// directory remembers users and channels by their ids, until the next inspection.
type directory struct{ users, channels sync.Map }

func (d *directory) forgetNames() {
	d.users.Clear()
	d.channels.Clear()
}

func (s *service) me(ctx context.Context) (*model.User, error) { return s.user(ctx, model.Me) }

func (s *service) user(ctx context.Context, id string) (*model.User, error) {
	if known, ok := s.users.Load(id); ok {
		return known.(*model.User), nil
	}
	user, response, err := s.client.GetUser(ctx, id, "")
	if err == nil {
		s.users.Store(id, user)
	}
	return user, s.classify(response, err)
}

func (s *service) channel(ctx context.Context, id string) (*model.Channel, error) {
	if known, ok := s.channels.Load(id); ok {
		return known.(*model.Channel), nil
	}
	channel, response, err := s.client.GetChannel(ctx, id)
	if err == nil {
		s.channels.Store(id, channel)
	}
	return channel, s.classify(response, err)
}

// channelsOf reads the answer itself. For a user in no channel the server begins a list, and then writes its refusal into that.
func (s *service) channelsOf(ctx context.Context, user string) (channels []*model.Channel, err error) {
	response, err := s.client.DoAPIGet(ctx, "/users/"+user+"/channels", "")
	if err != nil {
		return nil, s.classify(model.BuildResponse(response), err)
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	if err == nil && !bytes.HasPrefix(body, []byte(`[{"id":"app.channel.get_channels.not_found`)) {
		err = json.Unmarshal(body, &channels)
	}
	return channels, s.classify(nil, err)
}

// person describes an account, and says whether it is a bot's. One that the bot may not look up goes by its id.
func (s *service) person(ctx context.Context, id string) (person mirror.Person, isBot bool, err error) {
	user, err := s.user(ctx, id)
	if isDenied(err) {
		return mirror.Person{ID: id, Name: id}, false, nil
	} else if err != nil {
		return person, false, err
	}
	return mirror.Person{ID: id, Handle: user.Username, Name: cmp.Or(user.GetFullName(), user.Username)}, user.IsBot, nil
}
