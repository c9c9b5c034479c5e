package main

import (
	"context"
	"slices"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
)

// What the owner says to the architect.
const (
	request = "add CSV export of the catalogue"
	inquiry = "what waits for me?"
)

// feature is the key of the first task, which the request becomes.
const feature = project + "-1"

// playStory plays the owner's part through the night, and on until the board is in full swing: some
// work under way, and the feature, another review, a question and a permission request waiting.
func (b *board) playStory(ctx context.Context) error {
	if err := b.tellArchitect(ctx, request); err != nil {
		return err
	}
	if err := b.await(ctx, func(tasks []api.Task) bool { return count(tasks, is(api.StatusDone)) >= 4 }); err != nil {
		return err
	}
	// Somebody edits the README on main, as the feature's last part has just done on its branch.
	if err := b.commit(ctx, "hours", "Give the opening hours"); err != nil {
		return err
	}
	if err := b.await(ctx, func(tasks []api.Task) bool {
		return count(tasks, is(api.StatusDone)) >= 5 && count(tasks, awaitsOwner) > 0
	}); err != nil {
		return err
	}
	for _, plan := range []api.TaskPlanInput{
		{Project: project, Status: api.StatusTodo, Tasks: []api.PlannedTask{
			planned(discounts, 1, "backend", "checkout", "A code such as `WELCOME` lowers the total. An unknown code changes nothing."),
			planned(prices, 2, "frontend", "i18n", "Prices follow the visitor's locale."),
			planned(search, 1, "backend", "search", "Part of a title finds the book, in any letter case."),
			planned(covers, 3, "frontend", "performance", "No cover is larger than 50 KB."),
			planned("Add a field for the discount code", 2, "frontend", "checkout", "The cart shows the lowered total.", discounts),
			planned("Suggest titles while typing", 3, "frontend", "search", "Five suggestions at most.", search),
		}},
		{Project: project, Status: api.StatusBacklog, Tasks: []api.PlannedTask{
			planned("Send a receipt by email", 2, "backend", "checkout", "It lists the books and the discount."),
			planned("Keep a wish list", 3, "frontend", "idea", "It survives a reload."),
			planned("Offer a dark theme", 4, "frontend", "idea", "It follows the system's setting."),
		}},
	} {
		if _, err := api.TaskPlan.Call(ctx, b, plan); err != nil {
			return err
		}
	}
	err := b.await(ctx, func(tasks []api.Task) bool {
		asks, _ := api.AskList.Call(ctx, b, api.AskListInput{State: api.AskOpen})
		return len(slices.DeleteFunc(asks.Items, func(a api.Ask) bool { return a.To != "" })) >= 2 && count(tasks, awaitsOwner) > 1
	})
	if err != nil {
		return err
	}
	return b.tellArchitect(ctx, inquiry)
}

func (b *board) tellArchitect(ctx context.Context, text string) error {
	_, err := api.ChatSend.Call(ctx, b, api.ChatSendInput{Project: project, Text: "@" + architect + " " + text})
	return err
}

func planned(title string, priority int, capability, label, acceptance string, after ...string) api.PlannedTask {
	return api.PlannedTask{Ref: title, Title: title, TaskFields: api.TaskFields{
		Priority: api.Set(priority), Capabilities: api.Set([]string{capability}), Labels: api.Set([]string{label}),
		Acceptance: api.Set(acceptance), DependsOn: api.Set(append([]string{}, after...))}}
}

// await looks at the tasks after every event, until they are as wanted.
func (b *board) await(ctx context.Context, wanted func([]api.Task) bool) error {
	socket, err := b.Dial(ctx, client.SocketOptions{})
	if err != nil {
		return err
	}
	defer func() { _ = socket.Close() }()
	events, err := socket.Subscribe(ctx, api.EventSubscribeInput{})
	for err == nil {
		var tasks api.List[api.Task]
		if tasks, err = api.TaskList.Call(ctx, b, api.TaskListInput{}); err != nil || wanted(tasks.Items) {
			break
		}
		_, err = events.Next(ctx)
	}
	return err
}

func count(tasks []api.Task, match func(api.Task) bool) (n int) {
	for _, task := range tasks {
		if match(task) {
			n++
		}
	}
	return n
}

func is(status api.Status) func(api.Task) bool {
	return func(task api.Task) bool { return task.Status == status }
}

func awaitsOwner(task api.Task) bool {
	return slices.ContainsFunc(task.WaitingFor, func(w api.Wait) bool { return w.Code == api.WaitHumanReview })
}
