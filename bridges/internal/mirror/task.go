package mirror

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/internal/richtext"
	"uix.su/teamboard/internal/words"
)

const maxTitle = 300

// subjectMade marks a /task command and its answer, which both show the title.
const subjectMade = "made"

// createTask reads "[PROJECT] title", with any further lines as the description. A reply adds the message that it answers.
// The words of a recording that comes with the command follow what was typed.
func (s *session) createTask(ctx context.Context, u Update) error {
	member, err := s.author(ctx, u)
	if api.CodeOf(err) == api.CodeForbidden {
		// A guest may only talk, so these words are kept as talk, of which a member can make the task.
		return cmp.Or(s.store(ctx, u), err)
	} else if err != nil {
		return err
	}
	stored, err := s.find(ctx, api.BridgeFindInput{ID: u.Message})
	if err != nil || slices.ContainsFunc(stored, madeTask) {
		return err
	}
	text, err := s.markdown(ctx, u.Text)
	if err != nil {
		return err
	}
	target, err := s.target(ctx, u)
	if err != nil {
		return err
	}
	project, text, keys, err := s.chooseProject(ctx, u, target, strings.TrimSpace(text))
	if err != nil {
		return err
	}
	from, err := s.sourceOf(ctx, u, target.Seq, member.Name)
	if err != nil {
		return err
	}
	var note api.Event
	if u.hasRecording() {
		if note, err = s.dictate(ctx, u, project, stored); err != nil {
			return err
		}
		text = strings.TrimSpace(text + "\n\n" + spokenWords(note))
		from.spoken, from.waiting = from.spoken || len(note.Data.Attachments) > 0, from.waiting || awaitsWords(note)
	}
	title, description := s.wordTask(text, from)
	if project == "" || title == "" {
		return s.reply(ctx, u, card{text: richtext.Plain(s.say(whyNoTask(project, keys, from)))})
	}
	extras := api.ChatSendInput{Write: s.writeFor(u), Project: project, Text: description}
	own, err := s.uploadWithSource(ctx, u, note, from, &extras)
	if err != nil {
		return err
	}
	in := api.TaskCreateInput{Write: extras.Write, Project: project, Title: title, Status: api.StatusTodo}
	if in.Description = api.Set(extras.Text); len(extras.Attachments) > 0 {
		in.Attachments = api.Set(extras.Attachments)
	}
	task, err := api.TaskCreate.Call(ctx, s.socket, in)
	if api.CodeOf(err) == api.CodeForbidden {
		in.Status = api.StatusBacklog // all that a worker may
		task, err = api.TaskCreate.Call(ctx, s.socket, in)
	}
	if err != nil {
		return err
	}
	about := api.BridgeMessage{Project: task.Project, Task: task.Key, Subject: subjectMade}
	made := s.taskLine(s.say(words.New("room.created", "status", s.called(string(task.Status)))), task)
	if from.waiting {
		made = richtext.Join("\n\n", made, richtext.Plain(s.say(words.New("room.task_without_words"))))
	}
	if err := s.reply(ctx, u, card{text: made, about: []api.BridgeMessage{about}}); err != nil {
		return err
	}
	ctx, cancel := withGrace(ctx)
	defer cancel()
	records := u.records(about, own)
	if note.Seq != 0 { // a reply to the command finds only one thread
		records = append(records, u.records(api.BridgeMessage{Seq: note.Seq, Project: task.Project, Task: task.Key}, own)...)
	}
	return s.save(ctx, nil, records...)
}

// whyNoTask says what to do about a command that lacks a project or a title.
func whyNoTask(project string, keys []string, from source) words.Phrase {
	switch {
	case project != "" && from.waiting:
		return words.New("room.task_awaits_words")
	case project != "" && from.spoken:
		return words.New("room.task_needs_title")
	}
	return words.New("room.task_usage", "projects", strings.Join(keys, ", "))
}

// uploadWithSource attaches a command's files, which note holds if they were dictated, and those of the message that it answers.
// It returns the command's own, unless a failed copy leaves it unknown which those are.
func (s *session) uploadWithSource(ctx context.Context, u Update, note api.Event, from source, in *api.ChatSendInput) ([]string, error) {
	dictated := idsOf(note.Data.Attachments)
	if in.Attachments = slices.Clone(dictated); note.Seq != 0 {
		u.Files = nil
	}
	own := len(u.Files)
	u.Files = slices.Concat(u.Files, from.adopt(in))
	adopted := len(in.Attachments)
	if whole, err := s.upload(ctx, u, in); err != nil || !whole {
		return dictated, err
	}
	return append(dictated, in.Attachments[adopted:][:own]...), nil
}

// madeTask reports whether a record of a task is of the command that made it, of a file that went with it, or of the bot's answer.
func madeTask(record api.BridgeMessage) bool {
	return record.Subject == subjectMade || record.Seq == 0 && strings.HasPrefix(record.Subject, subjectFile)
}

// splitTitle takes a text's first line. One that is too long for a title stays in the rest.
func splitTitle(text string) (title, rest string) {
	line, rest, _ := strings.Cut(text, "\n")
	if title = clip(line, maxTitle); title != line {
		rest = text
	}
	return title, strings.TrimSpace(rest)
}

// chooseProject takes the project from the first word, the thread, or the lack of a choice.
func (s *session) chooseProject(ctx context.Context, u Update, target api.BridgeMessage, text string) (project, rest string, keys []string, err error) {
	if keys, err = s.projects(ctx, u); err != nil {
		return "", "", nil, err
	}
	if project = target.Project; project == "" && len(keys) == 1 {
		project = keys[0]
	}
	word := text
	if i := strings.IndexFunc(text, unicode.IsSpace); i >= 0 {
		word = text[:i]
	}
	// "Web login fails" keeps its first word where the project is known already.
	if key := strings.ToUpper(word); slices.Contains(keys, key) && (word == key || project == "") {
		return key, strings.TrimSpace(text[len(word):]), keys, nil
	}
	return project, text, keys, nil
}
