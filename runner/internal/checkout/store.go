// Package checkout keeps the directories that agents work in, and moves their work to and from git remotes.
//
// A checkout belongs to the agent, hooks and git configuration included, so
// git runs there only as the agent would run it. Credentials are used only in a
// bare mirror that the runner keeps outside every checkout, and nothing but
// packs of objects and LFS content passes between the two.
package checkout

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"

	"uix.su/teamboard/internal/words"
)

// Store holds one member's checkouts.
type Store struct {
	// Exec reaches the agent's host, and passes on none of the runner's credentials.
	Exec Exec
	// Root is an absolute path on the agent's host.
	Root string
	// State is a directory of the runner's own host, for mirrors and records.
	State  string
	Member string
	// Token, if set, answers for HTTP remotes in place of the host's git credentials.
	Token string
	// Secrets, if set, lists the values that must never be pushed.
	Secrets func() []string

	mu   sync.Mutex
	held map[string]chan struct{}
}

// Record is what the runner remembers about a task's checkout.
type Record struct {
	Task string `json:"task"`
	// Created tells apart tasks that have the same key on different trackers.
	Created time.Time `json:"created"`
	URL     string    `json:"url,omitempty"`
	// Branch is the ref of the last run that worked here.
	Branch string `json:"branch,omitempty"`
	// Saved is the fingerprint of the last state that the remote is known to have.
	Saved string `json:"saved,omitempty"`
	// Start is the commit that the last run began from, apart from unfinished work.
	Start string `json:"start,omitempty"`
	// Withheld lists the paths that the last save left out, so that only the directory has them.
	Withheld []string `json:"withheld,omitempty"`
	// FromSetup lists those of them that a setup made. A later setup or merge would take them for the agent's.
	FromSetup []string `json:"from_setup,omitempty"`
	// Prepared says that the project's setup has run on these contents.
	Prepared bool `json:"prepared,omitempty"`
	// Unseen lists the paths that git passed over when the setup ended: ignored ones, and submodules with files but no repository.
	Unseen []string `json:"unseen,omitempty"`
	// Uploaded gives the SHA-256 of each file that the tracker has, when there is no repository.
	Uploaded map[string]string `json:"uploaded,omitempty"`
	Session  Session           `json:"session,omitzero"`
	// Profile is the task's as of the last run, and so says which model Session was held with.
	Profile string    `json:"profile,omitempty"`
	UsedAt  time.Time `json:"used_at"`
	// Dormant says that the task is done and the directory gone, and that only the session is kept, for questions.
	Dormant bool `json:"dormant,omitempty"`
}

// Session is the conversation that the task's next run resumes.
type Session struct {
	ID   string  `json:"id"`
	Cost float64 `json:"cost,omitempty"`
	// Since is when the last run that it heard from began, on the tracker's clock.
	Since time.Time `json:"since"`
}

// Names come from the tracker, and become paths.
var safeName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]*$`)

func (s *Store) taskDir(name string) (Dir, error) {
	if !safeName.MatchString(name) {
		return Dir{}, words.Error("runner.bad_directory", "name", name)
	}
	return Dir{Path: path.Join(s.Root, "tasks", name), store: s}, nil
}

// Place makes the directory for checkouts, checks that its host has git, and sets
// Root to its real path. A relative one lies under that host's home directory.
func (s *Store) Place(ctx context.Context, root string) (err error) {
	s.Root, err = Dir{Path: root, store: s}.runUnconfined(ctx, "prepare",
		`git --version >/dev/null; case $1 in /*) ;; *) cd;; esac; umask 077; mkdir -p "$1"; cd "$1"; pwd -P`)
	return err
}

// Records lists the tasks that have a checkout or a session.
func (s *Store) Records() ([]Record, error) {
	entries, err := os.ReadDir(filepath.Join(s.State, "records"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var records []Record
	for _, entry := range entries {
		if task, ok := strings.CutSuffix(entry.Name(), ".json"); ok {
			if record, found := s.record(task); found {
				records = append(records, record)
			}
		}
	}
	return records, err
}

func (s *Store) recordPath(task string) string {
	return filepath.Join(s.State, "records", task+".json")
}

// record treats an unreadable file as none, which sets its checkout aside unharmed.
func (s *Store) record(task string) (record Record, found bool) {
	data, err := os.ReadFile(s.recordPath(task))
	if err != nil || json.Unmarshal(data, &record) != nil {
		return Record{}, false
	}
	return record, true
}

func (s *Store) write(record Record) error { return writeJSON(s.recordPath(record.Task), record) }

func writeJSON(name string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(name+".new", data, 0o600); err != nil {
		return err
	}
	return os.Rename(name+".new", name)
}

// lock waits for a task or a mirror. A task is locked before its mirror.
func (s *Store) lock(ctx context.Context, name string) (unlock func(), err error) {
	for {
		unlock, freed := s.tryLock(name)
		if unlock != nil {
			return unlock, nil
		}
		select {
		case <-freed:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

func (s *Store) tryLock(name string) (unlock func(), freed <-chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if holder, taken := s.held[name]; taken {
		return nil, holder
	}
	if s.held == nil {
		s.held = map[string]chan struct{}{}
	}
	s.held[name] = make(chan struct{})
	return sync.OnceFunc(func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		close(s.held[name])
		delete(s.held, name)
	}), nil
}
