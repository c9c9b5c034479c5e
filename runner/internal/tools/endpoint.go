// Package tools serves the tracker's tools to one run's model. The model gets a
// token for this endpoint alone, and every write that it makes names the run.
package tools

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/mask"
	"uix.su/teamboard/mcp"
)

// ServerName is the name under which agents know the endpoint.
const ServerName = "tracker"

// Files stores files of the working directory, and returns their ids.
type Files interface {
	Upload(ctx context.Context, paths []string, attachments bool) ([]string, error)
}

// Work is what a work run has changed in its checkout.
type Work interface {
	// Commit pushes the work, and returns its head, which is empty if nothing has changed.
	// include names files that the setup changed, and that belong to the work all the same.
	Commit(ctx context.Context, result string, include []string) (head string, err error)
	// Save keeps unfinished work for the next run.
	Save(ctx context.Context)
}

// Inbox returns new messages, worded for the model, once each.
// steered says that the turn is about to be cancelled.
type Inbox interface {
	Unread(ctx context.Context) (text string, steered bool)
	// Hold leaves new messages with the tracker until release is called.
	Hold() (release func())
}

// Lease is told that the model has ended the run.
type Lease interface {
	Ended(api.EndReason)
}

// Options describe an Endpoint.
type Options struct {
	Caller api.Caller
	Level  api.Level
	Run    api.Run
	Files  Files
	Inbox  Inbox
	Lease  Lease
	// Work is set in a work run, the only kind that is offered task_submit.
	Work Work
	Mask *mask.Mask
	// Token is the bearer that the model must show; see NewToken.
	Token string
	// ReplyTo is the message that a reply run answers.
	ReplyTo int64
	// Question is the Ask that a reply run is for, and the only one that its model can answer.
	Question string
	// Adviser is the agent that gets a question, unless the model says who should.
	Adviser string
}

// NewToken makes a bearer for one run.
func NewToken() string { return rand.Text() }

// Endpoint is an MCP server on loopback.
type Endpoint struct {
	// URL is where it listens.
	URL string
	// Tools has the descriptions of what it offers, by name.
	Tools map[string]string

	options Options
	// life bounds writes in place of a request, whose client may give up in the middle of a push.
	life   context.Context
	stop   context.CancelFunc
	server *http.Server
	ending sync.Mutex

	ended, spoke, wrote atomic.Bool
	calls               atomic.Int32
}

// Serve starts an endpoint, whose calls work until ctx ends or it is closed.
func Serve(ctx context.Context, options Options) (*Endpoint, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	e := &Endpoint{URL: "http://" + listener.Addr().String() + "/mcp", Tools: map[string]string{}, options: options}
	for _, tool := range offered(options.Run, options.Question != "") {
		e.Tools[tool.Spec.ToolName()] = tool.Summary()
	}
	e.life, e.stop = context.WithCancel(ctx)
	tools := mcp.New(mcp.Options{Tools: offered(options.Run, options.Question != ""), Call: e.call, Trailer: e.trailer})
	e.server = &http.Server{Handler: tools.Handler(e.authenticate), ReadHeaderTimeout: time.Minute}
	go func() { _ = e.server.Serve(listener) }() // it returns when closed
	return e, nil
}

// Close ends the endpoint, and waits for a submission that is under way to give up.
func (e *Endpoint) Close() {
	e.stop()
	_ = e.server.Close() // only the listener could fail, and it is done with
	e.ending.Lock()
	defer e.ending.Unlock()
	e.ended.Store(true)
}

// Spoke reports whether the model has written in the run's own thread, or answered its question, since the last call.
func (e *Endpoint) Spoke() bool { return e.spoke.Swap(false) }

// Wrote reports whether the model has changed anything in the tracker.
func (e *Endpoint) Wrote() bool { return e.wrote.Load() }

// Busy reports whether the model is waiting for a tool's result.
func (e *Endpoint) Busy() bool { return e.calls.Load() > 0 }

func (e *Endpoint) authenticate(r *http.Request) (mcp.Session, error) {
	if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+e.options.Token)) != 1 {
		return mcp.Session{}, api.Errorf(api.CodeUnauthenticated, "send this run's token")
	}
	return mcp.Session{Caller: e.options.Caller, Level: e.options.Level}, nil
}

func (e *Endpoint) trailer(context.Context, api.Caller) string {
	if e.ended.Load() {
		return "This run has ended. Change nothing more, and end your turn now."
	}
	text, _ := e.options.Inbox.Unread(e.life)
	return text
}
