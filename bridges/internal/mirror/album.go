package mirror

import (
	"context"
	"slices"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/internal/richtext"
)

// byAlbum puts the new messages of each album together, in the place of its first. Every other update stands alone.
func byAlbum(updates []Update) (groups [][]Update) {
	for _, u := range updates {
		i := slices.IndexFunc(groups, func(group []Update) bool { return u.albumKey() != "" && u.albumKey() == group[0].albumKey() })
		if i < 0 {
			groups = append(groups, []Update{u})
		} else {
			groups[i] = append(groups[i], u)
		}
	}
	return groups
}

// albumKey holds the sender, so that nobody's file can join another's words.
func (u Update) albumKey() string {
	if u.Album == "" || u.Edited {
		return ""
	}
	return u.Room.ID + " " + u.From.ID + " " + u.Album
}

// receiveParts acts on one update, or on the parts of an album as if they were one message.
func (s *session) receiveParts(ctx context.Context, parts []Update) error {
	for i, u := range parts {
		parts[i].Private = u.Private && !s.isOurRoom(u.Room.ID) // whoever works alone may make a private chat the room
	}
	if parts[0].Private {
		if admitted, err := s.admit(ctx, parts[0]); !admitted {
			return err
		}
	}
	if err := s.noteVersions(ctx, parts); err != nil {
		return err
	}
	if parts[0].albumKey() == "" || !s.serves(parts[0]) {
		return s.receive(ctx, parts[0])
	}
	for len(parts) > 0 {
		// After a crash the service may offer more parts than before. The same key must not stand for more files.
		last, err := s.memoOr(ctx, memoGroup+parts[0].Message, parts[len(parts)-1].Message)
		if err != nil {
			return err
		}
		size := 1 + slices.IndexFunc(parts, func(u Update) bool { return u.Message == last })
		if size == 0 {
			size = len(parts)
		}
		for _, u := range gather(parts[:size]) {
			if err := s.receive(ctx, u); err != nil {
				return err
			}
		}
		parts = parts[size:]
	}
	return nil
}

// takePart makes all but the album's first message a reply to that, so that a late part joins its task or its thread.
// A late part that makes a task takes the place of the first. The parts keep their order, even if one waits for its file.
func (s *session) takePart(ctx context.Context, u Update) error {
	waiting := s.waiting(func(a aside) bool { return a.Update.albumKey() == u.albumKey() })
	if len(waiting) > 0 && waiting[0].Update.Key != u.Key && u.mayWait() {
		return errNotYet
	}
	first, err := s.memoOr(ctx, memoAlbum+u.albumKey(), u.Message)
	if err != nil {
		return err
	}
	if u.Message == first {
		return s.take(ctx, u)
	}
	u.ReplyTo, u.Replied, u.Quote = first, nil, ""
	if err := s.take(ctx, u); err != nil || !u.isOrder() {
		return err
	}
	return s.followTask(ctx, u)
}

// followTask sends the rest of an album to the task that one of its parts has made, if it has.
func (s *session) followTask(ctx context.Context, u Update) error {
	became, err := s.find(ctx, api.BridgeFindInput{ID: u.Message})
	if err != nil || !slices.ContainsFunc(became, madeTask) {
		return err
	}
	return s.saveMemo(ctx, memoAlbum+u.albumKey(), u.Message)
}

// joinTask attaches the late part of an album to the task that the album has made, and reports whether that is all.
// It is a message too if it has words, or if somebody has taken the task and so read it without this file.
func (s *session) joinTask(ctx context.Context, u Update, made api.BridgeMessage, part api.ChatSendInput) (done bool, err error) {
	if u.Album == "" || u.Replied != nil || u.Origin != "" || made.Task == "" || !madeTask(made) || len(part.Attachments) == 0 {
		return false, nil
	}
	task, err := api.TaskGet.Call(ctx, s.socket, api.TaskInput{Task: made.Task})
	if err == nil {
		task.Task, err = api.TaskUpdate.Call(ctx, s.socket, api.TaskUpdateInput{Write: api.Write{OnBehalfOf: part.OnBehalfOf}, Task: task.Key,
			TaskFields: api.TaskFields{Attachments: api.Set(slices.Concat(idsOf(task.Attachments), part.Attachments))}})
	}
	switch {
	case isTemporary(err):
		return false, err
	case err != nil, part.Text != "", u.hasRecording(), task.Status != api.StatusBacklog && task.Status != api.StatusTodo:
		return false, nil
	}
	return true, s.save(ctx, nil, u.records(api.BridgeMessage{Project: task.Project, Task: task.Key}, part.Attachments)...)
}

// gather gives an album's files to its command, or else to its first caption.
// In the chat any further caption stays a message of its own, so that an edit of one does not replace the others.
func gather(parts []Update) []Update {
	at := slices.IndexFunc(parts, func(u Update) bool { return u.isOrder() && u.Command == "task" })
	forTask := at >= 0
	hasWords := func(u Update) bool { return len(u.Text) > 0 || u.Command != "" }
	if !forTask {
		at = max(0, slices.IndexFunc(parts, hasWords))
	}
	whole := parts[at]
	whole.Files = nil
	var apart []Update
	for i, part := range parts {
		if i != at && hasWords(part) && !forTask {
			apart = append(apart, part)
			continue
		}
		if i != at {
			whole.Text = richtext.Join("\n\n", whole.Text, part.Text)
		}
		whole.Files, whole.album = append(whole.Files, part.Files...), append(whole.album, part)
		whole.Unreadable = whole.Unreadable || part.Unreadable
	}
	return append([]Update{whole}, apart...)
}

// records ties an update's message, and then the rest of its album, to what they became and to their files on the board.
func (u Update) records(became api.BridgeMessage, stored []string) []api.BridgeMessage {
	parts := u.album
	if parts == nil {
		parts = []Update{u}
	}
	var records []api.BridgeMessage
	next := 0
	for _, part := range parts {
		record := became
		record.PrivateTo = u.privateTo()
		if record.ID = part.Message; len(part.Files) > 0 {
			record.Subject = subjectFile
			// If one was not copied, it is not known which is which.
			if len(stored) == len(u.Files) {
				record.Subject += stored[next]
			}
		}
		if next += len(part.Files); part.Message == u.Message {
			records = slices.Insert(records, 0, record)
		} else {
			records = append(records, record)
		}
	}
	return records
}
