//go:build e2e

package e2e

import (
	"regexp"
	"strings"

	"uix.su/teamboard/internal/double/mockmodel"
)

var taskHeading = regexp.MustCompile(`(?m)^# Task \S+: (.*)$`)

// nightShift plays the architect, the coder and the reviewer. It goes by its prompts and the board
// alone, and its commands can be repeated, so that it can pick up wherever a run was killed.
func nightShift(r mockmodel.Request) mockmodel.Reply {
	prompt, title := r.Prompts[len(r.Prompts)-1], ""
	if heading := taskHeading.FindStringSubmatch(prompt); heading != nil {
		title = heading[1]
	}
	says := func(text string) bool { return strings.Contains(prompt, text) }
	switch {
	case r.Tool("task_review") != "" && title == "Add the header" && says("+no header"):
		return r.Play(r.Call("task_review", object{"verdict": "reject", "comment": "The header row is missing."}))
	case r.Tool("task_review") != "":
		return r.Play(r.Call("task_review", object{"verdict": "approve"}))
	case r.Tool("task_submit") != "":
		return nightWork(r, title, says)
	case says("Which separator?"):
		return r.Play(r.Call("ask_answer", object{"answer": "Semicolons, as the request says."}))
	case says("You have already replied"):
		return mockmodel.Reply{Text: "NO_REPLY"}
	case len(r.Results) == 0:
		return r.Call("task_list", object{})
	case len(r.Results) > 1 || strings.Contains(r.Results[0], "CSV export"):
		return mockmodel.Reply{Text: "I planned the export as one feature."}
	}
	plan := []object{{"ref": "0", "title": "CSV export", "feature": true}}
	for i, title := range []string{"Write rows", "Add the header", "Choose the separator", "Write the manual"} {
		plan = append(plan, object{"ref": title, "title": title, "parent": "0"})
		if i > 0 {
			plan[i+1]["depends_on"] = []any{plan[i]["ref"]}
		}
	}
	return r.Call("task_plan", object{"status": "todo", "tasks": plan})
}

func nightWork(r mockmodel.Request, title string, says func(string) bool) mockmodel.Reply {
	submit := r.Call("task_submit", object{"result": title + " is done."})
	do := func(line string) mockmodel.Reply { return r.Play(r.Shell(line), submit) }
	switch {
	case title == "CSV export" && says(": Quote the cells"):
		return r.Play(submit)
	case title == "CSV export":
		return r.Play(r.Call("task_create", object{"title": "Quote the cells"}), submit)
	case title == "Write rows" && says("Find out why the check fails"):
		return do("echo rows > rows.txt")
	case title == "Write rows":
		return do("echo BROKEN > rows.txt; echo exports > README.md")
	case title == "Add the header" && says("was rejected"):
		return do("echo header | cat - rows.txt > header.txt")
	case title == "Add the header":
		return do("echo no header > header.txt")
	case title == "Choose the separator" && !strings.Contains(strings.Join(r.Prompts, ""), "Semicolons, as"):
		return r.Play(r.Call("ask_create", object{"text": "Which separator?"}))
	case title == "Choose the separator":
		return do("echo semicolons > separator.txt")
	case title == "Write the manual":
		return do("cat header.txt separator.txt > manual.txt")
	case title == "Quote the cells":
		return do("echo quoted > cells.txt")
	}
	return do("echo exports and imports > README.md")
}
