package checkout

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"os"
	"slices"

	"uix.su/teamboard/internal/words"
)

// ErrInUse says that a run holds the checkout.
var ErrInUse = words.Error("runner.in_use")

// Idle takes a task's checkout as it stands, to save, inspect or remove it.
func (s *Store) Idle(task string) (*Checkout, error) {
	d, err := s.taskDir(task)
	if err != nil {
		return nil, err
	}
	unlock, _ := s.tryLock(task)
	if unlock == nil {
		return nil, ErrInUse
	}
	record, found := s.record(task)
	if !found {
		unlock()
		return nil, os.ErrNotExist
	}
	c := &Checkout{Dir: d, record: record, unlock: unlock}
	if record.Branch != "" {
		c.mirror = s.mirror(record.URL)
	}
	return c, nil
}

// Present reports whether the directory is there. A record outlives it while its session may be resumed.
func (c *Checkout) Present(ctx context.Context) (bool, error) { return c.exists(ctx) }

// Unsaved names what only this directory has, or is empty when nothing would be lost with it.
func (c *Checkout) Unsaved(ctx context.Context) (string, error) {
	if c.record.URL == "" {
		return c.unsubmitted(ctx)
	}
	if c.mirror == nil {
		return "", nil // it was never handed to an agent
	}
	now, err := c.snapshot(ctx, snapshotSubject)
	if err != nil {
		return "", err
	}
	if now.fingerprint != c.record.Saved {
		return "changes that are not pushed", nil
	}
	return c.LeftBehind(ctx)
}

// LeftBehind names the work that stays in this directory alone after a save, or is empty.
func (c *Checkout) LeftBehind(ctx context.Context) (string, error) {
	if kept, err := c.Unpushable(ctx); err != nil || kept.Key != "" || c.mirror == nil {
		return kept.String(), err
	}
	return c.sideWork(ctx)
}

// sideWork names commits that HEAD does not lead to. Of those that only the reflog has, it counts the ones that a
// detached head was moved away from. The others were amended, rebased or reset, which is giving them up.
func (c *Checkout) sideWork(ctx context.Context) (string, error) {
	return c.script(ctx, "git rev-list", `unpushed() { git rev-list -1 --ignore-missing "$@" --not HEAD --remotes --glob=refs/teamboard; }
named=$(unpushed --all)
if [ -n "$named" ]; then echo "a stash or another branch that is not pushed"; exit; fi
left=$(git log --walk-reflogs --format=%gs HEAD -- | sed -n 's/^checkout: moving from \([0-9a-f]\{40,64\}\) to .*/\1/p' | unpushed --stdin)
if [ -n "$left" ]; then echo "the commit $left from a detached head, which is not pushed"; fi`, Command{})
}

// Unpushable names the work that no save can take to the remote, or is empty.
func (c *Checkout) Unpushable(ctx context.Context) (none words.Phrase, err error) {
	if c.mirror == nil {
		return none, nil
	}
	repositories, err := c.repositoriesWithWork(ctx)
	if err != nil {
		return none, err
	}
	strays, err := c.strays(ctx)
	if err != nil {
		return none, err
	}
	moved, err := c.movedStrays(ctx)
	files := slices.DeleteFunc(slices.Clone(c.Record().Withheld), func(name string) bool { return slices.Contains(repositories, name) })
	files = slices.Concat(files, strays, moved)
	inner, held := words.New("runner.inner_work", "names", some(repositories)), words.New("runner.held_back", "names", some(files))
	switch {
	case len(repositories) > 0 && len(files) > 0:
		return words.New("runner.both", "first", inner, "second", held), err
	case len(repositories) > 0:
		return inner, err
	case len(files) > 0:
		return held, err
	}
	return none, err
}

// unsubmitted compares contents, since rework edits files that were submitted before.
func (c *Checkout) unsubmitted(ctx context.Context) (string, error) {
	files, err := c.Files(ctx)
	for _, file := range files {
		sum := sha256.New()
		if c.record.Uploaded[file] != "" {
			if err := c.Read(ctx, file, sum); err != nil {
				return "", err
			}
		}
		if hex.EncodeToString(sum.Sum(nil)) != c.record.Uploaded[file] {
			return "files that were not submitted", nil
		}
	}
	return "", err
}

// Forget deletes the record.
func (c *Checkout) Forget() error { return os.Remove(c.store.recordPath(c.record.Task)) }
