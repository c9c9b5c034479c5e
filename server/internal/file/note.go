package file

import (
	"context"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/server/internal/call"
)

func (r *Rules) notes(ctx context.Context, c *call.Call, in api.ProjectInput) (out api.Items[api.FileText], err error) {
	var files []api.File
	err = c.Read(ctx, func(tx *call.Tx) error {
		project, err := tx.Project(in.Project)
		if err == nil {
			files, err = inFolder(ctx, tx, project.Key, api.NotesFolder)
		}
		return err
	})
	out.Items = make([]api.FileText, len(files))
	for i := 0; i < len(files) && err == nil; i++ {
		out.Items[i].File = files[i]
		out.Items[i].Text, _, err = r.Text(ctx, files[i], 0, api.MaxNoteBytes)
	}
	return out, err
}

// checkNote keeps the notes small enough to give to every run. A full memory
// refuses a new note rather than forget an old one.
func checkNote(ctx context.Context, tx *call.Tx, note api.File) error {
	if !IsText(note.ContentType) {
		return words.Invalid("path", "file.note_not_text", "folder", api.NotesFolder)
	}
	if note.Size > api.MaxNoteBytes {
		return words.Refuse(api.CodeTooLarge, "file.note_too_large", "limit", api.MaxNoteBytes>>10)
	}
	others, err := inFolder(ctx, tx, note.Project, api.NotesFolder)
	count, size := 1, note.Size
	for _, other := range others {
		if other.Path != note.Path {
			count, size = count+1, size+other.Size
		}
	}
	if count > api.MaxNotes || size > api.MaxNotesBytes {
		return words.Refuse(api.CodeTooLarge, "file.notes_full", "files", api.MaxNotes, "limit", api.MaxNotesBytes>>10)
	}
	return err
}
