package checkout

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
)

// Checkout is a task's directory, held by one run. Its path is the same for
// every run of the task, which is what lets an agent resume its session.
type Checkout struct {
	Dir
	// Fresh says that the directory was made for this run.
	Fresh bool
	// Continued says that it holds the work of a run that did not submit.
	Continued bool
	// From is the branch that this work came from.
	From string
	// Notes are things that people should know, such as work that was set aside.
	Notes []words.Phrase

	refs   *api.RunGit
	unlock func()
	// runSecrets belong to this run alone.
	runSecrets []string
	// confirmed holds what the agent has submitted again after a refusal, and refused what it has yet to. The lock on Path guards both.
	refused, confirmed map[finding]bool

	mu     sync.Mutex
	record Record
}

// Open takes the task's checkout, waiting for an earlier run to leave it, and
// brings it to the latest work. git is nil for a project with no repository.
func (s *Store) Open(ctx context.Context, task api.Task, git *api.RunGit, runSecrets ...string) (*Checkout, error) {
	d, err := s.taskDir(task.Key)
	if err != nil {
		return nil, err
	}
	c := &Checkout{Dir: d, refs: git, runSecrets: runSecrets, refused: map[finding]bool{}}
	if c.unlock, err = s.lock(ctx, task.Key); err != nil {
		return nil, err
	}
	if err := c.open(ctx, task); err != nil {
		c.unlock()
		if len(c.Notes) > 0 {
			err = words.Error("runner.noted", "cause", err, "notes", words.Join("\n", c.Notes...))
		}
		return nil, err
	}
	return c, nil
}

func (c *Checkout) open(ctx context.Context, task api.Task) error {
	remote := ""
	if c.refs != nil {
		if c.refs.Branch == "" || c.refs.Branch == c.refs.BaseBranch {
			return words.Error("runner.no_own_branch")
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
	var unpushable words.Phrase
	if exists && usable && c.record.Branch != "" {
		// The last run may have been killed before it saved.
		err := c.Save(ctx)
		if usable = err == nil || errors.As(err, &unpushed); usable {
			unpushable, err = c.Unpushable(ctx)
			usable = err == nil
		}
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if exists && !usable {
		if err := c.setAside(ctx, words.New("runner.unusable")); err != nil {
			return err
		}
	}
	if c.Fresh = !exists || !usable; c.Fresh {
		c.forgetContents()
	}
	if err := errors.Join(c.Update(func(r *Record) { r.Dormant = false }), c.create(ctx)); err != nil || c.refs == nil {
		return err
	}
	return c.advance(ctx, unpushed, unpushable)
}

func (c *Checkout) forgetContents() {
	c.record.Branch, c.record.Saved, c.record.Withheld, c.record.FromSetup, c.record.Prepared = "", "", nil, nil, false
}

// setAside keeps a directory that cannot be trusted or saved, since it may hold the only copy of something.
func (c *Checkout) setAside(ctx context.Context, why words.Phrase) error {
	aside := path.Join(c.store.Root, "kept", c.record.Task+"-"+time.Now().UTC().Format("20060102-150405.000"))
	c.Notes = append(c.Notes, words.New("runner.set_aside", "why", why, "path", aside))
	_, err := c.runUnconfined(ctx, "set aside", `mkdir -p "${2%/*}"; mv "$1" "$2"`, aside)
	return err
}

// advance moves to the latest work, unless that is what the directory already holds.
func (c *Checkout) advance(ctx context.Context, unpushed *PushError, unpushable words.Phrase) error {
	branches, err := c.mirror.fetch(ctx, trunk(c.refs))
	if err != nil {
		return err
	}
	from := c.refs.Start
	if i := slices.IndexFunc(c.refs.Earlier, func(branch string) bool {
		return branches[branch] != "" || (unpushed != nil || unpushable.Key != "") && branch == c.record.Branch
	}); i >= 0 {
		from, c.From, c.Continued = c.refs.Earlier[i], c.refs.Earlier[i], true
	}
	ours := from == c.record.Branch && c.Continued
	commit := branches[from]
	if commit == "" && ours {
		commit = branches[c.refs.Start]
	}
	if commit == "" {
		return words.Error("runner.no_branch", "branch", from)
	}
	if !ours && unpushable.Key != "" {
		if err := c.setAside(ctx, words.New("runner.unpushable", "work", unpushable)); err != nil {
			return err
		}
		c.Fresh = true
		c.forgetContents()
		if err := errors.Join(c.Update(func(*Record) {}), c.create(ctx)); err != nil {
			return err
		}
	}
	if err := c.fill(ctx, c.refs, branches, commit); err != nil {
		return err
	}
	if ours {
		err = c.complete(ctx)
	} else {
		if unpushed != nil {
			c.Notes = append(c.Notes, words.New("runner.unpushed", "cause", unpushed))
		}
		err = c.reset(ctx, commit)
	}
	if err != nil {
		return err
	}
	if c.Continued {
		// The tracker lists only the latest runs, so the work must reach this run's ref even if nothing is added to it.
		c.record.Saved = ""
	}
	if err := c.Update(func(r *Record) { r.Branch, r.Start = c.refs.Branch, branches[c.refs.Start] }); err != nil || len(c.refs.Conflicts) == 0 {
		return err
	}
	return c.startMerge(ctx)
}

// reset turns a snapshot back into uncommitted changes, so that it stays out of the history.
func (c *Checkout) reset(ctx context.Context, commit string) error {
	// With no branch on record, a crash in the middle cannot push half a reset over saved work.
	if err := c.Update(func(r *Record) { r.Branch, r.Withheld, r.FromSetup, r.Prepared = "", nil, nil, false }); err != nil {
		return err
	}
	_, err := c.script(ctx, "git checkout", `git rebase --quit 2>/dev/null || true
rm -rf .git/rebase-apply .git/sequencer
# No save has the commits of a branch that the agent had left.
if tip=$(git rev-parse --quiet --verify "refs/heads/$1") && ! git merge-base --is-ancestor "$tip" HEAD 2>/dev/null; then
	git update-ref "refs/kept/$tip" "$tip"
fi
git checkout --quiet --force -B "$1" "$2"
git clean --quiet -ffd
if [ "$(git log -1 --format=%s)" = "$3" ] && ! git rev-parse --quiet --verify HEAD^2 >/dev/null; then git reset --quiet --soft HEAD^; fi`,
		Command{}, strings.ToLower(c.record.Task), commit, snapshotSubject)
	if err != nil {
		return err
	}
	if err := c.placeSubmodules(ctx, true); err != nil {
		return err
	}
	c.record.Saved, err = c.trees(ctx, "git reset", `git reset --quiet
tree=$(git rev-parse "$1^{tree}")
begin_baseline "$tree"
each_repository :
echo "$(git rev-parse HEAD)::$(git rev-parse "$1^{tree}")"`, Command{}, commit)
	return err
}

// startMerge leaves the base branch half merged, so that the agent has only to resolve the conflicts.
func (c *Checkout) startMerge(ctx context.Context) error {
	started, err := c.trees(ctx, "git merge", `if [ -e .git/MERGE_HEAD ] || git merge-base --is-ancestor "$1" HEAD; then exit; fi
tree=$(work_tree)
commit=HEAD
if [ "$tree" != "$(known "HEAD^{tree}")" ]; then commit=$(git commit-tree -m "Continue $2" -p HEAD "$tree"); fi
# What the setup changed would be in the merge's way.
begin_baseline "$tree"
git reset --quiet --hard "$commit"
git clean --quiet -fd
# So would a file that its filter always shows as changed, unless the filter is off for it.
mkdir -p .git/info; touch .git/info/attributes; cp .git/info/attributes "$tmp/attributes"
files=$(files_tree again)
git diff-tree -r --name-only "$tree" "$files" | sed 's/[][*?]/\\&/g; s/ /[[:space:]]/g; s|.*|/& -text -eol -ident -filter|' >>.git/info/attributes
git update-index -q --refresh >/dev/null || true
git merge --quiet --no-commit --no-ff "$1" >&2 || true
mv "$tmp/attributes" .git/info/attributes
[ -e .git/MERGE_HEAD ]
git diff --name-only -z --diff-filter=U >"$tmp/conflicts"
cp -p .git/index "$tmp/merged"
merged=$(export GIT_INDEX_FILE="$tmp/merged"; git update-index --add --remove -z --stdin <"$tmp/conflicts"; git write-tree)
begin_baseline "$merged"
echo started`, Command{}, c.baseRef(), c.record.Task)
	if err != nil || started == "" {
		return err
	}
	return errors.Join(c.Update(func(r *Record) { r.Prepared = false }), c.complete(ctx))
}

// complete brings the submodules of a directory with work in it up to date, and fills what an earlier run had to do without.
func (c *Checkout) complete(ctx context.Context) error {
	if err := c.placeSubmodules(ctx, false); err != nil {
		return err
	}
	return c.endBaselines(ctx)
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
