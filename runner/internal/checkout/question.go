package checkout

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
)

const maxQuestions = 200

// Question is a reply run that ended by asking something, and whose session the answer resumes.
type Question struct {
	Run     string `json:"run"`
	Project string `json:"project,omitempty"`
	Task    string `json:"task,omitempty"`
	// To is the member whose message the run answered.
	To      string  `json:"to"`
	Dir     string  `json:"dir"`
	Session Session `json:"session"`
}

// Questions is a member's file of them. A member has one reply run at a time, so it needs no lock.
type Questions struct{ path string }

// Questions returns the store's.
func (s *Store) Questions() Questions { return Questions{filepath.Join(s.State, "questions.json")} }

// All returns them, newest first. An unreadable file holds none, so that an answer gets a new session.
func (q Questions) All() (all []Question) {
	data, err := os.ReadFile(q.path)
	if err != nil || json.Unmarshal(data, &all) != nil {
		return nil
	}
	return all
}

// Replace forgets the question of one run, and adds any that is given.
func (q Questions) Replace(run string, next ...Question) error {
	all := append(next, slices.DeleteFunc(q.All(), func(old Question) bool { return old.Run == run })...)
	return writeJSON(q.path, all[:min(len(all), maxQuestions)])
}
