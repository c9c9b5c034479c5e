package telegram

import (
	"fmt"
	"slices"
	"sync"

	"github.com/go-telegram/bot/models"
)

const (
	// supergroups have the ids below this one.
	supergroups = -1_000_000_000_000
	// mostSightings is how many messages are remembered.
	mostSightings = 500
)

// numbering follows the ids of messages. Each supergroup counts its own, and all other chats share the bot's one counter.
type numbering struct {
	mu sync.Mutex
	// shared is the newest id known on the bot's counter, and own that in the supergroup which was used last.
	shared, own int
	supergroup  int64
	sightings   []sighting
}

// sighting is a message that the bot has seen. Only one of its own has a digest.
type sighting struct {
	chat   int64
	id     int
	digest string
}

// counter names the counter of a chat.
func counter(chat int64) int64 {
	if chat < supergroups {
		return chat
	}
	return 0
}

// Count and ResumeCount carry the newest ids through a restart.
func (n *numbering) Count() string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return fmt.Sprint(n.shared, n.supergroup, n.own)
}

func (n *numbering) ResumeCount(count string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.shared, n.supergroup, n.own, n.sightings = 0, 0, 0, nil
	_, _ = fmt.Sscan(count, &n.shared, &n.supergroup, &n.own) // there is none at first
}

// newest returns an id that every later message of a chat will exceed, or 0 if none is known.
func (n *numbering) newest(chat int64) int {
	n.mu.Lock()
	defer n.mu.Unlock()
	switch counter(chat) {
	case 0:
		return n.shared
	case n.supergroup:
		return n.own
	}
	return 0
}

// advance notes a message's id, which was expected to exceed after. If it does not, the count was that of another bot.
func (n *numbering) advance(m *models.Message, after int) {
	n.mu.Lock()
	defer n.mu.Unlock()
	newest := &n.shared
	if counter(m.Chat.ID) != 0 {
		if newest = &n.own; n.supergroup != m.Chat.ID {
			n.supergroup, n.own = m.Chat.ID, 0
		}
	}
	if m.ID <= after || m.ID > *newest {
		*newest = m.ID
	}
}

func (n *numbering) remember(seen sighting) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.sightings = append(n.sightings[max(0, len(n.sightings)-mostSightings+1):], seen)
}

// recall finds the message that has an id on a chat's counter. It may stand in another chat.
func (n *numbering) recall(chat int64, id int) (sighting, bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, seen := range slices.Backward(n.sightings) {
		if seen.id == id && counter(seen.chat) == counter(chat) {
			return seen, true
		}
	}
	return sighting{}, false
}
