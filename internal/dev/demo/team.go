package main

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/double/scripted"
)

type object = map[string]any

var scripts = map[string]scripted.Script{"architect": plan, "coder": code, "reviewer": review}

var taskHeading = regexp.MustCompile(`(?m)^# Task (\S+): (.*)$`)

var addsUnquotedCells = regexp.MustCompile(`(?m)^> \+.*row\.join\(","\)`)

// pace is the time between an agent's steps, so that a person can follow them.
const pace = 600 * time.Millisecond

func plan(t *scripted.Turn) error {
	_, messages, _ := strings.Cut(t.Prompt, "# Messages for you")
	switch {
	case strings.Contains(t.Prompt, "`task_submit`"):
		return replan(t)
	case strings.Contains(t.Prompt, "`ask_answer`") && !strings.Contains(t.Prompt, question):
		think(t, "Neither the request nor the code settles this.")
		t.Say("That is the owner's to decide.")
		return nil
	case strings.Contains(t.Prompt, "`ask_answer`"):
		think(t, "The catalogue keeps prices in cents, and a spreadsheet can divide.")
		_, err := t.Call("ask_answer", object{"answer": "In cents, as the catalogue has them."})
		return err
	case strings.Contains(messages, inquiry):
		return report(t)
	case !strings.Contains(messages, request):
		return chat(t)
	}
	think(t, "The export needs a writer, its columns, a button that uses both, and a page in the manual.")
	tasks := []api.PlannedTask{
		{Ref: export, Title: export, TaskFields: api.TaskFields{Feature: api.Set(true), Priority: api.Set(1),
			Description: api.Set("The owner asked to " + request + ".")}},
		planned(writer, 1, "backend", "export", "A title with a comma or a quote stays in one cell."),
		planned(columns, 1, "backend", "export", "Each book is one row.", writer),
		planned(button, 2, "frontend", "export", "A click saves books.csv.", columns),
		planned(manual, 3, "frontend", "docs", "The manual names the columns.", button),
	}
	for i := range tasks[1:] {
		tasks[i+1].Parent = api.Set(export)
	}
	_, err := t.Call("task_plan", object{"status": "todo", "tasks": tasks})
	t.Say("I made it the feature " + feature + ", with four parts in a chain. You will be asked once, when the whole is ready.")
	return err
}

// replan follows the owner's rejection of the feature.
func replan(t *scripted.Turn) error {
	think(t, "The owner wants changes, which become one more part.")
	if _, err := t.Call("task_create", object{"title": "Deal with the owner's remarks"}); err != nil {
		return err
	}
	_, err := t.Call("task_submit", object{"result": "Added a part for the remarks."})
	return err
}

// report reads the board, and lists what only the owner can move.
func report(t *scripted.Turn) error {
	answer, err := t.Call("task_list", object{"project": project})
	if err != nil {
		return err
	}
	var tasks api.List[api.Task]
	if err := json.NewDecoder(strings.NewReader(answer)).Decode(&tasks); err != nil {
		return err
	}
	t.Say("Waiting for you in the inbox:\n")
	for _, task := range tasks.Items {
		for _, wait := range task.WaitingFor {
			if need := map[api.WaitCode]string{api.WaitAsk: "an answer", api.WaitHumanReview: "a review"}[wait.Code]; need != "" {
				t.Say(fmt.Sprintf("\n- %s %s: %s", task.Key, task.Title, need))
			}
		}
	}
	return nil
}

// chat answers whatever the script does not know.
func chat(t *scripted.Turn) error {
	t.Spend(2_000, 40, 0.01)
	t.Say("I am scripted, so I cannot understand that. Put a task in To do, and you will see a coder take it through review to your approval.")
	return nil
}

func review(t *scripted.Turn) error {
	if !strings.Contains(t.Prompt, "`task_review`") {
		return chat(t)
	}
	think(t, "Reading the diff against the acceptance criteria.")
	verdict := object{"verdict": "approve", "comment": "The criteria are met, and every import resolves."}
	if addsUnquotedCells.MatchString(t.Prompt) {
		verdict = object{"verdict": "reject", "comment": "“Moby-Dick; or, The Whale” would split into two cells.",
			"lines": []object{{"path": "src/csv.js", "line": 2, "text": "Quote a cell that holds a comma, a quote or a line break."}}}
	}
	_, err := t.Call("task_review", verdict)
	return err
}

func code(t *scripted.Turn) error {
	task := taskHeading.FindStringSubmatch(t.Prompt)
	if task == nil || !strings.Contains(t.Prompt, "`task_submit`") {
		return chat(t)
	}
	if job := jobs[task[2]]; job != nil {
		return job(t)
	}
	return placeholder(t, task[1], task[2])
}

// placeholder does a task that the script does not know, and says so.
func placeholder(t *scripted.Turn, key, title string) error {
	think(t, "This task is not in my script.")
	if err := t.Write("tasks/"+key+".md", fmt.Sprintf("# %s\n\nA scripted agent was here, on turn %d.\n", title, t.Number)); err != nil {
		return err
	}
	return submit(t, "I am scripted, so I only left a note. A real agent would have done the work.")
}

// think shows a thought, and takes the time and the made-up cost of a model's step.
func think(t *scripted.Turn, thought string) {
	t.Think(thought)
	t.Spend(int64(9_000+len(t.Prompt)), int64(12*len(thought)), 0.04+float64(len(thought))/1000)
	pause(t, pace)
}

func pause(t *scripted.Turn, d time.Duration) {
	select {
	case <-t.Context().Done():
	case <-time.After(d):
	}
}
