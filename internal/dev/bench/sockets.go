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
	if err := broadcast(ctx, l); err != nil {
		return err
	}
	l.stopServers()
	return idleAgents(ctx, l)
}

// broadcast times a chat message from its request to each socket, its commit included.
func broadcast(ctx context.Context, l *lab) error {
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
	within("One event to 1,000 sockets, p99, against a bare broadcast", m["tracker"], m["bare"], 3, "ms")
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

// idleAgents shows that the cost of handing out a task does not grow with the agents that wait for one.
func idleAgents(ctx context.Context, l *lab) error {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	many, err := l.amongWaiting(ctx, crowdSize)
	if err != nil {
		return err
	}
	few, err := l.amongWaiting(ctx, 10)
	if err != nil {
		return err
	}
	m, err := l.interleave(map[string]measure{"many waiting": many, "few waiting": few})
	if err == nil {
		within("One new task among 1,000 waiting agents, taken and indexed, against 10 agents", m["many waiting"], m["few waiting"], 1.25, "queries")
	}
	return err
}

// amongWaiting measures the round trips of a task's creation and take, on a board where agents wait for work.
func (l *lab) amongWaiting(ctx context.Context, count int) (measure, error) {
	b, err := l.emptyBoard(ctx)
	if err != nil {
		return nil, err
	}
	progress("adding %d agents", count)
	agents, err := b.agents(ctx, "idle", count)
	if err != nil {
		return nil, err
	}
	for _, agent := range agents { // an agent's first take records what it takes
		if _, err := api.TaskTake.Call(ctx, agent, api.TaskTakeInput{Kinds: kinds}); err != nil {
			return nil, err
		}
	}
	links, err := dial(ctx, agents)
	if err != nil {
		return nil, err
	}
	type taker struct {
		socket api.Caller
		err    error
	}
	takers := make(chan taker, count)
	wait := func(socket api.Caller) {
		out, err := api.Taken{}, error(nil)
		for err == nil && out.Run == nil {
			out, err = api.TaskTake.Call(ctx, socket, api.TaskTakeInput{Kinds: kinds, WaitSeconds: 50})
		}
		takers <- taker{socket, err}
	}
	for _, socket := range links {
		go wait(socket)
	}
	time.Sleep(5 * time.Second)
	return func() (float64, error) {
		var winner taker
		spent, err := b.costOf(ctx, func() error {
			if err := b.owner.Call(ctx, api.TaskCreate.Name, api.TaskCreateInput{Project: project, Title: "One", Status: api.StatusTodo}, nil); err != nil {
				return err
			}
			winner = <-takers
			return winner.err
		})
		if err == nil {
			go wait(winner.socket)
		}
		return spent.queries, err
	}, nil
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
