// Package state holds the parts of a task that are stored as JSON and never shown as they are.
package state

// Condition makes a task run only if another ended with this outcome. Otherwise it is skipped.
type Condition struct {
	Task    string `json:"task"`
	Outcome string `json:"outcome"`
}

// Progress is how far a task's latest revision has come.
type Progress struct {
	// Source is a branch that holds the revision's head.
	Source string `json:"source,omitempty"`
	// WordsOnly marks a revision with no commits, files or drafts.
	WordsOnly bool `json:"words_only,omitempty"`
	// Conflicts are the files for which it was returned.
	Conflicts []string `json:"conflicts,omitempty"`
	// Fruitless counts the runs, by purpose, that ended with no verdict.
	Fruitless map[string]int `json:"fruitless,omitempty"`
	CI        CI             `json:"ci,omitzero"`
	// MergeWait says what an accepted revision waits for.
	MergeWait string `json:"merge_wait,omitempty"`
}

// CI is what the forge's statuses say of the head. A failure is a rejection instead.
type CI struct {
	Green bool `json:"green,omitempty"`
	// Text says what is still awaited.
	Text string `json:"text,omitempty"`
	// Silent says that it has been awaited for too long.
	Silent bool `json:"silent,omitempty"`
}
