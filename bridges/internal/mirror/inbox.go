package mirror

import (
	"cmp"
	"context"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/internal/richtext"
	"uix.su/teamboard/internal/words"
)

// inboxLines is how many items /inbox lists, and inboxCards how many of them get buttons.
const inboxLines, inboxCards = 20, 3

// inbox lists what needs the author, and shows the first few again with their buttons.
func (s *session) inbox(ctx context.Context, u Update) error {
	inbox, err := api.InboxList.Call(ctx, s.socket, api.InboxListInput{OnBehalfOf: s.writeFor(u).OnBehalfOf, Page: api.Page{Limit: inboxLines}})
	if err != nil {
		return err
	}
	if inbox.Count == 0 {
		return s.reply(ctx, u, card{text: richtext.Plain(s.say(words.New("room.inbox_empty")))})
	}
	cards := []card{{text: richtext.Bold(s.say(words.New("room.inbox", "count", inbox.Count)))}}
	for i, item := range inbox.Items {
		ask, message := cmp.Or(item.Ask, &api.Ask{}), cmp.Or(item.Message, &api.Event{})
		cards[0].text = richtext.Join("\n", cards[0].text, s.inboxLine(item))
		cards[0].listed = append(cards[0].listed, listedItem(cmp.Or(ask.Project, message.Project), ask.ID, message.Seq)...)
		if i >= inboxCards {
			continue
		}
		if c, err := s.inboxCard(ctx, item); err != nil {
			return err
		} else if c.text != nil {
			cards = append(cards, c)
		}
	}
	for _, c := range cards {
		if err := s.reply(ctx, u, c); err != nil {
			return err
		}
	}
	return nil
}

// inboxCard is empty for an item that asks for no decision.
func (s *session) inboxCard(ctx context.Context, item api.InboxItem) (card, error) {
	switch {
	case item.Ask != nil:
		// A reply to the copy answers the same event as one to the first post.
		c := s.askCard(*item.Ask)
		first, err := s.find(ctx, api.BridgeFindInput{Subject: c.about[0].Subject})
		for _, post := range first {
			c.about[0].Seq = cmp.Or(c.about[0].Seq, post.Seq)
		}
		return c, err
	case item.Kind == api.InboxPlan || item.Kind == api.InboxReview:
		task, err := api.TaskGet.Call(ctx, s.socket, api.TaskInput{Task: item.Task.Key})
		if err != nil {
			return card{}, err
		}
		return s.reviewCard(ctx, task), nil
	}
	return card{}, nil
}

func (s *session) inboxLine(item api.InboxItem) richtext.Text {
	var thread richtext.Text
	var text string
	switch {
	case item.Ask != nil:
		thread, text = s.askTasks(*item.Ask, 1), s.say(words.OfAsk(*item.Ask))
	case item.Message != nil:
		thread, text = s.thread(item.Message.Project, item.Message.Task), s.gist(*item.Message)
	case item.Wait != nil:
		thread, text = s.thread(item.Task.Project, item.Task.Key), s.hold(*item.Wait)
	default:
		thread, text = s.thread(item.Task.Project, item.Task.Key), item.Task.Title
	}
	return richtext.Join(" ", richtext.Plain(inboxSigns[item.Kind]), thread, richtext.Plain(clip(strings.Join(strings.Fields(text), " "), 100)))
}
