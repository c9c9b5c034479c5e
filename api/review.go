package api

import "time"

// The states of a merge request.
const (
	MROpen   = "open"
	MRMerged = "merged"
	MRClosed = "closed"
)

// MR is a task's merge request.
type MR struct {
	Task       string `json:"task"`
	Branch     string `json:"branch"`
	BaseBranch string `json:"base_branch"`
	Base       string `json:"base" doc:"A commit"`
	Head       string `json:"head" doc:"A commit"`
	State      string `json:"state" enum:"open,merged,closed"`
	URL        string `json:"url,omitempty"`
	// MergeCommit is in BaseBranch, which for a part of a feature is the feature's branch.
	MergeCommit string `json:"merge_commit,omitempty" doc:"The commit by which it merged"`
	// SubmittedBranch is where that person pushes a fix, whereas only the tracker moves Branch.
	SubmittedBranch string `json:"submitted_branch,omitempty" doc:"The branch that was last submitted, if a person did that"`
}

// Verdict is a reviewer's answer.
type Verdict string

// The verdicts.
const (
	Approve Verdict = "approve"
	Reject  Verdict = "reject"
)

// Review is a member's verdict on one revision. The tracker's own rejections,
// for a failed check or a conflict, have an empty member.
type Review struct {
	Member   string        `json:"member"`
	Verdict  Verdict       `json:"verdict" enum:"approve,reject"`
	Revision string        `json:"revision"`
	Head     string        `json:"head,omitempty"`
	Comment  string        `json:"comment"`
	Wording  Wording       `json:"wording,omitzero" doc:"Names the words of comment, if they are the tracker's"`
	Lines    []LineComment `json:"lines"`
	At       time.Time     `json:"at"`
}

// Round is what one rework changed. The task's result describes the whole.
type Round struct {
	Member   string    `json:"member"`
	Revision string    `json:"revision"`
	Note     string    `json:"note"`
	At       time.Time `json:"at"`
}

// Criterion is one paragraph or list item of a task's acceptance criteria.
type Criterion struct {
	Text     string `json:"text"`
	Verified string `json:"verified,omitempty" doc:"What verified it, by the word of whoever submitted the task"`
	Revision string `json:"revision,omitempty" doc:"The revision of which that was said"`
}

// LineComment is a remark on one line of a changed file.
type LineComment struct {
	Path string `json:"path" maxLength:"1000"`
	Line int    `json:"line" minimum:"0"`
	Old  bool   `json:"old,omitempty" doc:"The line was deleted, and has this number in the old version"`
	Text string `json:"text"`
}

// CheckState is a check's outcome.
type CheckState string

// The outcomes of a check.
const (
	CheckPass         CheckState = "pass"
	CheckFail         CheckState = "fail"
	CheckInconclusive CheckState = "inconclusive"
)

// Check is a machine's verdict on one commit.
type Check struct {
	Name     string     `json:"name"`
	State    CheckState `json:"state" enum:"pass,fail,inconclusive"`
	Head     string     `json:"head"`
	Output   string     `json:"output"`
	Evidence []File     `json:"evidence,omitempty"`
	Job      string     `json:"job,omitempty" doc:"The context, if this is a failed job of the forge's CI. Then output has its log"`
	URL      string     `json:"url,omitempty" doc:"That job's page"`
}

// TaskSubmitInput is the input of task.submit.
type TaskSubmitInput struct {
	RunWrite
	Result      string   `json:"result" doc:"What was done"`
	Note        string   `json:"note,omitempty" doc:"In rework, what is new; then result covers the whole change"`
	Verified    []string `json:"verified,omitempty" maxItems:"100" maxLength:"2000" doc:"What verified each acceptance criterion, in order"`
	Outcome     string   `json:"outcome,omitempty" maxLength:"100" doc:"One word that later steps may test"`
	Branch      string   `json:"branch,omitempty" maxLength:"200" doc:"The pushed branch"`
	Head        string   `json:"head,omitempty" maxLength:"64" doc:"The commit on it"`
	Attachments []string `json:"attachments,omitempty" maxItems:"100" doc:"File ids"`
}

// TaskReviewInput is the input of task.review.
type TaskReviewInput struct {
	Write
	Task     string        `json:"task"`
	Revision string        `json:"revision"`
	Verdict  Verdict       `json:"verdict" enum:"approve,reject"`
	Comment  string        `json:"comment,omitempty"`
	Lines    []LineComment `json:"lines,omitempty" maxItems:"500"`
}

// TaskRevertInput is the input of task.revert.
type TaskRevertInput struct {
	Write
	Task   string `json:"task"`
	Reason string `json:"reason" minLength:"1" maxLength:"20000"`
	Reopen bool   `json:"reopen,omitempty" doc:"Also send the task back with the reason, to be done again once it is reverted"`
	// MergeCommit binds a confirmation to what it showed, since a task can be reopened and merge again.
	MergeCommit string `json:"merge_commit,omitempty" minLength:"7" maxLength:"64" doc:"Refuse unless the commit by which the task merged begins with this"`
}

// MRListInput is the input of mr.list.
type MRListInput struct {
	Project string `json:"project,omitempty"`
	State   string `json:"state,omitempty" enum:"open,merged,closed"`
	Page
}

// MRDiffInput is the input of mr.diff.
type MRDiffInput struct {
	Task  string `json:"task"`
	Since string `json:"since,omitempty" doc:"An earlier revision to compare with"`
	Path  string `json:"path,omitempty" maxLength:"20000" doc:"One of the changed files, to show alone"`
}

// Diff is a change in git's unified format.
type Diff struct {
	Base      string `json:"base"`
	Head      string `json:"head"`
	Revision  string `json:"revision"`
	Diff      string `json:"diff"`
	Truncated bool   `json:"truncated" doc:"diff lacks some files or the end of one; ask for them by path"`
	// Files is a pointer so that Diff stays comparable. Changed reads it.
	Files *[]DiffFile `json:"files,omitempty" doc:"Every changed file, sorted by path, however large the diff and whichever path was asked for"`
}

// Changed returns the list in Files.
func (d Diff) Changed() []DiffFile {
	if d.Files == nil {
		return nil
	}
	return *d.Files
}

// DiffFile is one changed file.
type DiffFile struct {
	Path      string `json:"path" doc:"A name that is not UTF-8 is in quotes, with escapes"`
	Status    string `json:"status" enum:"added,modified,deleted,renamed"`
	Added     int    `json:"added" doc:"Lines"`
	Deleted   int    `json:"deleted" doc:"Lines"`
	Binary    bool   `json:"binary"`
	From      string `json:"from,omitempty" doc:"The path that a renamed file had"`
	Mode      string `json:"mode,omitempty" doc:"Git's mode, if it changes or a new file is no plain one: 100644 plain, 100755 executable, 120000 symbolic link, 160000 submodule"`
	Generated bool   `json:"generated,omitempty" doc:"Its name is that of a lock file or of a tool's output"`
}

// What a change does to a file.
const (
	FileAdded    = "added"
	FileModified = "modified"
	FileDeleted  = "deleted"
	FileRenamed  = "renamed"
)

// CheckReportInput is the input of check.report.
type CheckReportInput struct {
	RunWrite
	State    CheckState `json:"state" enum:"pass,fail,inconclusive"`
	Output   string     `json:"output,omitempty"`
	Evidence []string   `json:"evidence,omitempty" maxItems:"100" doc:"File ids"`
}

// CheckRetryInput is the input of check.retry.
type CheckRetryInput struct {
	Write
	Task string `json:"task"`
	Name string `json:"name,omitempty" maxLength:"600" doc:"One check or CI context, even if it has passed; else all that have not"`
}

// Operations that submit and judge work.
var (
	TaskSubmit = declare[TaskSubmitInput, Task](Spec{
		Name: "task.submit", Summary: "Hand in the work and end the run", Level: LevelWorker,
		Args: []string{"run"}, Tool: LevelWorker})
	TaskReview = declare[TaskReviewInput, Task](Spec{
		Name: "task.review", Summary: "Approve or reject one revision", Level: LevelWorker,
		Args: []string{"task", "verdict"}, Tool: LevelWorker, Bridge: true})
	TaskRevert = declare[TaskRevertInput, Task](Spec{
		Name: "task.revert", Summary: "Undo a merged task or feature through a new task, which counts as approved by you", Level: LevelManager,
		Args: []string{"task", "reason"}, Bridge: true})
	MRList = declare[MRListInput, List[MR]](Spec{
		Name: "mr.list", Summary: "List merge requests, newest first", Level: LevelViewer})
	MRDiff = declare[MRDiffInput, Diff](Spec{
		Name: "mr.diff", Summary: "Show what a task's submission would change: the list of files, and the diff of all or of one", Level: LevelViewer, Args: []string{"task"}, Tool: LevelViewer})
	CheckRetry = declare[CheckRetryInput, Task](Spec{
		Name: "check.retry", Summary: "Run a check or a CI job again on what was submitted; a task that it sent back returns to review, and its rework is stopped",
		Level: LevelWorker, Args: []string{"task", "name"}, HumanOnly: true})
	CheckReport = declare[CheckReportInput, Check](Spec{
		Name: "check.report", Summary: "Report a check run's outcome", Level: LevelWorker, Args: []string{"run", "state"}})
)
