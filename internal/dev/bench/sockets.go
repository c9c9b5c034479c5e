package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"time"

	"github.com/coder/websocket"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/dev/rig"
)

const (
	crowdSize       = 1000
	eventsPerSample = 20
	marker          = "to every socket"
)

func sockets(ctx context.Context, l *lab) error {
	if err := fanOut(ctx, l); err != nil {
		return err
	}
	l.stopServers()
	return idleAgents(ctx, l)
}

func (l *lab) emptyBoard(ctx context.Context) (*board, error) {
	template, err := l.seeded(ctx, 0)
	if err != nil {
		return nil, err
	}
	return l.serve(ctx, template)
}

// fanOut times a chat message from its request to each socket, its commit included.
func fanOut(ctx context.Context, l *lab) error {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	b, err := l.emptyBoard(ctx)
	if err != nil {
		return err
	}
	bare, err := l.startBare(ctx)
	if err != nil {
		return err
	}
	before, err := b.Memory()
	if err != nil {
		return err
	}
	ours, err := listen(ctx, b.URL()+"/api/v1/ws")
	if err != nil {
		return err
	}
	theirs, err := listen(ctx, bare)
	if err != nil {
		return err
	}
	frame := fmt.Appendf(nil, `{"jsonrpc":"2.0","method":"event","params":{"seq":1,"type":"message","at":"%s","actor":"owner","data":{"text":%q}}}`,
		time.Now().Format(time.RFC3339Nano), marker)
	m, err := l.interleave(map[string]measure{
		"tracker": spread(ours, func() error { return b.owner.Call(ctx, api.ChatSend.Name, api.ChatSendInput{Text: marker}, nil) }),
		"bare": spread(theirs, func() error {
			resp, err := http.Post(bare, "application/json", bytes.NewReader(frame))
			if err != nil {
				return err
			}
			return resp.Body.Close()
		}),
	})
	if err != nil {
		return err
	}
	after, err := b.Memory()
	within("One event to 1,000 sockets, p99, against a bare broadcast", m["tracker"], m["bare"], 3)
	under("Server memory for each socket", (after-before)/crowdSize/1024, 100, "KiB")
	return err
}

// listen subscribes a crowd of sockets, which report when each marked event arrives.
func listen(ctx context.Context, url string) (<-chan time.Time, error) {
	arrivals := make(chan time.Time, crowdSize)
	for range crowdSize {
		conn, _, err := websocket.Dial(ctx, url, &websocket.DialOptions{HTTPHeader: http.Header{"Authorization": {"Bearer " + rig.OwnerToken}}})
		if err != nil {
			return nil, err
		}
		if err := conn.Write(ctx, websocket.MessageText, []byte(`{"jsonrpc":"2.0","id":1,"method":"event.subscribe"}`)); err != nil {
			return nil, err
		}
		if _, _, err := conn.Read(ctx); err != nil {
			return nil, err
		}
		go func() {
			for {
				_, frame, err := conn.Read(ctx)
				if err != nil {
					return
				}
				if bytes.Contains(frame, []byte(marker)) {
					arrivals <- time.Now()
				}
			}
		}()
	}
	return arrivals, nil
}

func spread(arrivals <-chan time.Time, send func() error) measure {
	return func() (float64, error) {
		var delays []float64
		for range eventsPerSample {
			time.Sleep(50 * time.Millisecond)
			start := time.Now()
			if err := send(); err != nil {
				return 0, err
			}
			timeout := time.After(time.Minute)
			for range crowdSize {
				select {
				case at := <-arrivals:
					delays = append(delays, milliseconds(at.Sub(start)))
				case <-timeout:
					return 0, errors.New("a socket missed the event")
				}
			}
		}
		return quantile(delays, 0.99), nil
	}
}

// idleAgents counts the round trips to the database from a task's creation to its take, less those of an idle while.
func idleAgents(ctx context.Context, l *lab) error {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	b, err := l.emptyBoard(ctx)
	if err != nil {
		return err
	}
	progress("adding %d agents", crowdSize)
	agents, err := b.agents(ctx, "idle", crowdSize)
	if err != nil {
		return err
	}
	for _, agent := range agents { // an agent's first take records what it takes
		if _, err := api.TaskTake.Call(ctx, agent, api.TaskTakeInput{}); err != nil {
			return err
		}
	}
	links, err := dial(ctx, agents)
	if err != nil {
		return err
	}
	taken := make(chan error, crowdSize)
	for _, socket := range links {
		go func() {
			out, err := api.Taken{}, error(nil)
			for err == nil && out.Run == nil {
				out, err = api.TaskTake.Call(ctx, socket, api.TaskTakeInput{WaitSeconds: 50})
			}
			taken <- err
		}()
	}
	time.Sleep(5 * time.Second)
	queries := func(during func() error) measure {
		return func() (float64, error) {
			before, err := b.Metrics(ctx)
			window := time.After(2 * time.Second)
			err = errors.Join(err, during())
			<-window
			after, readErr := b.Metrics(ctx)
			return after["teamboard_db_queries_total"] - before["teamboard_db_queries_total"], errors.Join(err, readErr)
		}
	}
	m, err := l.interleave(map[string]measure{
		"idle": queries(func() error { return nil }),
		"one task": queries(func() error {
			if err := b.owner.Call(ctx, api.TaskCreate.Name, api.TaskCreateInput{Project: project, Title: "One", Status: api.StatusTodo}, nil); err != nil {
				return err
			}
			return <-taken
		}),
	})
	if err == nil {
		under("One new task among 1,000 waiting agents, up to its take", m["one task"]-m["idle"], 10, "queries")
	}
	return err
}

func (l *lab) startBare(ctx context.Context) (url string, err error) {
	address, err := rig.FreeAddress()
	if err != nil {
		return "", err
	}
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	process, err := rig.Start(l.log, []string{bareVariable + "=" + address}, self)
	if err != nil {
		return "", err
	}
	l.running = append(l.running, process)
	return "http://" + address, (&rig.Server{Process: process, Address: address}).AwaitReady(ctx)
}
