package format

import (
	"cmp"

	"github.com/tidwall/gjson"

	"uix.su/teamboard/api"
)

func (f *File) readAsana(export gjson.Result) error {
	f.Format = Asana
	return f.readAsanaTasks(export.Get("data"), "", new(int))
}

// readAsanaTasks reads each task and then its subtasks, which lie inside it. row counts them all.
func (f *File) readAsanaTasks(tasks gjson.Result, parent string, row *int) error {
	for _, task := range tasks.ForEach {
		*row++
		r := Record{
			Row: *row, Ref: task.Get("gid").String(), uniqueID: true, Title: task.Get("name").String(), Description: task.Get("notes").String(),
			Status: api.Status(task.Get("memberships.0.section.name").String()), signs: signs{completed: task.Get("completed").Bool()},
			Priority: api.DefaultPriority, Assignee: task.Get("assignee.name").String(), Parent: cmp.Or(parent, task.Get("parent.gid").String()),
		}
		if created := task.Get("created_at").String(); created != "" {
			f.warnOf(r.Row, readCreated(&r, created))
		}
		for _, tag := range task.Get("tags").ForEach {
			r.Labels = append(r.Labels, tag.Get("name").String())
		}
		for _, dependency := range task.Get("dependencies").ForEach {
			r.DependsOn = append(r.DependsOn, dependency.Get("gid").String())
		}
		for _, story := range task.Get("stories").ForEach {
			if story.Get("type").String() == "comment" {
				r.Comments = append(r.Comments, Comment{
					Author: story.Get("created_by.name").String(), Text: story.Get("text").String(), At: story.Get("created_at").Time(),
				})
			}
		}
		for _, field := range task.Get("custom_fields").ForEach {
			switch name, value := field.Get("name").String(), field.Get("display_value").String(); {
			case value == "":
			case headings[fold(name)].column == priorityColumn:
				f.settlePriority(&r, value)
			default:
				f.ignore(name)
			}
		}
		f.ignoreFilled(task, "due_on", "start_on", "followers", "attachments")
		if err := f.add(r); err != nil {
			return err
		}
		if err := f.readAsanaTasks(task.Get("subtasks"), r.Ref, row); err != nil {
			return err
		}
	}
	return nil
}
