package call

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/feed"
)

type cursor[K any] struct {
	Epoch string `json:"e"`
	Key   K      `json:"k"`
}

// After returns the sort key that a page continues from, or nil for the first page.
func After[K any](ctx context.Context, tx *Tx, page api.Page) (*K, error) {
	if page.Cursor == "" {
		return nil, nil
	}
	var c cursor[K]
	raw, err := base64.RawURLEncoding.DecodeString(page.Cursor)
	if err != nil || json.Unmarshal(raw, &c) != nil || c.Epoch == "" || strings.Contains(string(raw), `\u0000`) {
		return nil, api.Invalid("cursor", "pass the next_cursor of the previous page unchanged")
	}
	at, err := tx.Position(ctx)
	if err == nil && at.Epoch != c.Epoch {
		err = feed.ErrResync
	}
	return &c.Key, err
}

// List makes a page from up to page.Size()+1 items; the extra one shows that
// more follow. key gives the sort key of items[i], which After hands back.
func List[T, K any](ctx context.Context, tx *Tx, page api.Page, items []T, key func(i int) K) (api.List[T], error) {
	at, err := tx.Position(ctx)
	list := api.List[T]{Items: items, Position: at}
	if items == nil {
		list.Items = []T{}
	}
	if size := page.Size(); err == nil && len(items) > size {
		var raw []byte
		raw, err = json.Marshal(cursor[K]{at.Epoch, key(size - 1)})
		list.Items, list.NextCursor = items[:size], base64.RawURLEncoding.EncodeToString(raw)
	}
	return list, err
}
