//go:build e2e

package faults

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/internal/dev/rig"
)

const (
	workers, writers, readers = 42, 4, 4
	// writeInterval bounds the load, so that the workers can keep up on a small machine.
	writeInterval = 200 * time.Millisecond
)

// crowd is the 50 clients. Their sockets repeat a call until it is answered.
type crowd struct {
	*world
	*history
	owner *client.Socket
	// lenient leaves strange answers to the checker, for a server that is broken on purpose.
	lenient atomic.Bool

	writing, working, reading             sync.WaitGroup
	stopWriting, stopWorking, stopReading context.CancelFunc
}

func newCrowd(w *world, seed uint64) *crowd {
	c := &crowd{world: w, history: newHistory(readers)}
	c.owner = c.dial(rig.OwnerToken)
	ctx := w.t.Context()
	_, err := api.ProjectCreate.Call(ctx, c.owner, api.ProjectCreateInput{Key: "WEB", Name: "Web", ProjectFields: api.ProjectFields{
		Policy: api.Set(api.PolicyPatch{HumanApprovals: api.Set(0)}), MaxAttempts: api.Set(1000),
	}})
	require.NoError(w.t, err)
	var writing, working, reading context.Context
	writing, c.stopWriting = context.WithCancel(ctx)
	working, c.stopWorking = context.WithCancel(ctx)
	reading, c.stopReading = context.WithCancel(ctx)
	w.t.Cleanup(func() { c.writing.Wait(); c.working.Wait(); c.reading.Wait() })
	for i := range workers {
		made, err := api.MemberCreate.Call(ctx, c.owner, api.MemberCreateInput{
			Name: fmt.Sprint("worker-", i), Kind: api.KindAgent, MemberFields: api.MemberFields{
				Projects: api.Set([]string{"WEB"}), DailyBudget: api.Set(api.BudgetPatch{Runs: api.Set(1_000_000)})},
		})
		require.NoError(w.t, err)
		socket := c.dial(made.Token)
		c.working.Go(func() { c.work(working, socket, rand.New(rand.NewPCG(seed, uint64(i)))) })
	}
	for i := range writers {
		socket := c.dial(rig.OwnerToken)
		c.writing.Go(func() { c.write(writing, socket, i) })
	}
	for i := range readers {
		socket := c.dial(rig.OwnerToken)
		c.reading.Go(func() { c.follow(reading, socket, i) })
	}
	return c
}

func (c *crowd) dial(token string) *client.Socket {
	socket, err := c.client(token).Dial(c.t.Context(), client.SocketOptions{KeepTrying: true, MaxBackoff: time.Second})
	require.NoError(c.t, err)
	c.t.Cleanup(func() { _ = socket.Close() })
	return socket
}

// expect fails the test for any answer but success and the allowed refusal.
func (c *crowd) expect(err error, allowed api.Code) (ok bool) {
	if err != nil && (allowed == "" || api.CodeOf(err) != allowed) && c.t.Context().Err() == nil && !c.lenient.Load() {
		c.t.Errorf("unexpected answer: %v", err)
	}
	return err == nil
}

// write adds tasks, some of them after the one before. Like work, it ends between calls, never inside one.
func (c *crowd) write(until context.Context, socket api.Caller, writer int) {
	var last []string
	for n := 0; until.Err() == nil; n++ {
		in := api.TaskCreateInput{Project: "WEB", Title: fmt.Sprintf("task %d of writer %d", n, writer), Status: api.StatusTodo}
		if n%4 == 3 {
			in.DependsOn = api.Set(last)
		}
		task, err := api.TaskCreate.Call(c.t.Context(), socket, in)
		c.wrote(in.Title, c.expect(err, ""))
		last = []string{task.Key}
		time.Sleep(writeInterval)
	}
}

func (c *crowd) work(until context.Context, socket api.Caller, random *rand.Rand) {
	ctx := c.t.Context()
	for until.Err() == nil {
		since := c.now()
		taken, err := api.TaskTake.Call(ctx, socket, api.TaskTakeInput{WaitSeconds: 2})
		if !c.expect(err, api.CodeLeaseLost) || taken.Run == nil {
			continue
		}
		run := taken.Run
		c.did(step{kind: "take", task: run.Task, run: run.ID}, since)
		if random.IntN(10) == 0 {
			c.freeze(socket, run.ID)
		}
		fenced := func(kind, operation string, in any) bool {
			since := c.now()
			ok := c.expect(socket.Call(ctx, operation, in, nil), api.CodeLeaseLost)
			c.did(step{kind: kind, task: run.Task, run: run.ID, lost: !ok}, since)
			return ok
		}
		text := "progress of " + run.ID
		c.wrote(text, fenced("write", api.ChatSend.Name, api.ChatSendInput{Write: api.Write{Run: run.ID}, Task: run.Task, Text: text}))
		if random.IntN(5) == 0 {
			fenced("release", api.TaskRelease.Name, api.TaskReleaseInput{RunWrite: api.RunWrite{Run: run.ID}})
		} else {
			fenced("submit", api.TaskSubmit.Name, api.TaskSubmitInput{RunWrite: api.RunWrite{Run: run.ID}, Result: "done"})
		}
	}
}

// freeze renews nothing until the run has expired, like a laptop that sleeps.
func (c *crowd) freeze(socket api.Caller, id string) {
	for {
		time.Sleep(time.Second)
		if run, err := api.RunGet.Call(c.t.Context(), socket, api.RunInput{Run: id}); !c.expect(err, "") || run.State == api.RunEnded {
			return
		}
	}
}

func (c *crowd) follow(ctx context.Context, socket *client.Socket, reader int) {
	events, err := socket.Subscribe(ctx, api.EventSubscribeInput{After: &c.base})
	for err == nil {
		var event api.Event
		if event, err = events.Next(ctx); err == nil {
			c.read(reader, event)
		}
	}
	if ctx.Err() == nil {
		c.t.Errorf("reader %d stopped: %v", reader, err)
	}
}

// finish lets the workers empty the board, and returns the whole log once every reader has it.
func (c *crowd) finish() (log []api.Event) {
	ctx := c.t.Context()
	c.stopWriting()
	c.writing.Wait()
	open := api.TaskListInput{TaskFilter: api.TaskFilter{Status: []api.Status{api.StatusTodo, api.StatusInProgress, api.StatusInReview}}}
	c.eventually("every task is done", func() bool {
		page, err := api.TaskList.Call(ctx, c.owner, open)
		return c.expect(err, "") && len(page.Items) == 0
	})
	c.stopWorking()
	c.working.Wait()
	for more := true; more; {
		page, err := api.EventList.Call(ctx, c.owner, api.EventListInput{After: new(c.base + int64(len(log))), Page: api.Page{Limit: api.MaxLimit}})
		require.NoError(c.t, err)
		log, more = append(log, page.Items...), page.NextCursor != ""
	}
	c.eventually("every reader has the log", func() bool {
		c.history.mu.Lock()
		defer c.history.mu.Unlock()
		for _, events := range c.readers {
			if len(events) == 0 || events[len(events)-1].Seq < c.base+int64(len(log)) {
				return false
			}
		}
		return true
	})
	c.stopReading()
	c.reading.Wait()
	return log
}

func (c *crowd) eventually(what string, holds func() bool) {
	require.Eventually(c.t, holds, 3*time.Minute, 200*time.Millisecond, what)
}
