package transport

import (
	"encoding/json"
	"net/http"

	"uix.su/teamboard/api"
)

// Receive serves senders that are no members. handle judges the bearer secret by itself, and may then
// read the body. Its result is sent as JSON, and its error as a problem document.
func (t *Transport) Receive(pattern string, handle func(r *http.Request, secret string, body func() ([]byte, error)) (any, error)) {
	t.mount(pattern, func(w http.ResponseWriter, r *http.Request) error {
		result, err := handle(r, bearer(r), func() ([]byte, error) { return readBody(r, api.MaxRequestBytes) })
		if err != nil {
			return err
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(result) // The client may have gone.
		return nil
	})
}
