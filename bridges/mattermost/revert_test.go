package mattermost_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/git/gittest"
	st "uix.su/teamboard/server/servertest"
)

func TestARevertIsConfirmedByAReply(t *testing.T) {
	w := newWorld(t)
	_, work := gittest.Seeded(t)
	st.Do(t, w.Owner, api.ProjectUpdate, api.ProjectUpdateInput{Project: "WEB", ProjectFields: api.ProjectFields{Repo: api.Set(api.RepoPatch{URL: work.URL})}})
	run := w.Take(w.coder, w.Todo("WEB", "Login", api.TaskFields{}).Key)
	head := work.Commit(map[string]string{"login": "1\n"})
	work.Push(run.Git.Branch)
	st.Do(t, w.coder, api.TaskSubmit, api.TaskSubmitInput{RunWrite: api.RunWrite{Run: run.ID}, Result: "Done", Branch: run.Git.Branch, Head: head})
	w.reply(w.owner, w.mm.Await("1 file changed"), "approve")
	w.WaitStatus("WEB-1", api.StatusDone)

	w.write(w.owner, "!revert WEB-1 too slow")
	offer := w.mm.Await("Revert this?", "too slow")
	require.Contains(t, offer.Message, ":rewind: Revert\n:x: Keep it")
	w.mm.React(w.guest, offer, "rewind")
	w.mm.Await("A guest can only talk")
	require.Empty(t, w.Task("WEB-1").RevertedBy)
	w.reply(w.owner, offer, "Revert")
	w.mm.Await("owner reverts it")
	require.Equal(t, "owner", w.Task("WEB-2").CreatedBy)
}
