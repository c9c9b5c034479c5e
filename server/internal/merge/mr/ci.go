package mr

import (
	"crypto/sha256"
	"fmt"
	"reflect"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/forge"
)

// CI is what the forge's statuses say of the head. A failure is a rejection instead.
type CI struct {
	// Green says that every job that ran has passed, and that one has. The policy decides about the Skipped ones.
	Green bool `json:"ci_green"`
	// Skipped lists the jobs that did not run, once no other is awaited. Each has its context first, and then its twins; see forge.JobNamer.
	Skipped [][]string `json:"ci_skipped"`
	// Text says what is still awaited.
	Text    string      `json:"ci_text"`
	Wording api.Wording `json:"ci_wording"`
	// Silent says that it has been awaited for too long.
	Silent bool `json:"ci_silent"`
	Reruns
}

// Reruns is what a person has asked of CI on this head.
type Reruns struct {
	// Since is when the wait for CI began afresh.
	Since *time.Time `json:"ci_since"`
	// Stale has the Attempt of each job that was started again, for as long as the forge may go on showing it.
	Stale []string `json:"ci_stale"`
	// Owed has the contexts that the forge would not start again while others were running.
	Owed []string `json:"ci_owed"`
}

// SameCI compares all fields. An empty list is always nil.
func (ci CI) SameCI(other CI) bool {
	if ci.Since != nil && other.Since != nil && ci.Since.Equal(*other.Since) {
		other.Since = ci.Since
	}
	return reflect.DeepEqual(ci, other)
}

// Attempt tells one result of a job from a later one, as far as its status can.
func Attempt(s forge.Status) string {
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q", s.Context, s.State, s.Description, s.URL)))
}
