package tools

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/mcp"
)

// endings are the tools that end a run.
var endings = map[*api.Spec]api.EndReason{
	api.TaskSubmit.Spec:  api.EndCompleted,
	api.TaskReview.Spec:  api.EndCompleted,
	api.TaskRelease.Spec: api.EndReleased,
	api.AskCreate.Spec:   api.EndAsked,
}

var errEnded = api.Errorf(api.CodeLeaseLost, "this run has ended")

func (e *Endpoint) call(ctx context.Context, caller api.Caller, spec *api.Spec, args map[string]any) (any, error) {
	if e.ended.Load() || e.life.Err() != nil {
		return nil, errEnded
	}
	e.calls.Add(1)
	defer e.calls.Add(-1)
	e.mask(args)
	if err := e.fill(spec, args); err != nil {
		return nil, err
	}
	out, err := e.perform(ctx, caller, spec, args)
	if err != nil {
		return nil, err
	}
	return shorten(args, out)
}

func (e *Endpoint) perform(ctx context.Context, caller api.Caller, spec *api.Spec, args map[string]any) (any, error) {
	if !spec.Write {
		return mcp.Forward(ctx, caller, spec, args)
	}
	if reason, ends := endings[spec]; ends {
		return e.end(spec, args, reason)
	}
	if spec == api.ChatSend.Spec {
		if err := e.upload(args, true); err != nil {
			return nil, err
		}
	}
	out, err := mcp.Forward(e.life, caller, spec, args)
	if err == nil {
		e.wrote.Store(true)
		said, ok := out.(*api.Event)
		if spec == api.AskAnswer.Spec || ok && said.Project == e.options.Run.Project && said.Task == e.options.Run.Task {
			e.spoke.Store(true)
		}
	}
	return out, err
}

func (e *Endpoint) end(spec *api.Spec, args map[string]any, reason api.EndReason) (any, error) {
	e.ending.Lock()
	defer e.ending.Unlock()
	if e.ended.Load() {
		return nil, errEnded
	}
	release := e.options.Inbox.Hold()
	defer func() {
		if !e.ended.Load() {
			release()
		}
	}()
	// A message that the run has collected reaches nobody else, so it must be read before the end.
	if unread, steered := e.options.Inbox.Unread(e.life); steered {
		return nil, api.Errorf(api.CodeConflict, "not done: new instructions are on their way; end your turn to get them")
	} else if unread != "" {
		return nil, api.Errorf(api.CodeConflict, "not done yet: read this first, then call %s again. %s", spec.ToolName(), unread)
	}
	if spec == api.TaskSubmit.Spec {
		if err := e.handIn(args); err != nil {
			return nil, err
		}
	} else if e.options.Work != nil {
		e.options.Work.Save(e.life)
	}
	out, err := mcp.Forward(e.life, e.options.Caller, spec, args)
	if err == nil {
		e.ended.Store(true)
		e.wrote.Store(true)
		e.options.Lease.Ended(reason)
	}
	return out, err
}

func (e *Endpoint) handIn(args map[string]any) error {
	result, ok := args["result"].(string)
	if !ok {
		return api.Invalid("result", "say what was done")
	}
	include, err := takePaths(args, includeField)
	if err != nil {
		return err
	}
	git := e.options.Run.Git
	if err := e.upload(args, git != nil); err != nil {
		return err
	}
	note, _ := args["note"].(string) // a rework's commit holds only its round
	head, err := e.options.Work.Commit(e.life, cmp.Or(note, result), include)
	if err != nil {
		return api.Errorf(api.CodeConflict, "nothing was submitted: %s", e.options.Mask.Text(err.Error()))
	}
	if head != "" {
		args["branch"], args["head"] = git.Branch, head
	}
	return nil
}

// upload stores the named files: as attachments, or else as drafts, which a submission covers by itself.
func (e *Endpoint) upload(args map[string]any, attachments bool) error {
	paths, err := takePaths(args, filesField)
	if err != nil {
		return err
	}
	ids, err := e.options.Files.Upload(e.life, paths, attachments)
	if err != nil {
		return api.Invalid(filesField, "%v", err)
	}
	if attachments && len(ids) > 0 {
		all, _ := args["attachments"].([]any)
		for _, id := range ids {
			all = append(all, id)
		}
		args["attachments"] = all
	}
	return nil
}

// takePaths removes one of the runner's own fields from the arguments.
func takePaths(args map[string]any, field string) ([]string, error) {
	named, ok := args[field].([]any)
	if !ok && args[field] != nil {
		return nil, api.Invalid(field, "must be an array of paths")
	}
	delete(args, field)
	paths := make([]string, len(named))
	for i, item := range named {
		if paths[i], ok = item.(string); !ok {
			return nil, api.Invalid(field, "must be an array of paths")
		}
	}
	return paths, nil
}

// fill adds what the model need not, or may not, choose.
func (e *Endpoint) fill(spec *api.Spec, args map[string]any) error {
	run := e.options.Run
	absent := func(field string) bool { return args[field] == nil || args[field] == "" }
	fallback := func(field, value string) {
		if absent(field) && value != "" {
			args[field] = value
		}
	}
	if spec.Write {
		args["run"] = run.ID
	}
	if slices.Contains(spec.InputSchema().Required, "project") {
		fallback("project", run.Project)
	}
	project, _ := args["project"].(string)
	ownProject := project == "" || strings.EqualFold(project, run.Project)
	switch spec {
	case api.TaskGet.Spec, api.MRDiff.Spec, api.TaskUpdate.Spec:
		fallback("task", run.Task)
	case api.TaskReview.Spec:
		args["task"], args["revision"] = run.Task, run.Revision
	case api.AskAnswer.Spec:
		args["ask"] = e.options.Question
	case api.AskCreate.Spec:
		if args["for_person"] != true {
			fallback("to", e.options.Adviser)
		}
	case api.FileList.Spec, api.FileRead.Spec:
		if ownProject && absent("id") {
			fallback("project", run.Project)
			fallback("task", run.Task)
		}
	case api.TaskCreate.Spec, api.TaskPlan.Spec, api.TemplateStart.Spec:
		return e.fillParent(args, ownProject)
	case api.TaskList.Spec, api.EventList.Spec, api.BoardSearch.Spec:
		if args["limit"] == nil {
			args["limit"] = pageSize
		}
	case api.ChatSend.Spec:
		if !absent("project") || !absent("task") || !absent("reply_to") {
			break
		}
		if e.options.ReplyTo != 0 {
			args["reply_to"] = e.options.ReplyTo
		} else {
			fallback("task", run.Task)
		}
	}
	return nil
}

// fillParent makes a work run's new task a subtask, unless it is separate. A blank parent says that too.
func (e *Endpoint) fillParent(args map[string]any, ownProject bool) error {
	separate, ok := args[separateField].(bool)
	if !ok && args[separateField] != nil {
		return api.Invalid(separateField, "must be true or false")
	}
	delete(args, separateField)
	run := e.options.Run
	parent, given := args["parent"]
	switch key, _ := parent.(string); {
	case separate && key != "" && strings.EqualFold(key, run.Task):
		return api.Invalid("parent", "a separate task cannot lie under %s; leave out `parent`", run.Task)
	case !given && !separate && ownProject && run.Kind == api.RunWork:
		args["parent"] = run.Task
	case parent == nil || parent == "":
		delete(args, "parent")
	}
	return nil
}

// mask keeps a secret that the model has read out of the chat and the tasks.
func (e *Endpoint) mask(value any) any {
	switch v := value.(type) {
	case string:
		return e.options.Mask.Text(v)
	case []any:
		for i := range v {
			v[i] = e.mask(v[i])
		}
	case map[string]any:
		for key := range v {
			v[key] = e.mask(v[key])
		}
	}
	return value
}
