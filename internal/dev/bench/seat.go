package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"

	"uix.su/teamboard/api"
)

// seat is one client of a measurement: an agent with both transports, and the owner on a connection of its own.
type seat struct {
	owner, agent, socket api.Caller
	// made numbers the new tasks of all seats.
	made *atomic.Int64
}

func (s seat) takeOverSocket(ctx context.Context) error {
	_, err := take(ctx, s.socket)
	return err
}

func (s seat) takeOverHTTP(ctx context.Context) error {
	_, err := take(ctx, s.agent)
	return err
}

func (s seat) create(ctx context.Context) error { return s.createWith(ctx, api.TaskFields{}) }

func (s seat) createWith(ctx context.Context, fields api.TaskFields) error {
	in := api.TaskCreateInput{Project: project, Title: title(int(s.made.Add(1))), Status: api.StatusTodo, TaskFields: fields}
	return s.owner.Call(ctx, api.TaskCreate.Name, in, nil)
}

func (s seat) list(ctx context.Context) error {
	return s.owner.Call(ctx, api.TaskList.Name, api.TaskListInput{TaskFilter: api.TaskFilter{Status: []api.Status{api.StatusTodo}}}, nil)
}

// life takes a task from its creation to done, in seven calls. The new task is
// more urgent than the board's own, so the agents work on what the seats create.
func (s seat) life(ctx context.Context) error {
	if err := s.createWith(ctx, api.TaskFields{Priority: api.Set(0)}); err != nil {
		return err
	}
	run, err := take(ctx, s.agent)
	for batch := 0; batch < 3 && err == nil; batch++ {
		err = appendBatch(ctx, s.agent, run, batch)
	}
	if err != nil {
		return err
	}
	task, err := submit(ctx, s.agent, run)
	if err != nil {
		return err
	}
	return approve(ctx, s.owner, task)
}

// take decodes only the run's id, since the clients share the server's processors.
func take(ctx context.Context, agent api.Caller) (run string, err error) {
	var taken struct{ Run struct{ ID string } }
	if err := agent.Call(ctx, api.TaskTake.Name, api.TaskTakeInput{Kinds: kinds}, &taken); err != nil || taken.Run.ID != "" {
		return taken.Run.ID, err
	}
	return "", errors.New("the ready tasks ran out; raise -tasks or shorten -period")
}

var batchEntries = []api.Entry{
	{Kind: api.EntryThought, Text: "The export lacks a header row, so I will look at the writer."},
	{Kind: api.EntryTool, ID: "read", Text: "Read export.go", Status: "completed", Input: "export.go", Output: strings.Repeat("a line of the file\n", 20)},
	{Kind: api.EntryText, Text: "The writer now begins with the names of the columns."},
}

// appendBatch adds a run's nth batch of transcript, counted from 0, with its usage so far.
func appendBatch(ctx context.Context, agent api.Caller, run string, n int) error {
	sent := int64(n + 1)
	return agent.Call(ctx, api.RunAppend.Name, api.RunAppendInput{
		RunWrite: api.RunWrite{Run: run}, Index: n * len(batchEntries), Entries: batchEntries,
		Usage: &api.Usage{InputTokens: 4000 * sent, OutputTokens: 300 * sent, CostUSD: new(0.0165 * float64(sent))},
	}, nil)
}

func submit(ctx context.Context, agent api.Caller, run string) (api.Task, error) {
	return api.TaskSubmit.Call(ctx, agent, api.TaskSubmitInput{RunWrite: api.RunWrite{Run: run}, Result: "Added the header row."})
}

func approve(ctx context.Context, person api.Caller, task api.Task) error {
	task, err := api.TaskReview.Call(ctx, person, api.TaskReviewInput{Task: task.Key, Revision: task.Revision, Verdict: api.Approve})
	if err == nil && task.Status != api.StatusDone {
		err = fmt.Errorf("%s is %s after its approval", task.Key, task.Status)
	}
	return err
}
