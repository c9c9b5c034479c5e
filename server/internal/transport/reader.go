package transport

import (
	"net/http"

	"uix.su/teamboard/internal/words"
)

// reader says whom a request's refusals are worded for. A person is one who comes
// from a page of ours: with no token, and with a session or at least an origin.
func (t *Transport) reader(req *http.Request) words.Reader {
	return words.Reader{
		Language: words.Language(req.Header.Get("Accept-Language")),
		Person:   req.Header.Get("Authorization") == "" && (req.Header.Get("Origin") != "" || t.sessionToken(req) != ""),
	}
}
