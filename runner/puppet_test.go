package runner_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/internal/double/scripted"
	"uix.su/teamboard/server/servertest"
)

// A puppet is a real ACP agent process whose every turn the test plays by hand.
type puppet struct {
	t       *testing.T
	address string
	turns   chan *turn
}

type args = map[string]any

type move struct {
	Verb, Name, Text string
	Args             args
}

type outcome struct{ Text, Err string }

type opening struct {
	Prompt, Dir, Model    string
	Number, Pictures, PID int
	Resumed               bool
}

// turn is the test's end of one prompt.
type turn struct {
	opening
	t       *testing.T
	conn    net.Conn
	decoder *json.Decoder
}

func newPuppet(t *testing.T) *puppet {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	p := &puppet{t: t, address: listener.Addr().String(), turns: make(chan *turn, 100)}
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			next := &turn{t: t, conn: conn, decoder: json.NewDecoder(conn)}
			if next.decoder.Decode(&next.opening) == nil {
				p.turns <- next
			}
		}
	}()
	return p
}

// next waits for a prompt that holds every one of the texts.
func (p *puppet) next(texts ...string) *turn {
	p.t.Helper()
	select {
	case next := <-p.turns:
		p.t.Cleanup(func() { _ = next.conn.Close() })
		for _, text := range texts {
			require.Contains(p.t, next.Prompt, text)
		}
		return next
	case <-time.After(servertest.Patience):
		require.FailNow(p.t, "no prompt came", "%q", texts)
		return nil
	}
}

func (u *turn) send(m move) {
	u.t.Helper()
	require.NoError(u.t, json.NewEncoder(u.conn).Encode(m))
}

func (u *turn) receive() outcome {
	u.t.Helper()
	var out outcome
	require.NoError(u.t, u.conn.SetReadDeadline(time.Now().Add(servertest.Patience)))
	require.NoError(u.t, u.decoder.Decode(&out))
	return out
}

func (u *turn) try(m move) outcome {
	u.t.Helper()
	u.send(m)
	return u.receive()
}

func (u *turn) do(m move) string {
	u.t.Helper()
	out := u.try(m)
	require.Empty(u.t, out.Err, out.Text)
	return out.Text
}

func (u *turn) say(text string) { u.t.Helper(); u.do(move{Verb: "say", Text: text}) }
func (u *turn) write(name, text string) {
	u.t.Helper()
	u.do(move{Verb: "write", Name: name, Text: text})
}
func (u *turn) end() { u.t.Helper(); u.send(move{Verb: "end"}) }

func (u *turn) shell(line string) string {
	u.t.Helper()
	return strings.TrimSpace(u.do(move{Verb: "shell", Text: line}))
}

func (u *turn) call(tool string, a args) string {
	u.t.Helper()
	return u.do(move{Verb: "call", Name: tool, Args: a})
}

// refused returns the error of a tool call that must fail.
func (u *turn) refused(tool string, a args) string {
	u.t.Helper()
	out := u.try(move{Verb: "call", Name: tool, Args: a})
	require.NotEmpty(u.t, out.Err, out.Text)
	return out.Err
}

func (u *turn) finish(tool string, a args) { u.t.Helper(); u.call(tool, a); u.end() }
func (u *turn) submit(result string)       { u.t.Helper(); u.finish("task_submit", args{"result": result}) }

// dies waits until the agent's process has gone, which closes its connection.
func (u *turn) dies() {
	u.t.Helper()
	require.NoError(u.t, u.conn.SetReadDeadline(time.Now().Add(servertest.Patience)))
	err := u.decoder.Decode(new(outcome))
	require.Error(u.t, err)
	require.NotErrorIs(u.t, err, os.ErrDeadlineExceeded)
}

// obey is the agent's end: it runs in the agent's process.
func obey(t *scripted.Turn) error {
	conn, err := net.Dial("tcp", t.Args[0])
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	encoder, decoder := json.NewEncoder(conn), json.NewDecoder(conn)
	err = encoder.Encode(opening{Prompt: t.Prompt, Dir: t.Dir, Model: t.Model, Number: t.Number, Pictures: t.Pictures, Resumed: t.Resumed, PID: os.Getpid()})
	for err == nil {
		var m move
		if err := decoder.Decode(&m); err != nil {
			return err
		}
		switch m.Verb {
		case "end":
			return nil
		case "fail":
			return errors.New(m.Text)
		case "await-cancel":
			<-t.Context().Done()
			return nil
		}
		text, failed := perform(t, m)
		out := outcome{Text: text}
		if failed != nil {
			out.Err = failed.Error()
		}
		err = encoder.Encode(out)
	}
	return err
}

func perform(t *scripted.Turn, m move) (string, error) {
	switch m.Verb {
	case "say":
		t.Say(m.Text)
	case "write":
		return "", t.Write(m.Name, m.Text)
	case "shell":
		return t.Shell(m.Text)
	case "call":
		return t.Call(m.Name, m.Args)
	case "tools":
		return strings.Join(t.Tools(), " "), nil
	case "spend":
		t.Spend(100, 20, 1.5)
	case "daemon":
		return strconv.Itoa(t.Daemon()), nil
	case "flood":
		t.Flood(20000)
	case "garbage":
		t.Garbage()
	case "crash":
		t.Crash()
	default:
		return "", fmt.Errorf("unknown move %s", m.Verb)
	}
	return "", nil
}
