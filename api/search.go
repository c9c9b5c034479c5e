package api

// The kinds of thing that a search finds.
const (
	HitTask    = "task"
	HitMessage = "message"
	HitFile    = "file"
)

// Hit is one result of a search.
type Hit struct {
	Kind    string   `json:"kind" enum:"task,message,file"`
	Project string   `json:"project,omitempty"`
	Task    string   `json:"task,omitempty" doc:"The task, or the thread that a message is in"`
	Seq     int64    `json:"seq,omitempty" doc:"Of a message"`
	Path    string   `json:"path,omitempty" doc:"Of a file"`
	Title   string   `json:"title" doc:"A task's title, a message's author or a file's path"`
	Snippet string   `json:"snippet" doc:"Plain text around the match"`
	Matches []string `json:"matches" doc:"The words of the snippet that matched, to highlight"`
}

// BoardSearchInput is the input of board.search.
type BoardSearchInput struct {
	Q       string `json:"q" minLength:"1" maxLength:"300"`
	Project string `json:"project,omitempty"`
	Page
}

// BoardSearch finds tasks, messages and files.
var BoardSearch = declare[BoardSearchInput, List[Hit]](Spec{
	Name: "board.search", Summary: "Search tasks, messages and files", Level: LevelViewer,
	Args: []string{"q"}, Tool: LevelViewer})
