package mattermost

import (
	"fmt"
	"maps"
)

// overlap is how far before its place the bridge reads, in milliseconds, since a post may be committed after a later one.
const overlap = 60_000

// place is how far the bridge has read. The room has a bookmark of its own, which moves only when the room is read.
// So it waits while the bot is not a member there, however much is written elsewhere.
type place struct {
	room             string
	inRoom, anywhere bookmark
	// offers makes the cursor differ whenever there is something to confirm.
	offers int64
}

// bookmark goes by the server's clock. All that happened up to at has been offered.
type bookmark struct {
	at int64
	// reached is where it moves once the queue is out.
	reached int64
	// queued holds the times of the changes within the overlap, by their keys.
	queued map[string]int64
}

func placeAt(at int64) place {
	return place{inRoom: bookmark{queued: map[string]int64{}}, anywhere: bookmark{at: at, queued: map[string]int64{}}}
}

func (p *place) cursor() string {
	return fmt.Sprint(p.anywhere.at, " ", p.offers, " ", p.inRoom.at, " ", p.room)
}

func placeOf(cursor string) (p place, ok bool) {
	p = placeAt(0)
	read, _ := fmt.Sscan(cursor, &p.anywhere.at, &p.offers, &p.inRoom.at, &p.room) // there may be no room yet
	return p, read > 0
}

// enter starts a new room's bookmark from where it has been read as one channel among others.
func (p *place) enter(room string) {
	if room != p.room {
		p.room, p.inRoom = room, p.anywhere
		p.inRoom.queued = maps.Clone(p.anywhere.queued)
	}
}

func (p *place) in(channel string) *bookmark {
	if channel == p.room {
		return &p.inRoom
	}
	return &p.anywhere
}

func (b *bookmark) from() int64 { return b.at - overlap }

// admit reports a change that has yet to be queued.
func (b *bookmark) admit(c change) bool {
	if _, known := b.queued[c.key]; known || c.at <= b.from() {
		return false
	}
	b.queued[c.key] = c.at
	return true
}

func (b *bookmark) move() {
	if b.reached > b.at {
		b.at = b.reached
		maps.DeleteFunc(b.queued, func(_ string, at int64) bool { return at <= b.from() })
	}
}
