// Package probe is the request by which `teamboard doctor` sees what reaches the server through its public URL.
package probe

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

const (
	// Path is that of the socket, since a proxy may pass WebSocket there alone.
	Path = "/api/v1/ws"
	// Header makes a request for Path a probe, whatever its value. With an upgrade, the Echo is the socket's one message.
	Header = "Teamboard-Probe"
)

// Key is the probe's bearer token. It comes from the board's database, where a doctor can read it without writing anything.
func Key(epoch string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte("probe "+epoch))) }

// Echo is the server's answer.
type Echo struct {
	// Keyed says that a bearer token arrived, and Ours that it was this board's Key. The rest is told only then.
	Keyed bool `json:"keyed"`
	Ours  bool `json:"ours"`

	Version   string `json:"version,omitempty"`
	PublicURL string `json:"public_url,omitempty"`
	// Peer is the address and port that the request came from, and Trusted says that --trusted-proxy covers it.
	Peer         string   `json:"peer,omitempty"`
	Trusted      bool     `json:"trusted,omitempty"`
	ForwardedFor []string `json:"forwarded_for,omitempty"`
}

// Dial sends a probe as a WebSocket. It waits for the Echo too, since a proxy may pass the handshake and then nothing.
func Dial(ctx context.Context, client *http.Client, address string, header http.Header) error {
	conn, _, err := websocket.Dial(ctx, address+Path, &websocket.DialOptions{HTTPClient: client, HTTPHeader: header})
	if err != nil {
		return err
	}
	defer func() { _ = conn.CloseNow() }()
	return wsjson.Read(ctx, conn, new(Echo))
}
