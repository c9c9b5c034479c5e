package access

import (
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
)

// maxFolders bounds the work of judging one path.
const maxFolders = 200

// Shell remembers the folders that an agent was allowed to enter. Some programs keep one shell from command to command,
// others start anew, and a cd may fail. So a relative path has to be safe from each of these folders.
type Shell struct {
	mu      sync.Mutex
	entered map[string]bool
}

// folders is where a shell may stand.
type folders map[string]bool

// follow lets judge add to the folders, and keeps them if it allows the line.
func (s *Shell) follow(start string, judge func(folders) bool) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	at := folders{start: true}
	maps.Copy(at, s.entered)
	if !judge(at) {
		return false
	}
	s.entered = at
	return true
}

// reach lists all that a path may mean.
func (at folders) reach(name string) []string {
	if path.IsAbs(name) || strings.HasPrefix(name, "~") {
		return []string{name}
	}
	var meant []string
	for dir := range at {
		meant = append(meant, dir+"/"+name)
	}
	return meant
}

// enters reports whether the words are a cd that stays in the run's own folders, and adds where it may lead.
func (p Policy) enters(at folders, words []string) bool {
	// A shell takes link/.. for the folder in which the link lies, and gives these first characters meanings of its own.
	if len(words) != 2 || words[0] != "cd" || words[1] == "" || strings.ContainsAny(words[1][:1], "-+=") ||
		slices.Contains(strings.Split(words[1], "/"), "..") {
		return false
	}
	for _, target := range at.reach(words[1]) {
		if p.outside(target) {
			return false
		}
		if _, err := os.Stat(target); err == nil {
			at[followLinks(target)] = true
		}
	}
	return len(at) <= maxFolders
}
