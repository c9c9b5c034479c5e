// Package relay lets an agent that has only stdio MCP use a server that speaks HTTP.
package relay

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"
)

const (
	flag = "--mcp-relay"
	// targetName is the variable that holds the target, whose headers must stay out of the process list.
	targetName = "TEAMBOARD_RELAY"
)

type target struct {
	URL     string
	Headers map[string]string
}

// Any program that imports this package can be the relay, so the runner stays one file.
func init() {
	if len(os.Args) != 2 || os.Args[1] != flag {
		return
	}
	var to target
	err := json.Unmarshal([]byte(os.Getenv(targetName)), &to)
	if err == nil {
		err = serve(context.Background(), to, os.Stdin, os.Stdout)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "MCP relay:", err)
		os.Exit(1)
	}
	os.Exit(0)
}

// Command returns the arguments and the variables that start a runner's program as the relay to a server.
func Command(program, url string, headers map[string]string) (args []string, env map[string]string) {
	to, _ := json.Marshal(target{URL: url, Headers: headers}) // strings always encode
	return []string{program, flag}, map[string]string{targetName: string(to)}
}

type relay struct {
	server *transport.StreamableHTTP

	writing sync.Mutex
	out     *json.Encoder
}

// serve relays until the input ends and every request has its answer.
func serve(ctx context.Context, to target, in io.Reader, out io.Writer) error {
	server, err := transport.NewStreamableHTTP(to.URL, transport.WithHTTPHeaders(to.Headers))
	if err != nil {
		return err
	}
	r := &relay{server: server, out: json.NewEncoder(out)}
	server.SetNotificationHandler(func(n mcp.JSONRPCNotification) { r.write(n) })
	if err := server.Start(ctx); err != nil {
		return err
	}
	defer func() { _ = server.Close() }()
	var requests sync.WaitGroup
	defer requests.Wait()
	for messages := json.NewDecoder(in); ; {
		var raw json.RawMessage
		if err := messages.Decode(&raw); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		var message struct {
			ID     mcp.RequestId   `json:"id"`
			Method string          `json:"method"`
			Params json.RawMessage `json:"params"`
		}
		var notification mcp.JSONRPCNotification
		switch {
		case json.Unmarshal(raw, &message) != nil || message.Method == "":
			r.write(mcp.NewJSONRPCError(message.ID, mcp.INVALID_REQUEST, "not a request or a notification", nil))
		case !message.ID.IsNil():
			request := transport.JSONRPCRequest{JSONRPC: mcp.JSONRPC_VERSION, ID: message.ID, Method: message.Method}
			if message.Params != nil {
				request.Params = message.Params
			}
			// Apart, since a tool may wait for a person while others are called.
			requests.Go(func() { r.ask(ctx, request) })
		case json.Unmarshal(raw, &notification) == nil:
			_ = server.SendNotification(ctx, notification) // nobody waits for its outcome
		}
	}
}

func (r *relay) ask(ctx context.Context, request transport.JSONRPCRequest) {
	answer, err := r.server.SendRequest(ctx, request)
	if err != nil {
		r.write(mcp.NewJSONRPCError(request.ID, mcp.INTERNAL_ERROR, err.Error(), nil))
		return
	}
	var hello struct{ ProtocolVersion string }
	if request.Method == string(mcp.MethodInitialize) && json.Unmarshal(answer.Result, &hello) == nil {
		r.server.SetProtocolVersion(hello.ProtocolVersion)
	}
	// A refusal of the HTTP request itself may carry no id, and the agent would wait for ever.
	answer.JSONRPC, answer.ID = mcp.JSONRPC_VERSION, request.ID
	r.write(answer)
}

func (r *relay) write(message any) {
	r.writing.Lock()
	defer r.writing.Unlock()
	_ = r.out.Encode(message) // an agent that has gone closes the input too
}
