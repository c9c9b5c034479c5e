package call

import (
	"encoding/base64"
	"encoding/json"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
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
	if err != nil || json.Unmarshal(raw, &c) != nil || c.Epoch == "" || spellsNUL(string(raw)) {
		return nil, words.Invalid("cursor", "input.cursor")
	}
	if tx.Position.Epoch != c.Epoch {
		return nil, feed.ErrResync
	}
	return &c.Key, nil
}

// spellsNUL reports JSON with a character that PostgreSQL refuses. After an escaped backslash, the same letters are only letters.
func spellsNUL(text string) bool {
	return strings.Contains(strings.ReplaceAll(text, `\\`, ""), `\u0000`)
}

// List makes a page from up to page.Size()+1 items; the extra one shows that
// more follow. key gives the sort key of items[i], which After hands back.
func List[T, K any](tx *Tx, page api.Page, items []T, key func(i int) K) (api.List[T], error) {
	return ListCut(tx, page, items, false, key)
}

// ListCut is List for items that store.CollectPage may have cut short.
func ListCut[T, K any](tx *Tx, page api.Page, items []T, cut bool, key func(i int) K) (api.List[T], error) {
	fitting, _ := Fit(items[:min(len(items), page.Size())], store.PageBytes)
	return ListSized(tx, page, fitting, cut || len(fitting) < len(items), key)
}

// ListSized is ListCut for items that are known to fit in a page's bytes.
func ListSized[T, K any](tx *Tx, page api.Page, items []T, cut bool, key func(i int) K) (list api.List[T], err error) {
	size := min(len(items), page.Size())
	list = api.List[T]{Items: items[:size], Position: tx.Position}
	if size == 0 {
		list.Items = []T{}
	} else if cut || size < len(items) {
		list.NextCursor, err = Cursor(tx, key(size-1))
	}
	return list, err
}

// Cursor wraps a sort key for After.
func Cursor[K any](tx *Tx, key K) (string, error) {
	raw, err := json.Marshal(cursor[K]{tx.Position.Epoch, key})
	return base64.RawURLEncoding.EncodeToString(raw), err
}

// Fit returns the first items that together take at most so many bytes of a reply,
// and the bytes that they take. The first item always fits, so that paging goes on.
func Fit[T any](items []T, bytes int) (fitting []T, taken int) {
	var size byteCount
	encoder := json.NewEncoder(&size)
	for i := range items {
		_ = encoder.Encode(&items[i]) // encoding the answer meets the same error
		if int(size) > bytes && i > 0 {
			return items[:i], taken
		}
		taken = int(size)
	}
	return items, taken
}

type byteCount int

func (c *byteCount) Write(p []byte) (int, error) {
	*c += byteCount(len(p))
	return len(p), nil
}
