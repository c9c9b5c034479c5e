package server_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	st "uix.su/teamboard/server/servertest"
)

const lastWord = "that is all"

// writeAll runs the writers, then marks the end of their events with lastWord.
func writeAll(t *testing.T, s *st.Server, writers int, write func(ctx context.Context, writer int) error) (wait func()) {
	var group errgroup.Group
	for writer := range writers {
		group.Go(func() error { return write(t.Context(), writer) })
	}
	done := make(chan error, 1)
	go func() {
		failed := group.Wait()
		_, err := api.ChatSend.Call(t.Context(), s.Owner, api.ChatSendInput{Text: lastWord})
		done <- errors.Join(failed, err)
	}()
	return func() { require.NoError(t, <-done) }
}

func TestReconnectingReaderGetsEveryEventOnceAndInOrder(t *testing.T) {
	t.Parallel()
	const writers, each = 16, 30
	s := st.New(t)
	s.Project("WEB", api.ProjectFields{})
	servers := []*client.Client{s.Owner, s.Peer().Owner}
	var line flakyLine
	sub, err := dialSocket(t, line.client(s.URL(), st.OwnerToken)).Subscribe(t.Context(), api.EventSubscribeInput{After: new(int64)})
	require.NoError(t, err)

	// The writers keep step with the reader, so that every cut falls among their commits.
	turns := make(chan struct{}, writers*each)
	for range writers {
		turns <- struct{}{}
	}
	wait := writeAll(t, s, writers, func(ctx context.Context, writer int) (err error) {
		for i := 0; i < each && err == nil; i++ {
			<-turns
			if text, c := fmt.Sprint(writer, "/", i), servers[writer%2]; i%2 == 0 {
				_, err = api.ChatSend.Call(ctx, c, api.ChatSendInput{Text: text})
			} else {
				_, err = api.TaskCreate.Call(ctx, c, api.TaskCreateInput{Project: "WEB", Title: text})
			}
		}
		return err
	})
	var got []api.Event
	for event := (api.Event{}); event.Data.Text != lastWord; {
		event = nextEvent(t, sub)
		if got = append(got, event); len(got)%25 == 0 {
			line.cut()
		}
		turns <- struct{}{}
	}
	wait()
	assert.Equal(t, s.Events(), got)
	assert.Len(t, s.Events(api.EventMessage, api.EventTaskCreated), writers*each+1)
	assert.Greater(t, int(line.dials.Load()), 10)
}

func TestSnapshotPlusLaterEventsEqualsAFreshSnapshot(t *testing.T) {
	t.Parallel()
	s := st.New(t)
	s.Project("WEB", api.ProjectFields{})
	agents := []st.Member{s.Agent("a0"), s.Agent("a1"), s.Agent("a2"), s.Agent("a3")}
	halfway := make(chan struct{}, len(agents))
	wait := writeAll(t, s, len(agents), func(ctx context.Context, writer int) error {
		for round := range 4 {
			if err := workThrough(ctx, s.Owner, agents[writer], round); err != nil {
				halfway <- struct{}{}
				return err
			}
			if round == 1 {
				halfway <- struct{}{}
			}
		}
		return nil
	})
	<-halfway
	tasks, at := taskSnapshot(t, s)
	sub, err := dialSocket(t, s.Owner).Subscribe(t.Context(), api.EventSubscribeInput{After: &at.Head, Epoch: at.Epoch})
	require.NoError(t, err)
	wait()

	fresh, end := taskSnapshot(t, s)
	for sub.Position().Head < end.Head {
		if task := nextEvent(t, sub).Data.Task; task != nil {
			tasks[task.Key] = *task
		}
	}
	assert.Len(t, fresh, len(agents)*4*3)
	assert.Equal(t, fresh, tasks)
}

func taskSnapshot(t *testing.T, s *st.Server) (map[string]api.Task, api.Position) {
	list := st.Do(t, s.Owner, api.TaskList, api.TaskListInput{Page: api.Page{Limit: api.MaxLimit}})
	tasks := map[string]api.Task{}
	for _, task := range list.Items {
		task.Unattended = nil // it follows from who is online, and no event carries it
		tasks[task.Key] = task
	}
	return tasks, list.Position
}

// workThrough plans three tasks and ends one of them in a way that changes the other two.
func workThrough(ctx context.Context, owner, agent api.Caller, round int) error {
	plan, err := api.TaskPlan.Call(ctx, owner, api.TaskPlanInput{Project: "WEB", Status: api.StatusTodo, Tasks: []api.PlannedTask{
		{Ref: "parent", Title: "parent"},
		{Ref: "child", Title: "child", TaskFields: api.TaskFields{Parent: api.Set("parent")}},
		{Ref: "next", Title: "next", TaskFields: api.TaskFields{DependsOn: api.Set([]string{"child"})}},
	}})
	if err != nil {
		return err
	}
	key := plan.Items[1].Key
	taken, err := api.TaskTake.Call(ctx, agent, api.TaskTakeInput{Task: key})
	if err != nil {
		return err
	}
	if round == 0 {
		_, err = api.TaskMove.Call(ctx, owner, api.TaskMoveInput{Task: key, Status: api.StatusCancelled})
		return err
	}
	task, err := api.TaskSubmit.Call(ctx, agent, api.TaskSubmitInput{RunWrite: api.RunWrite{Run: taken.Run.ID}, Result: "done"})
	if err != nil {
		return err
	}
	verdict := []api.Verdict{api.Reject, api.Approve}[round%2]
	_, err = api.TaskReview.Call(ctx, owner, api.TaskReviewInput{Task: key, Revision: task.Revision, Verdict: verdict, Comment: "seen"})
	return err
}

func TestPushedEventsFollowTheMembersProjects(t *testing.T) {
	t.Parallel()
	s := st.New(t)
	s.Project("ONE", api.ProjectFields{})
	s.Project("TWO", api.ProjectFields{})
	only := func(key string) api.MemberFields { return api.MemberFields{Projects: api.Set([]string{key})} }
	reader := s.Member("reader", api.KindHuman, only("ONE"))
	sub, err := dialSocket(t, client.New(s.Peer().URL(), reader.Token)).Subscribe(t.Context(),
		api.EventSubscribeInput{Types: []api.EventType{api.EventMessage}})
	require.NoError(t, err)

	for _, key := range []string{"TWO", "ONE", "TWO"} {
		st.Do(t, s.Owner, api.MemberUpdate, api.MemberUpdateInput{Member: "reader", MemberFields: only(key)})
		for _, project := range []string{"ONE", "TWO", ""} {
			st.Do(t, s.Owner, api.ChatSend, api.ChatSendInput{Project: project, Text: "hello"})
		}
		assert.Equal(t, []string{key, ""}, []string{nextEvent(t, sub).Project, nextEvent(t, sub).Project})
	}
}
