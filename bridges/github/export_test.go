package github

import (
	"net/http"

	"uix.su/teamboard/server/forge"
)

// SetTransport has a host send its requests to the API through next.
func SetTransport(h forge.Host, next http.RoundTripper) { h.(*host).limits.next = next }
