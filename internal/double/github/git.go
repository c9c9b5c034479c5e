package github

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
)

const noCommit = "0000000000000000000000000000000000000000"

func gitEnv() []string {
	return []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_COMMITTER_NAME=GitHub", "GIT_COMMITTER_EMAIL=noreply@example.com"}
}

// try runs git in the bare repository.
func (r *Repo) try(input string, args ...string) (string, error) {
	cmd := exec.Command("git", append([]string{"-c", "maintenance.auto=false", "-C", r.dir}, args...)...)
	var complaint strings.Builder
	cmd.Env, cmd.Stdin, cmd.Stderr = gitEnv(), strings.NewReader(input), &complaint
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("git %v: %w: %s", args, err, &complaint)
	}
	return strings.TrimSpace(string(out)), err
}

// git runs a command that must succeed. It cannot stop the test, since it is mostly on a handler's goroutine.
func (r *Repo) git(args ...string) string { return r.feed("", args...) }

func (r *Repo) feed(input string, args ...string) string {
	out, err := r.try(input, args...)
	if err != nil {
		r.server.t.Errorf("the GitHub double: %v", err)
	}
	return out
}

func (r *Repo) initGit(withReadme bool) {
	if err := os.Mkdir(r.dir, 0o755); err != nil {
		r.server.t.Errorf("the GitHub double: %v", err)
	}
	r.git("init", "--bare", "--template=", "--initial-branch=main")
	if withReadme {
		blob := r.feed("# "+r.Name+"\n", "hash-object", "-w", "--stdin")
		r.tips["main"] = r.commitTree(r.Person, "Initial commit", r.feed("100644 blob "+blob+"\tREADME.md\n", "mktree"))
		r.git("update-ref", "refs/heads/main", r.tips["main"])
	}
}

func (r *Repo) setDefaultBranch(branch string) {
	r.settings.DefaultBranch = branch
	r.git("symbolic-ref", "HEAD", "refs/heads/"+branch)
}

func (r *Repo) readTips() {
	r.tips = map[string]string{}
	for line := range strings.Lines(r.git("for-each-ref", "--format=%(objectname) %(refname:strip=2)", "refs/heads")) {
		commit, branch, _ := strings.Cut(strings.TrimSpace(line), " ")
		r.tips[branch] = commit
	}
}

func (r *Repo) commitTree(author *Account, message, tree string, parents ...string) string {
	args := []string{"-c", "author.name=" + author.Login, "-c", "author.email=" + author.email(), "commit-tree", tree}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	return r.feed(strings.TrimSpace(message)+"\n", args...)
}

func (r *Repo) contains(commit, ancestor string) bool {
	_, err := r.try("", "merge-base", "--is-ancestor", ancestor, commit)
	return err == nil
}

var fullHash = regexp.MustCompile(`^[0-9a-f]{40}$`)

// resolve returns the commit that a hash, a branch or a tag names, or "".
func (r *Repo) resolve(ref string) string {
	// Most calls name a commit that is known without starting git.
	if _, read := r.commits[ref]; read || len(r.statuses[ref]) > 0 || slices.Contains(slices.Collect(maps.Values(r.tips)), ref) {
		return ref
	}
	commit, _ := r.try("", "rev-parse", "--quiet", "--verify", "--end-of-options", ref+"^{commit}")
	return commit
}

type commit struct {
	sha, tree, message string
	parents            []string
	author, committer  object
}

func (r *Repo) readCommit(sha string) commit {
	if known, read := r.commits[sha]; read {
		return known
	}
	var f [9]string
	copy(f[:], strings.SplitN(r.git("log", "-1", "--format=%T%n%P%n%an%n%ae%n%aI%n%cn%n%ce%n%cI%n%B", sha), "\n", len(f)))
	r.commits[sha] = commit{
		sha: sha, tree: f[0], parents: strings.Fields(f[1]), message: f[8],
		author: object{"name": f[2], "email": f[3], "date": f[4]}, committer: object{"name": f[5], "email": f[6], "date": f[7]},
	}
	return r.commits[sha]
}

func (c commit) renderSimple() object {
	return object{"id": c.sha, "tree_id": c.tree, "message": c.message, "timestamp": c.committer["date"], "author": c.author, "committer": c.committer}
}
