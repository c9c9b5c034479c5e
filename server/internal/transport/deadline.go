package transport

import (
	"io"
	"net"
	"net/http"
	"time"
)

// A transfer may last any time, but not stand still: these time-outs are on
// progress, so they drop a stalled client and spare a 2 GiB file.

// pacedListener's connections give up on a peer that has stopped reading.
type pacedListener struct {
	net.Listener
	stall time.Duration
}

func (l pacedListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return pacedConn{conn, l.stall}, nil
}

type pacedConn struct {
	net.Conn
	stall time.Duration
}

const writeStep = 64 << 10

func (c pacedConn) Write(p []byte) (written int, err error) {
	for written < len(p) && err == nil {
		if err := c.SetWriteDeadline(time.Now().Add(c.stall)); err != nil {
			return written, err
		}
		var n int
		n, err = c.Conn.Write(p[written:min(written+writeStep, len(p))])
		written += n
	}
	return written, err
}

// CloseWrite lets net/http deliver a refusal to a client that is still sending.
func (c pacedConn) CloseWrite() error {
	if tcp, ok := c.Conn.(*net.TCPConn); ok {
		return tcp.CloseWrite()
	}
	return nil
}

// pacedBody gives up on a peer that has stopped sending.
type pacedBody struct {
	io.ReadCloser
	control *http.ResponseController
	stall   time.Duration
}

func newPacedBody(w http.ResponseWriter, body io.ReadCloser, stall time.Duration) pacedBody {
	b := pacedBody{body, http.NewResponseController(w), stall}
	// net/http drains the body of a request that is refused unread.
	_ = b.control.SetReadDeadline(time.Now().Add(stall))
	return b
}

func (b pacedBody) Read(p []byte) (int, error) {
	_ = b.control.SetReadDeadline(time.Now().Add(b.stall))
	n, err := b.ReadCloser.Read(p)
	if err == io.EOF {
		// A deadline that passed now would cancel a call that is waiting for work.
		_ = b.control.SetReadDeadline(time.Time{})
	}
	return n, err
}
