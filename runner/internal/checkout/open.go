package checkout

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"uix.su/teamboard/api"
)

// Checkout is a task's directory, held by one run. Its path is the same for
// every run of the task, which is what lets an agent resume its session.
type Checkout struct {
	Dir
	// Fresh says that the directory was made for this run.
	Fresh bool
	// Continued says that it holds the work of a run that did not submit.
	Continued bool
	// Notes are things that people should know, such as work that was set aside.
	Notes []string

	refs   *api.RunGit
	mirror *mirror
	unlock func()

	mu     sync.Mutex
	record Record
}

// Open takes the task's checkout, waiting for an earlier run to leave it, and
// brings it to the latest work. git is nil for a project with no repository.
func (s *Store) Open(ctx context.Context, task api.Task, git *api.RunGit) (*Checkout, error) {
	d, err := s.taskDir(task.Key)
	if err != nil {
		return nil, err
	}
	c := &Checkout{Dir: d, refs: git}
	if c.unlock, err = s.lock(ctx, task.Key); err != nil {
		return nil, err
	}
	if err := c.open(ctx, task); err != nil {
		c.unlock()
		if len(c.Notes) > 0 {
			err = fmt.Errorf("%w\n%s", err, strings.Join(c.Notes, "\n"))
		}
		return nil, err
	}
	return c, nil
}

func (c *Checkout) open(ctx context.Context, task api.Task) error {
	remote := ""
	if c.refs != nil {
		if c.refs.Branch == "" || c.refs.Branch == c.refs.BaseBranch {
			return errors.New("the run has no branch of its own")
		}
		c.mirror = c.store.mirror(c.refs.URL)
		remote = c.mirror.url
	}
	exists, err := c.exists(ctx)
	if err != nil {
		return err
	}
	c.record, _ = c.store.record(task.Key)
	usable := c.record.Created.Equal(task.CreatedAt) && c.record.URL == remote
	if !usable {
		c.record = Record{Task: task.Key, Created: task.CreatedAt, URL: remote}
	}
	var unpushed *PushError
	if exists && usable && c.record.Branch != "" {
		// The last run may have been killed before it saved.
		err := c.Save(ctx)
		usable = err == nil || errors.As(err, &unpushed)
	}
	if exists && !usable {
		if err := c.setAside(ctx); err != nil {
			return err
		}
	}
	if c.Fresh = !exists || !usable; c.Fresh {
		c.record.Branch, c.record.Saved, c.record.Prepared = "", "", false
	}
	if err := errors.Join(c.Update(func(*Record) {}), c.create(ctx)); err != nil || c.refs == nil {
		return err
	}
	return c.advance(ctx, unpushed)
}

// setAside keeps a directory that cannot be trusted or saved, since it may hold the only copy of something.
func (c *Checkout) setAside(ctx context.Context) error {
	aside := path.Join(c.store.Root, "kept", c.record.Task+"-"+time.Now().UTC().Format("20060102-150405.000"))
	c.Notes = append(c.Notes, "The earlier working directory could not be used, and is kept as "+aside+".")
	_, err := c.runUnconfined(ctx, "set aside", `mkdir -p "${2%/*}"; mv "$1" "$2"`, aside)
	return err
}

// advance moves to the latest work, unless that is what the directory already holds.
func (c *Checkout) advance(ctx context.Context, unpushed *PushError) error {
	branches, err := c.mirror.fetch(ctx)
	if err != nil {
		return err
	}
	from := c.refs.Start
	if i := slices.IndexFunc(c.refs.Earlier, func(branch string) bool {
		return branches[branch] != "" || unpushed != nil && branch == c.record.Branch
	}); i >= 0 {
		from, c.Continued = c.refs.Earlier[i], true
	}
	ours := from == c.record.Branch && c.Continued
	commit := branches[from]
	if commit == "" && ours {
		commit = branches[c.refs.Start]
	}
	if commit == "" {
		return fmt.Errorf("the repository has no branch %s", from)
	}
	if err := c.fill(ctx, c.mirror, c.refs, branches, commit); err != nil {
		return err
	}
	if !ours {
		if unpushed != nil {
			c.Notes = append(c.Notes, "An earlier run's work could not be pushed: "+unpushed.Error()+".")
		}
		if err := c.reset(ctx, commit); err != nil {
			return err
		}
	}
	if c.Continued {
		// The tracker lists only the latest runs, so the work must reach this run's ref even if nothing is added to it.
		c.record.Saved = ""
	}
	if err := c.Update(func(r *Record) { r.Branch = c.refs.Branch }); err != nil || len(c.refs.Conflicts) == 0 {
		return err
	}
	return c.startMerge(ctx)
}

// reset turns a snapshot back into uncommitted changes, so that it stays out of the history.
func (c *Checkout) reset(ctx context.Context, commit string) error {
	// With no branch on record, a crash in the middle cannot push half a reset over saved work.
	if err := c.Update(func(r *Record) { r.Branch, r.Prepared = "", false }); err != nil {
		return err
	}
	_, err := c.script(ctx, "git checkout", `git rebase --quit 2>/dev/null || true
git checkout --quiet --force -B "$1" "$2"
git clean --quiet -fd
if [ "$(git log -1 --format=%s)" = "$3" ] && ! git rev-parse --quiet --verify HEAD^2 >/dev/null; then git reset --quiet HEAD^; fi`,
		Command{}, strings.ToLower(c.record.Task), commit, snapshotSubject)
	if err != nil {
		return err
	}
	now, err := c.snapshot(ctx)
	c.record.Saved = now.fingerprint
	return err
}

// startMerge leaves the base branch half merged, so that the agent has only to resolve the conflicts.
func (c *Checkout) startMerge(ctx context.Context) error {
	_, err := c.script(ctx, "git merge", `if [ -e .git/MERGE_HEAD ] || git merge-base --is-ancestor "$1" HEAD; then exit; fi
git add --all
git diff --cached --quiet || git commit --quiet -m "Continue $2"
git merge --quiet --no-commit --no-ff "$1" || [ -e .git/MERGE_HEAD ]`, Command{}, c.baseRef(), c.record.Task)
	return err
}

func (c *Checkout) baseRef() string { return "refs/remotes/origin/" + c.refs.BaseBranch }

// Record returns what is remembered about the checkout.
func (c *Checkout) Record() Record {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.record
}

// Update changes the record, and stores it.
func (c *Checkout) Update(change func(*Record)) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	change(&c.record)
	c.record.UsedAt = time.Now()
	return c.store.write(c.record)
}

// Close lets the next run, or a sweep, have the directory.
func (c *Checkout) Close() { c.unlock() }
