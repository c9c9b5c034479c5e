package main

import (
	"context"
	"errors"
	"fmt"

	"uix.su/teamboard/api"
)

const yearDays = 365

// reads are the calls of one page of the web application, by their operations' names.
type reads map[string]any

func (b *board) read(ctx context.Context, calls reads) (err error) {
	for operation, in := range calls {
		err = errors.Join(err, b.owner.Call(ctx, operation, in, nil))
	}
	return err
}

// year compares the pages of a board that has worked for a year with those of one that has worked as hard for a tenth of that time.
// It then compacts the larger one.
func year(ctx context.Context, l *lab) error {
	calling := func(calls func(task int) reads) func(aged, int) error {
		return func(a aged, task int) error { return a.read(ctx, calls(task)) }
	}
	always := func(calls reads) func(aged, int) error { return calling(func(int) reads { return calls }) }
	hundred, eight := api.Page{Limit: 100}, api.Page{Limit: 8}
	view := func(types ...api.EventType) func(aged, int) error {
		return calling(func(task int) reads {
			return reads{api.EventList.Name: api.EventListInput{Types: types, Before: int64(task) * 20, Page: hundred}}
		})
	}
	pages := []struct {
		name string
		open func(a aged, task int) error
	}{
		{"Board", func(a aged, _ int) error { return a.openBoard(ctx) }},
		{"Task", calling(func(task int) reads {
			key := fmt.Sprint(project, "-", task)
			return reads{api.TaskGet.Name: api.TaskInput{Task: key}, api.RunList.Name: api.RunListInput{Task: key},
				api.EventList.Name: api.EventListInput{Task: key, Page: hundred}}
		})},
		{"Chat, at any date", view(api.EventMessage, api.EventMessageEdited)},
		{"Alerts, at any date", view(api.EventNotice, api.EventAskCreated, api.EventAskUpdated, api.EventAskAnswered, api.EventRunEnded, api.EventAgentOffline)},
		{"Feed, at any date", calling(func(task int) reads {
			return reads{api.EventList.Name: api.EventListInput{Project: project, Before: int64(task) * 20, Page: hundred}}
		})},
		{"Inbox", always(reads{api.InboxList.Name: api.InboxListInput{}})},
		{"Report", always(reads{api.BoardReport.Name: api.BoardReportInput{}})},
		{"Insights for 30 days", always(reads{api.BoardInsights.Name: api.BoardInsightsInput{}})},
		{"Team, and an agent that has no runs", always(reads{api.MemberList.Name: api.MemberListInput{},
			api.RunList.Name: api.RunListInput{Member: newcomer + "-0", Page: eight}})},
		{"Workflows", always(reads{api.TemplateList.Name: api.Empty{},
			api.TaskList.Name: api.TaskListInput{TaskFilter: api.TaskFilter{Label: "workflow"}, Order: "updated", Page: eight}})},
		{"Search", func(a aged, task int) error { return a.search(ctx, task) }},
	}
	measures, boards := map[string]measure{}, map[string]aged{}
	for size, part := range map[string]int{" large": 1, " small": 10} {
		a, err := l.aged(ctx, l.events/part, yearDays/float64(part))
		if err != nil {
			return err
		}
		if _, err := a.agents(ctx, newcomer, 1); err != nil {
			return err
		}
		boards[size] = a
		for _, page := range pages {
			measures[page.name+size] = p95(a.finished, func(task int) error { return page.open(a, task) })
		}
	}
	m, err := l.interleave(measures)
	if err != nil {
		return err
	}
	for _, page := range pages {
		within(page.name+", p95 after a year, against a tenth of the size", m[page.name+" large"], m[page.name+" small"], 1.5, "ms")
	}
	boards[" small"].stop()
	return l.compaction(ctx, boards[" large"].board)
}

const newcomer = "newcomer"
