package call

import (
	"encoding/base64"
	"encoding/json"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/feed"
	"uix.su/teamboard/server/internal/store"
)

type cursor[K any] struct {
	Epoch string `json:"e"`
	Key   K      `json:"k"`
}

// After returns the sort key that a page continues from, or nil for the first page.
func After[K any](tx *Tx, page api.Page) (*K, error) {
	if page.Cursor == "" {
		return nil, nil
	}
	var c cursor[K]
	raw, err := base64.RawURLEncoding.DecodeString(page.Cursor)
	if err != nil || json.Unmarshal(raw, &c) != nil || c.Epoch == "" || strings.Contains(string(raw), `\u0000`) {
		return nil, api.Invalid("cursor", "pass the next_cursor of the previous page unchanged")
	}
	if tx.Position.Epoch != c.Epoch {
		return nil, feed.ErrResync
	}
	return &c.Key, nil
}

// List makes a page from up to page.Size()+1 items; the extra one shows that
// more follow. key gives the sort key of items[i], which After hands back.
func List[T, K any](tx *Tx, page api.Page, items []T, key func(i int) K) (api.List[T], error) {
	return ListCut(tx, page, items, false, key)
}

// ListCut is List for items that store.CollectPage may have cut short.
func ListCut[T, K any](tx *Tx, page api.Page, items []T, cut bool, key func(i int) K) (api.List[T], error) {
	size := fitting(items[:min(len(items), page.Size())])
	return ListSized(tx, page, items[:size], cut || size < len(items), key)
}

// ListSized is ListCut for items that are known to fit in a page's bytes.
func ListSized[T, K any](tx *Tx, page api.Page, items []T, cut bool, key func(i int) K) (api.List[T], error) {
	size := min(len(items), page.Size())
	list := api.List[T]{Items: items[:size], Position: tx.Position}
	if size == 0 {
		list.Items = []T{}
	} else if cut || size < len(items) {
		raw, err := json.Marshal(cursor[K]{tx.Position.Epoch, key(size - 1)})
		if err != nil {
			return list, err
		}
		list.NextCursor = base64.RawURLEncoding.EncodeToString(raw)
	}
	return list, nil
}

// fitting counts the items that fit in a page's bytes. The first always does, so that paging goes on.
func fitting[T any](items []T) int {
	var size byteCount
	encoder := json.NewEncoder(&size)
	for i := range items {
		_ = encoder.Encode(&items[i]) // encoding the answer meets the same error
		if size > store.PageBytes && i > 0 {
			return i
		}
	}
	return len(items)
}

type byteCount int

func (c *byteCount) Write(p []byte) (int, error) {
	*c += byteCount(len(p))
	return len(p), nil
}
