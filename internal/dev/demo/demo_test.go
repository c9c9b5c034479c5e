package main

import (
	"context"
	"os"
	"slices"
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
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	var dir string
	require.NoError(t, withBoard(ctx, "127.0.0.1:0", func(ctx context.Context, b *board) error {
		dir = b.dir
		require.NoError(t, b.playStory(ctx))
		tasks := servertest.Do(t, b, api.TaskList, api.TaskListInput{}).Items
		for _, status := range []api.Status{api.StatusBacklog, api.StatusTodo, api.StatusInProgress, api.StatusInReview, api.StatusDone} {
			assert.Positive(t, count(tasks, is(status)), status)
		}
		assert.Len(t, servertest.Do(t, b, api.TaskGet, api.TaskInput{Task: "SHOP-1"}).Reviews, 2, "one rejection, one approval")

		// The owner answers and approves, and the question's task comes to review in its turn.
		for _, ask := range servertest.Do(t, b, api.AskList, api.AskListInput{State: api.AskOpen}).Items {
			servertest.Do(t, b, api.AskAnswer, api.AskAnswerInput{Ask: ask.ID, Answer: append(ask.Options, api.Allow)[0]})
		}
		waiting := tasks[slices.IndexFunc(tasks, awaitsOwner)]
		servertest.Do(t, b, api.TaskReview, api.TaskReviewInput{Task: waiting.Key, Revision: waiting.Revision, Verdict: api.Approve})
		require.NoError(t, b.await(ctx, func(tasks []api.Task) bool {
			return count(tasks, is(api.StatusDone)) == 4 && count(tasks, awaitsOwner) == 3
		}))
		for _, run := range servertest.Do(t, b, api.RunList, api.RunListInput{}).Items {
			assert.NotEqual(t, api.EndFailed, run.EndReason, run.Reason)
		}
		return nil
	}))
	assert.NoDirExists(t, dir)
}
