package search

import (
	"unicode/utf8"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/search/searchdb"
)

const (
	// One query looks through so many events, and stops after so many changes of text.
	spanEvents  = 20_000
	spanChanges = 500
	// batchBytes bounds the text that is held and written at once.
	batchBytes = 2 << 20
)

// batch is a stretch of the log, with what has changed its text there.
type batch struct {
	after, upto     int64
	tasks           []string
	messages, files bool
}

// batches divides the span that changes were listed for. There is always one, so that the position moves.
// A batch ends between two events, since the position cannot stand inside one.
func batches(changes []searchdb.ChangesRow, after, upto int64) []batch {
	if len(changes) == spanChanges {
		// The list was cut short, perhaps between two changes of its last event.
		upto = changes[len(changes)-1].Seq - 1
	}
	var all []batch
	b, bytes := batch{after: after}, 0
	for i, change := range changes {
		if change.Seq > upto {
			break
		}
		if bytes >= batchBytes && change.Seq > changes[i-1].Seq {
			b.upto = change.Seq - 1
			all, b, bytes = append(all, b), batch{after: b.upto}, 0
		}
		bytes += min(change.Bytes, maxBody*utf8.UTFMax)
		switch change.Kind {
		case api.HitTask:
			b.tasks = append(b.tasks, change.Task)
		case api.HitMessage:
			b.messages = true
		case api.HitFile:
			b.files, bytes = true, bytes+maxFileBytes
		}
	}
	b.upto = upto
	return append(all, b)
}
