package merge_test

import (
	"testing"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/servertest"
)

// These are the steps that a random history takes with features and reverts. The base must stand still while parts merge,
// and a feature or a revert then lands under the same oracle as any other task.

func TestWhatAFeatureOrARevertLandsIsWhatWasApproved(t *testing.T) {
	t.Parallel()
	tryHistories(t, "1001 1002 1003")
}

// withFeatures reports the seeds whose histories have features and reverts.
func withFeatures(seed uint64) bool { return seed/1000%2 == 1 }

// featureStep adds a feature or a part, moves the latest feature on, or reverts something.
func (tr *trial) featureStep() {
	var feature api.TaskDetail
	if tr.feature != "" {
		feature = tr.Task(tr.feature)
	}
	switch roll := tr.random.IntN(6); {
	case roll == 0:
		tr.revertAny()
	case tr.feature == "" || feature.Status.Closed() || (feature.MR != nil && feature.MR.State == api.MRMerged):
		tr.feature = tr.Todo("WEB", "Feature", asFeature).Key
		tr.keys = append(tr.keys, tr.feature)
		tr.addPart()
	case roll == 1:
		tr.addPart()
	default:
		tr.advance(tr.feature)
	}
}

func (tr *trial) addPart() {
	part, err := api.TaskCreate.Call(tr.team.t.Context(), tr.Owner, api.TaskCreateInput{
		Project: "WEB", Title: "Part", Status: api.StatusTodo, TaskFields: api.TaskFields{Parent: api.Set(tr.feature)}})
	if !tr.raced(err) {
		tr.advance(part.Key)
	}
}

// advance does the next thing that a task and the open tasks under it wait for. No person approves a part.
func (tr *trial) advance(key string) {
	task := tr.Task(key)
	for _, child := range task.Children {
		if !child.Status.Closed() {
			tr.advance(child.Key)
		}
	}
	if task = tr.Task(key); (task.Status == api.StatusTodo || task.Status == api.StatusRejected) && len(task.WaitingFor) == 0 {
		tr.doWork(key)
	}
	if tr.Task(key).PartOf == "" {
		tr.approve(key)
	} else {
		tr.settle(key)
	}
}

// revertAny undoes a merged task, which counts as the owner's approval and no more.
func (tr *trial) revertAny() {
	t := tr.team.t
	var merged []string
	for _, task := range servertest.Do(t, tr.Owner, api.TaskList, api.TaskListInput{TaskFilter: api.TaskFilter{Status: []api.Status{api.StatusDone}}}).Items {
		if task.MR != nil && task.MR.State == api.MRMerged {
			merged = append(merged, task.Key)
		}
	}
	if len(merged) == 0 {
		return
	}
	input := api.TaskRevertInput{Task: pick(tr.random, merged), Reason: "No longer wanted"}
	servertest.Refused(t, api.CodeForbidden, tr.coder, api.TaskRevert, input)
	undoing, err := api.TaskRevert.Call(t.Context(), tr.Owner, input)
	if tr.raced(err) {
		return
	}
	if tr.reverts++; undoing.Parent == "" {
		tr.keys = append(tr.keys, undoing.Key)
	}
	if undoing.Parent == "" && undoing.Status == api.StatusInReview {
		if shown := tr.read(undoing.Key); shown.Revision == undoing.Revision {
			tr.approved[shown.Revision] = []api.Diff{shown}
		}
	}
	tr.advance(undoing.Key)
}
