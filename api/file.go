package api

import (
	"net/url"
	"strconv"
	"strings"
	"time"
)

// File is one immutable version of a stored file.
type File struct {
	ID          string    `json:"id"`
	Project     string    `json:"project,omitempty"`
	Path        string    `json:"path"`
	Version     int       `json:"version"`
	Size        int64     `json:"size"`
	SHA256      string    `json:"sha256"`
	ContentType string    `json:"content_type"`
	Draft       bool      `json:"draft" doc:"An agent wrote it, and its submission is not accepted yet"`
	CreatedBy   string    `json:"created_by,omitempty"`
	CreatedAt   time.Time `json:"created_at"`
}

// Notes are a project's lasting memory: text files under NotesFolder. They are
// never drafts, and they are bounded because every run is given all of them.
const (
	NotesFolder   = "notes/"
	MaxNoteBytes  = 8 << 10
	MaxNotesBytes = 32 << 10
	MaxNotes      = 50
)

// TeamRoom stands for the project in the address of a file that belongs to none.
const TeamRoom = "-"

// FileQuery is the query of PUT and GET at FileURL. A PUT answers with the File.
type FileQuery struct {
	// Run fences a PUT. An agent's upload becomes a draft of that run's task.
	Run string
	// Task makes a PUT a draft of that task, and makes a GET prefer its drafts.
	Task string
	// Attachment keeps a PUT out of the project's tree: only its id reaches it.
	Attachment bool
	// OnBehalfOf is the identity that a bridge acts for.
	OnBehalfOf string
	// Version selects a version to GET. A PUT is refused unless it is the current one.
	Version int
	// Create refuses a PUT if there is a file at the path.
	Create bool
}

// FileURL is the address, from the server's root, at which a file streams.
// An empty project is the team room, which holds only attachments.
func FileURL(project, path string, q FileQuery) string {
	if project == "" {
		project = TeamRoom
	}
	query := url.Values{}
	for name, value := range map[string]string{"run": q.Run, "task": q.Task, "on_behalf_of": q.OnBehalfOf} {
		if value != "" {
			query.Set(name, value)
		}
	}
	if q.Attachment {
		query.Set("attachment", "true")
	}
	if q.Create {
		query.Set("create", "true")
	}
	if q.Version != 0 {
		query.Set("version", strconv.Itoa(q.Version))
	}
	address := url.URL{Path: "/api/v1/files/" + project + "/" + path, RawQuery: query.Encode()}
	return address.String()
}

// AttachmentURL is the address of any File's content, by its id.
func AttachmentURL(id string) string { return "/api/v1/attachments/" + url.PathEscape(id) }

// IsNote reports whether a path lies in NotesFolder.
func IsNote(path string) bool { return strings.HasPrefix(path, NotesFolder) }

// FileListInput is the input of file.list.
type FileListInput struct {
	Project string `json:"project"`
	Prefix  string `json:"prefix,omitempty" maxLength:"1000"`
	Task    string `json:"task,omitempty" doc:"Show its drafts too"`
	Page
}

// FileVersionsInput is the input of file.versions.
type FileVersionsInput struct {
	Project string `json:"project"`
	Path    string `json:"path" minLength:"1" maxLength:"1000"`
	Page
}

// FileReadInput is the input of file.read.
type FileReadInput struct {
	Project string `json:"project,omitempty"`
	Path    string `json:"path,omitempty" maxLength:"1000"`
	ID      string `json:"id,omitempty" maxLength:"64" doc:"Instead of path"`
	Task    string `json:"task,omitempty" doc:"Prefer its draft"`
	Offset  int64  `json:"offset,omitempty" minimum:"0"`
}

// FileText is a file with a piece of its text.
type FileText struct {
	File
	Text       string `json:"text"`
	NextOffset int64  `json:"next_offset,omitempty" doc:"Where the rest begins, if there is more"`
}

// FileWriteInput is the input of file.write.
type FileWriteInput struct {
	Write
	Project string `json:"project"`
	Path    string `json:"path" minLength:"1" maxLength:"1000"`
	Text    string `json:"text"`
	Version int    `json:"version,omitempty" minimum:"1" doc:"The one you read"`
	Create  bool   `json:"create,omitempty" doc:"Refuse if there is a file at this path"`
}

// FileMoveInput is the input of file.move.
type FileMoveInput struct {
	Write
	Project string `json:"project"`
	Path    string `json:"path" minLength:"1" maxLength:"1000" doc:"A file or a folder"`
	To      string `json:"to" minLength:"1" maxLength:"1000" doc:"The new path. A file keeps its name if this ends in a slash, and / is the top folder"`
}

// FileDeleteInput is the input of file.delete.
type FileDeleteInput struct {
	Write
	Project string `json:"project"`
	Path    string `json:"path" minLength:"1" maxLength:"1000" doc:"A file, or a folder with a final slash"`
}

// Operations on files. Content of any size streams at FileURL.
var (
	FileList = declare[FileListInput, List[File]](Spec{
		Name: "file.list", Summary: "List a project's files", Level: LevelViewer,
		Args: []string{"project", "prefix"}, Tool: LevelViewer})
	FileVersions = declare[FileVersionsInput, List[File]](Spec{
		Name: "file.versions", Summary: "List a file's versions, newest first", Level: LevelViewer,
		Args: []string{"project", "path"}})
	FileRead = declare[FileReadInput, FileText](Spec{
		Name: "file.read", Summary: "Read a text file", Level: LevelViewer,
		Args: []string{"project", "path"}, Tool: LevelViewer})
	FileNotes = declare[ProjectInput, Items[FileText]](Spec{
		Name: "file.notes", Summary: "Read all of a project's notes", Level: LevelViewer, Args: []string{"project"}})
	FileWrite = declare[FileWriteInput, File](Spec{
		Name: "file.write", Summary: "Write a text file: a draft until accepted. Under notes/ it is kept at once, for later runs",
		Level: LevelWorker, Args: []string{"project", "path", "text"}, Tool: LevelWorker, Delegate: true})
	FileMove = declare[FileMoveInput, File](Spec{
		Name: "file.move", Summary: "Rename a file or a folder, with its versions", Level: LevelWorker,
		Args: []string{"project", "path", "to"}, HumanOnly: true})
	FileDelete = declare[FileDeleteInput, File](Spec{
		Name: "file.delete", Summary: "Take a file or a folder out of the tree; its versions stay", Level: LevelWorker,
		Args: []string{"project", "path"}})
)
