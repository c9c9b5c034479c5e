package search

import (
	"context"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/file"
)

const (
	// maxBody, in characters, keeps an entry's keys under PostgreSQL's limit of 1 MiB.
	maxBody = 100_000
	// maxFileBytes is how much of a file is read for its body.
	maxFileBytes = 2 * maxBody
)

type entry struct {
	Kind    string   `json:"kind"`
	Ref     string   `json:"ref"`
	ID      int64    `json:"id"`
	Shelf   string   `json:"shelf"`
	Project string   `json:"project"`
	Task    string   `json:"task"`
	Title   string   `json:"title"`
	Body    string   `json:"body"`
	Digest  string   `json:"digest"`
	Words   []string `json:"words"`
}

// read gets the things that a batch has changed, as they are now, and names the files that are gone.
// It needs no snapshot: whatever changes meanwhile has a later event, and is read again then.
func (x *index) read(ctx context.Context, b batch) (entries []entry, gone []string, err error) {
	var tasks, messages, files []entry
	if len(b.tasks) > 0 {
		tasks, err = x.readTasks(ctx, b)
	}
	if b.messages && err == nil {
		messages, err = x.readMessages(ctx, b)
	}
	if b.files && err == nil {
		files, gone, err = x.readFiles(ctx, b)
	}
	return slices.Concat(tasks, messages, files), gone, err
}

func (x *index) readTasks(ctx context.Context, b batch) (entries []entry, err error) {
	tasks, err := x.db.TasksGet(ctx, maxBody, b.tasks)
	for _, t := range tasks {
		entries = append(entries, entry{Kind: api.HitTask, Ref: t.Key, Project: t.Project, Task: t.Key, Title: t.Title, Body: t.Body, Digest: t.Digest})
	}
	return entries, err
}

func (x *index) readMessages(ctx context.Context, b batch) (entries []entry, err error) {
	messages, err := x.db.MessagesGet(ctx, maxBody, b.after, b.upto)
	for _, m := range messages {
		body := strings.TrimSpace(m.Body + "\n" + m.Attached)
		entries = append(entries, entry{Kind: api.HitMessage, Ref: m.Ref, Project: m.Project, Task: m.Task, Title: m.Author, Body: body})
	}
	return entries, err
}

func (x *index) readFiles(ctx context.Context, b batch) (entries []entry, gone []string, err error) {
	files, err := x.db.FilesGet(ctx, b.after, b.upto)
	for _, f := range files {
		e := entry{Kind: api.HitFile, Ref: f.Project + "/" + f.Path, Project: f.Project, Title: f.Path}
		if f.ID == "" {
			gone = append(gone, e.Ref)
			continue
		}
		if file.IsText(f.ContentType) {
			// Storage logs its own faults. One unreadable file must not stop the index, so it is found by name alone.
			e.Body, _, _ = x.files.Text(ctx, api.File{ID: f.ID, SHA256: f.Sha256, Size: f.Size}, 0, maxFileBytes)
			e.Body = call.Clip(e.Body, maxBody)
		}
		entries = append(entries, e)
	}
	return entries, gone, err
}

// words lists an entry's distinct words, each after the letter of its place.
func (e *entry) words() []string {
	seen, all := map[string]bool{}, []string{}
	add := func(place, text string) {
		for word := range words(text) {
			if key := place + word.folded; !seen[key] {
				seen[key], all = true, append(all, key)
			}
		}
	}
	add(anywhere, e.Body)
	if e.Kind != api.HitMessage {
		add(anywhere, e.Title)
		add(inTitle, e.Title)
	}
	return all
}
