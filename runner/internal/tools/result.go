package tools

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/excerpt"
	"uix.su/teamboard/internal/patch"
	"uix.su/teamboard/runner/internal/prompt"
)

const (
	// pageSize is how many items a list has unless the model asks for more.
	pageSize = 20
	// maxQuotedLog is enough to recognise a failure whose whole log is a file.
	maxQuotedLog = 2000
	// maxPiece stays below the size at which agent programs cut a result short.
	maxPiece = 24 << 10
)

type object = map[string]any

var (
	// receipt says what became of a task, without repeating what the model has just sent.
	receipt = []string{"key", "title", "status", "draft", "parent", "assignee", "depends_on", "waiting_for"}
	listed  = append([]string{"priority", "labels", "capabilities", "profile", "holder", "outcome"}, receipt...)
	file    = []string{"id", "path", "version", "size", "draft", "text", "next_offset"}
	// within lists what is kept of a thing that lies inside a result, by the field that holds it.
	within = map[string][]string{
		"task": {"title", "status", "assignee", "holder"}, "children": listed, "waiting_for": {"code", "text"},
		"attachments": file, "submitted": file, "evidence": file, "file": file,
		"mr":  {"state", "head", "url"},
		"run": {"kind", "member", "end_reason", "reason"}, "ask": {"id", "from", "text", "options", "state", "answer"},
		"review": {"member", "verdict", "comment", "lines"}, "reviews": {"member", "verdict", "revision", "comment", "lines"},
		"check": {"name", "state"}, "member": {"name", "paused", "disabled"}, "project": {"key", "paused"},
	}
)

// shorten leaves out of a result what a model would pay for and not use. What stays has the API's names.
func shorten(args object, out any) (any, error) {
	switch long := out.(type) {
	case *api.TaskDetail:
		shortenChecks(long)
	case *api.FileText:
		shortenText(long)
	case *api.Diff:
		page, err := patch.PageOf(*long, args)
		if err != nil {
			return nil, err
		}
		if path, _ := args["path"].(string); path == "" {
			shortenDiff(&page.Diff)
		}
		out = page
	}
	raw, err := json.Marshal(out)
	if err != nil {
		return nil, err
	}
	var result object
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	if err := decoder.Decode(&result); err != nil {
		return nil, err
	}
	switch out.(type) {
	case *api.Task:
		keep(result, receipt...)
	case *api.Items[api.Task]:
		keep(result["items"], receipt...)
	case *api.List[api.Task]:
		keep(result["items"], listed...)
	case *api.TaskDetail:
		drop(result, "project", "policy", "last_holder", "created_at", "updated_at")
	case *api.File, *api.FileText:
		keep(result, file...)
	case *api.List[api.File]:
		keep(result["items"], "path", "version", "size", "draft")
	case *api.Event:
		keep(result, "seq", "project", "task", "data")
		keep(result["data"], "wakes", "attachments")
	case *api.Ask:
		keep(result, "id", "state", "answer")
	case *api.List[api.Hit]:
		drop(result["items"], "matches")
	}
	if result["epoch"] != nil {
		drop(result, "epoch", "head")
	}
	items, isList := result["items"]
	if tidy(result); isList {
		result["items"] = items // an empty list is an answer
	}
	return result, nil
}

// shortenChecks shows a failing check's output once, and a passing one's not at all.
func shortenChecks(task *api.TaskDetail) {
	task.Reviews = prompt.WithoutOutput(*task)
	for i, check := range task.Checks {
		if check.State == api.CheckPass {
			task.Checks[i].Output = ""
		} else if prompt.CheckLog(check) != nil {
			task.Checks[i].Output = excerpt.Of(check.Output, maxQuotedLog)
		}
	}
}

// shortenDiff keeps the whole files' diffs that fit.
func shortenDiff(diff *api.Diff) {
	if len(diff.Diff) <= maxPiece || diff.Files == nil { // an earlier tracker takes no path
		return
	}
	var kept strings.Builder
	for _, part := range patch.Split(diff.Diff) {
		if kept.Len()+len(part.Text) <= maxPiece {
			kept.WriteString(part.Text)
		}
	}
	diff.Diff, diff.Truncated = kept.String(), true
}

// shortenText leaves the end of a long piece to the next call. Where the tracker has replaced bytes, the offset could not be known.
func shortenText(piece *api.FileText) {
	if len(piece.Text) <= maxPiece {
		return
	}
	kept := strings.ToValidUTF8(piece.Text[:maxPiece], "")
	if rest := piece.Text[len(kept):]; !strings.ContainsRune(rest, utf8.RuneError) {
		piece.Text, piece.NextOffset = kept, cmp.Or(piece.NextOffset, piece.Size)-int64(len(rest))
	}
}

// tidy removes empty fields at any depth, and cuts down the things inside.
func tidy(value any) {
	each(value, func(fields object) {
		for name, field := range fields {
			if kept := within[name]; kept != nil {
				keep(field, kept...)
			}
			if tidy(field); empty(field) && name != "text" {
				delete(fields, name)
			}
		}
	})
}

func empty(value any) bool {
	switch v := value.(type) {
	case []any:
		return len(v) == 0
	case object:
		return len(v) == 0
	}
	return value == nil || value == "" || value == false
}

func keep(value any, names ...string) {
	each(value, func(fields object) {
		maps.DeleteFunc(fields, func(name string, _ any) bool { return !slices.Contains(names, name) })
	})
}

func drop(value any, names ...string) {
	each(value, func(fields object) {
		maps.DeleteFunc(fields, func(name string, _ any) bool { return slices.Contains(names, name) })
	})
}

// each visits an object, or the objects of a list.
func each(value any, visit func(object)) {
	switch v := value.(type) {
	case object:
		visit(v)
	case []any:
		for _, item := range v {
			each(item, visit)
		}
	}
}
