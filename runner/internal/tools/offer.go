package tools

import (
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"uix.su/teamboard/api"
	"uix.su/teamboard/mcp"
)

const (
	// filesField names files of the working directory for the runner to upload.
	filesField = "files"
	// includeField names files that the setup changed, for the runner to commit.
	includeField = "include"
	// separateField keeps a new task from becoming a subtask of the run's own.
	separateField = "separate"
)

// offered lists the tools that fit a run, without the fields that the runner fills in.
func offered(run api.Run, answering bool) []mcp.Tool {
	var tools []mcp.Tool
	for _, tool := range mcp.AgentTools() {
		if !fits(tool.Spec, run.Kind, answering) {
			continue
		}
		tool.Hide = []string{"run", "idempotency_key", "on_behalf_of"}
		if run.Project != "" {
			tool.Optional = append(tool.Optional, "project")
		}
		switch tool.Spec {
		case api.TaskGet.Spec, api.MRDiff.Spec:
			if run.Task != "" {
				tool.Optional = append(tool.Optional, "task")
			}
			if tool.Spec == api.MRDiff.Spec {
				tool.Description = "Show what a task's submission would change. If the result is truncated, read the missing files by `path`"
			}
		case api.TaskUpdate.Spec:
			if run.Kind == api.RunWork {
				tool.Optional = append(tool.Optional, "task")
			}
		case api.TaskCreate.Spec, api.TaskPlan.Spec, api.TemplateStart.Spec:
			// A role's text serves every kind of run, so each takes the field.
			tool.Extra = map[string]*huma.Schema{separateField: {Type: huma.TypeBoolean, Description: "It is no part of your task, which will not wait for it"}}
			if run.Kind == api.RunWork {
				tool.Description = tool.Spec.Summary + ". Without `separate: true`, what you create is a subtask: it starts when you submit, and your task waits for it"
			}
		case api.TaskSubmit.Spec:
			tool.Hide = append(tool.Hide, "branch", "head")
			tool.Extra = map[string]*huma.Schema{filesField: pathList("Paths in the working directory, to hand in with the result")}
			if run.Git != nil {
				tool.Extra[includeField] = pathList("Paths that the project's setup changed, and that belong in the commit")
			}
		case api.TaskReview.Spec:
			tool.Hide = append(tool.Hide, "task", "revision")
		case api.AskCreate.Spec:
			tool.Hide = append(tool.Hide, "kind", "timeout_seconds")
			if run.Kind == api.RunReply {
				tool.Hide, tool.Description = append(tool.Hide, "to", "for_person"), "Ask a person; this ends the run, and the answer comes as a message"
			}
		case api.AskAnswer.Spec:
			tool.Hide, tool.Description = append(tool.Hide, "ask"), "Answer the question that was put to you; its asker goes on with your words"
		case api.ChatSend.Spec:
			tool.Hide = append(tool.Hide, "guest")
			tool.Extra = map[string]*huma.Schema{filesField: pathList("Paths in the working directory, to attach")}
		}
		tools = append(tools, tool)
	}
	return tools
}

func fits(spec *api.Spec, kind api.RunKind, answering bool) bool {
	switch spec {
	case api.TaskTake.Spec:
		return false
	case api.TaskSubmit.Spec, api.TaskRelease.Spec:
		return kind == api.RunWork
	case api.TaskReview.Spec:
		return kind == api.RunReview
	case api.AskAnswer.Spec:
		return answering
	case api.AskCreate.Spec:
		return !answering // a question that is left open reaches people by itself
	}
	// A reviewer must not alter what it judges.
	return kind != api.RunReview || !spec.Write ||
		slices.Contains([]*api.Spec{api.ChatSend.Spec, api.AskCreate.Spec, api.TaskCreate.Spec}, spec)
}

func pathList(description string) *huma.Schema {
	return &huma.Schema{Type: huma.TypeArray, Items: &huma.Schema{Type: huma.TypeString}, Description: description}
}
