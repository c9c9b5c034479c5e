package main

import (
	"context"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/double/scripted"
	"uix.su/teamboard/server/servertest"
)

func TestMain(m *testing.M) {
	scripted.Main(scripts)
	os.Exit(m.Run())
}

func TestTheStoryFillsTheBoardAndLeavesNothing(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Minute)
	defer cancel()
	var dir string
	require.NoError(t, withBoard(ctx, "127.0.0.1:0", func(ctx context.Context, b *board) error {
		dir = b.dir
		require.NoError(t, b.playStory(ctx))
		tasks := servertest.Do(t, b, api.TaskList, api.TaskListInput{}).Items
		for _, status := range []api.Status{api.StatusBacklog, api.StatusTodo, api.StatusInProgress, api.StatusInReview, api.StatusDone} {
			assert.Positive(t, count(tasks, is(status)), status)
		}
		get := func(key string) api.TaskDetail { return servertest.Do(t, b, api.TaskGet, api.TaskInput{Task: key}) }
		assert.Len(t, get("SHOP-2").Reviews, 2, "one rejection, one approval")
		assert.Len(t, get("SHOP-4").Reviews, 2, "one failed check, one approval")
		assert.Len(t, get(feature).Children, 5, "four parts, and one for the conflict")

		// The owner answers, sends the feature back once, and approves it.
		for _, ask := range servertest.Do(t, b, api.AskList, api.AskListInput{State: api.AskOpen}).Items {
			servertest.Do(t, b, api.AskAnswer, api.AskAnswerInput{Ask: ask.ID, Answer: append(ask.Options, api.Allow)[0]})
		}
		for _, verdict := range []api.Verdict{api.Reject, api.Approve} {
			require.NoError(t, b.await(ctx, func([]api.Task) bool { return awaitsOwner(get(feature).Task) }))
			servertest.Do(t, b, api.TaskReview, api.TaskReviewInput{Task: feature, Revision: get(feature).Revision, Verdict: verdict, Comment: "Seen"})
		}
		require.NoError(t, b.await(ctx, func(tasks []api.Task) bool {
			return get(feature).Status == api.StatusDone && count(tasks, awaitsOwner) >= 3
		}))
		for _, run := range servertest.Do(t, b, api.RunList, api.RunListInput{}).Items {
			assert.NotEqual(t, api.EndFailed, run.EndReason, run.Reason)
		}
		return nil
	}))
	assert.NoDirExists(t, dir)
}
