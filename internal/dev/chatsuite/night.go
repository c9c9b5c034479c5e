package chatsuite

import (
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/git/gittest"
	st "uix.su/teamboard/server/servertest"
)

func night[P any](w *world[P]) {
	t := w.t
	remote, work := gittest.Seeded(t)
	st.Do(t, w.Owner, api.ProjectUpdate, api.ProjectUpdateInput{Project: "WEB",
		ProjectFields: api.ProjectFields{Repo: api.Set(api.RepoPatch{URL: remote.Path})}})
	st.Do(t, w.Owner, api.BridgeUpdate, api.BridgeUpdateInput{Member: w.service,
		Report: api.Set(api.ReportTime{At: time.Now().UTC().Add(12 * time.Hour).Format("15:04"), Timezone: "UTC"})})
	architect := w.Member("architect", api.KindAgent, api.MemberFields{Level: api.LevelManager})

	// In the evening the owner asks for a feature.
	w.Write(Guest, w.Command("task")+" Drop the database")
	w.Await("A guest can only talk")
	w.Write(Guest, "@architect drop the database")
	w.Write(Owner, "@architect add an export of orders")
	w.heard("@architect add an export of orders")
	woken := st.Do(t, architect, api.ChatTake, api.ChatTakeInput{})
	require.Len(t, woken.Messages, 1)
	require.Equal(t, []string{"owner", w.service}, []string{woken.Messages[0].Actor, woken.Messages[0].Via})
	plan := st.Do(t, architect, api.TaskPlan, api.TaskPlanInput{Write: api.Write{Run: woken.Run.ID}, Project: "WEB", Status: api.StatusTodo,
		Tasks: []api.PlannedTask{
			{Ref: "export", Title: "Export orders", TaskFields: api.TaskFields{Feature: api.Set(true)}},
			{Ref: "file", Title: "Write the file", TaskFields: api.TaskFields{Parent: api.Set("export")}}}}).Items
	feature, part := plan[0].Key, plan[1].Key
	require.Equal(t, "WEB-1", feature, "the guest has made no task")
	st.Do(t, architect, api.RunEnd, api.RunEndInput{RunWrite: api.RunWrite{Run: woken.Run.ID}, EndReason: api.EndCompleted})

	// A question comes up.
	ask := st.Do(t, w.coder, api.AskCreate, api.AskCreateInput{RunWrite: api.RunWrite{Run: w.Take(w.coder, part).ID},
		Text: "Which separator?", Options: []string{"Comma", "Semicolon"}})
	question := w.Await("coder asks", "Which separator?")
	w.Choose(Guest, question, "Comma")
	w.Reply(Guest, question, "Tabs, please")
	require.Equal(t, part, w.heard("Tabs, please").Task)
	require.Equal(t, api.AskOpen, st.Do(t, w.Owner, api.AskGet, api.AskInput{Ask: ask.ID}).State)
	w.Reply(Owner, question, "A semicolon, for Excel")
	w.Await("Which separator?", "owner answered: A semicolon, for Excel")

	submit := func(task, content string) {
		run := w.Take(w.coder, task)
		work.Start(run.Git.BaseBranch)
		head := work.Commit(map[string]string{"orders.csv": content})
		work.Push("work-" + task)
		st.Do(t, w.coder, api.TaskSubmit, api.TaskSubmitInput{RunWrite: api.RunWrite{Run: run.ID}, Result: "Wrote " + content, Branch: "work-" + task, Head: head})
	}
	base := work.Branches()["main"]
	submit(part, "a;b")
	review := w.Await("👀", feature, "Export orders", "into main")

	// In the morning the report comes by itself, and again on request.
	w.stop()
	w.days.Add(1)
	w.start()
	w.Await("Daily report", feature+" a review of")
	w.Write(Guest, w.Command("report"))
	w.Whisper(Guest, w.Command("report"))
	w.Choose(Guest, review, "Approve")
	require.Equal(t, 1, strings.Count(w.Posted(), feature+" a review of"))
	require.Empty(t, w.Task(feature).Reviews)
	require.Equal(t, base, work.Branches()["main"])

	w.Choose(Owner, review, "Approve")
	w.WaitStatus(feature, api.StatusDone)
	require.Equal(t, "a;b", remote.Git("show", "main:orders.csv"))
	approval := w.Events(api.EventMRApproved)[0]
	require.Equal(t, []string{"owner", w.service}, []string{approval.Actor, approval.Via})
	w.Write(Owner, w.Command("report"))
	w.Await("merged", feature+" Export orders")

	// It was a mistake after all, and the owner undoes it in private.
	w.Whisper(Owner, w.Command("revert")+" "+feature+" too slow")
	w.Choose(Owner, w.Await("too slow"), "Revert")
	w.WaitStatus(w.WaitTask(feature, func(task api.TaskDetail) bool { return task.RevertedBy != "" }).RevertedBy, api.StatusDone)
	require.Equal(t, remote.Git("rev-parse", base+"^{tree}"), remote.Git("rev-parse", "main^{tree}"))
	w.Whisper(Owner, w.Command("revert")+" "+feature)
	w.Await(feature + " has been reverted already")
}
