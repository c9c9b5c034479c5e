package mirror

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/internal/richtext"
)

// A listing, such as a report or an inbox, quotes many things and stands for none. It has a record for
// each, by which it is withdrawn when that loses words. Only an id tells such records apart, so each
// has one of its own, which ends in the post's.
const (
	subjectListed = "listed "
	listedIn      = " listed in "
	// mostListed keeps a post's records within one bridge.save.
	mostListed = 400
)

func listedTask(key string) string   { return subjectListed + "task " + key }
func listedAsk(id string) string     { return subjectListed + "ask " + id }
func listedMessage(seq int64) string { return subjectListed + "message " + strconv.FormatInt(seq, 10) }

// listedTasks names the tasks whose keys stand in a text.
func listedTasks(text richtext.Text) (listed []api.BridgeMessage) {
	for _, key := range slices.Compact(slices.Sorted(slices.Values(taskKey.FindAllString(text.String(), -1)))) {
		listed = append(listed, api.BridgeMessage{Subject: listedTask(clip(key, 40))})
	}
	return listed
}

// listedItem names the Ask or the message that an item of a listing quotes, if any.
func listedItem(project, ask string, seq int64) []api.BridgeMessage {
	switch {
	case ask != "":
		return []api.BridgeMessage{{Project: project, Subject: listedAsk(ask)}}
	case seq != 0:
		return []api.BridgeMessage{{Project: project, Subject: listedMessage(seq)}}
	}
	return nil
}

// records returns all that is saved about one message of a card.
func (c card) records(id string) []api.BridgeMessage {
	for i := range c.about {
		c.about[i].ID, c.about[i].PrivateTo = id, c.privateTo
	}
	records := slices.Clone(c.about)
	for i, listed := range c.listed[:min(len(c.listed), mostListed)] {
		listed.ID, listed.PrivateTo = strconv.Itoa(i)+listedIn+id, c.privateTo
		records = append(records, listed)
	}
	return records
}

// postID returns the message on the service that a record is about.
func postID(record api.BridgeMessage) string {
	if _, id, listed := strings.Cut(record.ID, listedIn); listed {
		return id
	}
	return record.ID
}

// withdrawListings removes the listings that quote one of these things, wherever they were posted.
func (p *publisher) withdrawListings(ctx context.Context, subjects ...string) error {
	for _, subject := range subjects {
		found, err := p.findAnywhere(ctx, api.BridgeFindInput{Subject: subject})
		if err == nil {
			err = p.withdrawForGood(ctx, found)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// withdrawForGood also takes the posts' subjects away, so that no later erasure spends the room's time on them.
func (p *publisher) withdrawForGood(ctx context.Context, posts []api.BridgeMessage) error {
	if err := p.withdraw(ctx, posts...); err != nil || len(posts) == 0 {
		return err
	}
	for i := range posts {
		posts[i].Subject = ""
	}
	return p.save(ctx, nil, posts...)
}
