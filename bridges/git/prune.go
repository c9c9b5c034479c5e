package git

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"time"
)

var mirrorPattern = regexp.MustCompile(`^[0-9a-f]{24}\.git$`)

// Prune implements forge.Pruner.
func (f *Forge) Prune(urls []string, asOf time.Time) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	kept := map[string]bool{}
	for _, url := range urls {
		kept[mirrorName(url)] = true
	}
	for url, r := range f.repos {
		if r.opened.After(asOf) {
			kept[mirrorName(url)] = true
		}
	}
	entries, err := os.ReadDir(f.dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if name := entry.Name(); mirrorPattern.MatchString(name) && !kept[name] {
			err = errors.Join(err, os.RemoveAll(filepath.Join(f.dir, name)))
		}
	}
	return err
}
