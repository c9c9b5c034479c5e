package server_test

import (
	"context"
	"net"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	st "uix.su/teamboard/server/servertest"
)

func dialSocket(t *testing.T, c *client.Client) *client.Socket {
	t.Helper()
	socket, err := c.Dial(t.Context(), client.SocketOptions{MinBackoff: time.Millisecond, MaxBackoff: 20 * time.Millisecond})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, socket.Close()) })
	return socket
}

func nextEvent(t *testing.T, sub *client.Subscription) api.Event {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), st.Patience)
	defer cancel()
	event, err := sub.Next(ctx)
	require.NoError(t, err)
	return event
}

// flakyLine is a client's network, which a test can break.
type flakyLine struct {
	dials atomic.Int32
	// loseReply makes the next bytes from the server vanish together with their connection.
	loseReply atomic.Bool
	current   atomic.Pointer[flakyConn]
}

func (l *flakyLine) client(url, token string) *client.Client {
	dial := func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, network, address)
		if err != nil {
			return nil, err
		}
		l.dials.Add(1)
		flaky := &flakyConn{conn, l}
		l.current.Store(flaky)
		return flaky, nil
	}
	return client.New(url, token, client.WithHTTPClient(&http.Client{Transport: &http.Transport{DialContext: dial}}))
}

func (l *flakyLine) cut() { _ = l.current.Load().Close() }

type flakyConn struct {
	net.Conn
	line *flakyLine
}

func (c *flakyConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if n > 0 && c.line.loseReply.Swap(false) {
		_ = c.Close()
		return 0, net.ErrClosed
	}
	return n, err
}
