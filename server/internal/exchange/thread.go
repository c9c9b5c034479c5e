package exchange

import (
	"context"
	"fmt"

	"uix.su/teamboard/server/internal/exchange/exchangedb"
	"uix.su/teamboard/server/internal/exchange/format"
)

// threads reads the words of some tasks' messages as an export comes to them, a page at a time.
type threads struct {
	db *exchangedb.Queries
	// messages are those yet to be written, by task and then oldest first. loaded holds the first few of them.
	messages []exchangedb.MessageSizesRow
	loaded   []exchangedb.MessagesRow
}

// of returns the thread of the task at an index. The tasks must be asked for in their order.
func (t *threads) of(ctx context.Context, index int) format.Thread {
	return func(write func(format.Comment) error) error {
		// PostgreSQL counts from one.
		for ; len(t.messages) > 0 && int(t.messages[0].Task) <= index+1; t.messages, t.loaded = t.messages[1:], t.loaded[1:] {
			if err := t.load(ctx); err != nil {
				return err
			}
			if m := t.loaded[0]; int(t.messages[0].Task) == index+1 {
				if err := write(format.Comment{Author: m.Author, Text: m.Text, At: m.At.UTC()}); err != nil {
					return err
				}
			}
		}
		return nil
	}
}

func (t *threads) load(ctx context.Context) (err error) {
	if len(t.loaded) > 0 {
		return nil
	}
	var seqs []int64
	for _, m := range t.messages[:pageOf(t.messages, func(m exchangedb.MessageSizesRow) int { return int(m.Bytes) })] {
		seqs = append(seqs, m.Seq)
	}
	if t.loaded, err = t.db.Messages(ctx, seqs); err == nil && len(t.loaded) != len(seqs) {
		err = fmt.Errorf("the log lacks some of the messages from %d on", seqs[0])
	}
	return err
}
