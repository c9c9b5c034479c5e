package git

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"time"
)

var (
	mirrorPattern    = regexp.MustCompile(`^[0-9a-f]{24}\.git$`)
	discardedPattern = regexp.MustCompile(`^[0-9a-f]{24}\.git\.discarded-`)
)

// claim keeps the mirror from a Prune whose list is older than now.
func (r *repository) claim() {
	r.forge.mu.Lock()
	defer r.forge.mu.Unlock()
	r.claimed = time.Now()
}

// Prune implements forge.Pruner. It moves a mirror aside first, since a large one is slow to remove and half of one would fail every fetch.
func (f *Forge) Prune(urls []string, asOf time.Time) error {
	err := f.discard(urls, asOf)
	return errors.Join(err, f.each(discardedPattern, os.RemoveAll))
}

func (f *Forge) discard(urls []string, asOf time.Time) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	kept := map[string]bool{}
	for _, url := range urls {
		kept[mirrorName(url)] = true
	}
	for url, r := range f.repos {
		if r.claimed.After(asOf) {
			kept[mirrorName(url)] = true
		}
	}
	return f.each(mirrorPattern, func(dir string) error {
		if kept[filepath.Base(dir)] {
			return nil
		}
		return os.Rename(dir, dir+".discarded-"+rand.Text())
	})
}

// each calls do with every directory of the forge's whose name matches.
func (f *Forge) each(pattern *regexp.Regexp, do func(dir string) error) error {
	entries, err := os.ReadDir(f.dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if pattern.MatchString(entry.Name()) {
			err = errors.Join(err, do(filepath.Join(f.dir, entry.Name())))
		}
	}
	return err
}
