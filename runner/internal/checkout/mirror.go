package checkout

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/gitrepo"
	"uix.su/teamboard/internal/words"
)

// networkTimeout ends a transfer that hangs, which would otherwise hold a slot for ever.
const networkTimeout = 15 * time.Minute

// remoteHead is where a submodule's mirror has the tip of the remote's default branch.
const remoteHead = "refs/default/HEAD"

// mirror is the runner's own bare copy of a remote.
type mirror struct {
	store *Store
	// url has no password; env carries it.
	url string
	dir string
	env []string
	// token is passed on to submodules on the same server.
	token string
}

func (s *Store) mirror(remote string) *mirror { return s.mirrorWith(remote, s.Token) }

func (m *mirror) address() gitrepo.Address { return gitrepo.ParseAddress(m.url) }

func (s *Store) mirrorWith(remote, token string) *mirror {
	m := &mirror{store: s, url: remote, token: token}
	m.env = slices.DeleteFunc(os.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY"}, name)
	})
	// Other protocols, such as ext, would let a URL from the tracker run a command.
	m.env = append(m.env, "GIT_ALLOW_PROTOCOL=file:git:http:https:ssh", "GIT_TERMINAL_PROMPT=0", "LC_ALL=C")
	if u, err := url.Parse(remote); err == nil && (u.Scheme == "http" || u.Scheme == "https") {
		user, secret := "teamboard", token
		if password, has := u.User.Password(); has && secret == "" {
			user, secret = u.User.Username(), password
		} else if !has && u.User != nil {
			user = u.User.Username()
		}
		if secret != "" {
			u.User = nil
			m.url = u.String()
			// The empty helper drops the host's own, which might store the token. Ours answers one host only.
			m.env = append(m.env, "GIT_CONFIG_COUNT=2",
				"GIT_CONFIG_KEY_0=credential.helper", "GIT_CONFIG_VALUE_0=",
				"GIT_CONFIG_KEY_1=credential."+u.Scheme+"://"+u.Host+".helper",
				`GIT_CONFIG_VALUE_1=!f() { printf 'username=%s\npassword=%s\n' "$TEAMBOARD_GIT_USER" "$TEAMBOARD_GIT_SECRET"; }; f`,
				"TEAMBOARD_GIT_USER="+user, "TEAMBOARD_GIT_SECRET="+secret)
		}
	}
	sum := sha256.Sum256([]byte(m.url))
	m.dir = filepath.Join(s.State, "mirrors", fmt.Sprintf("%x.git", sum[:8]))
	return m
}

// fetch brings the mirror up to date, and returns each branch's commit. base is empty for a submodule.
func (m *mirror) fetch(ctx context.Context, base string) (map[string]string, error) {
	unlock, err := m.store.lock(ctx, m.dir)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if _, err := os.Stat(filepath.Join(m.dir, "objects")); err != nil {
		if err := os.MkdirAll(m.dir, 0o700); err != nil {
			return nil, err
		}
		if _, err := m.git(ctx, Command{}, "init", "--quiet", "--bare", "--template="); err != nil {
			return nil, err
		}
	}
	fetch := []string{"fetch", "--quiet", "--prune", "--no-tags", "--no-recurse-submodules", "--", m.url,
		"+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"}
	if base == "" {
		// As a pattern it does not fail where HEAD names no branch.
		fetch = append(fetch, "+HEAD*:"+remoteHead+"*")
	}
	if _, err = m.git(ctx, Command{}, fetch...); err != nil && strings.Contains(err.Error(), ".lock") {
		// A lock that a power cut left would fail every run. No live git holds one for a minute.
		remove := Command{Dir: m.dir, Args: []string{"find", ".", "-name", "*.lock", "-mmin", "+1", "-delete"}}
		if Local(m.env)(ctx, remove) == nil {
			_, err = m.git(ctx, Command{}, fetch...)
		}
	}
	if err != nil {
		return nil, err
	}
	branches, err := m.refs(ctx, "refs/heads/")
	if err != nil {
		return nil, err
	}
	return branches, m.trust(ctx, branches, base)
}

// trust points HEAD at the branch whose .lfsconfig and .gitmodules say where the runner's credentials
// may go. That is the base branch, unless it is one of the tracker's own, which no person has approved.
func (m *mirror) trust(ctx context.Context, branches map[string]string, base string) error {
	if branches[base] == "" || strings.HasPrefix(base, "teamboard/") {
		if _, err := m.git(ctx, Command{}, "rev-parse", "--verify", "HEAD"); err == nil {
			return nil
		}
		if base = "main"; branches[base] == "" {
			base = "master"
		}
	}
	_, err := m.git(ctx, Command{}, "symbolic-ref", "HEAD", "refs/heads/"+base)
	return err
}

// Git's exit status is the same for every failure, so an outage is known by its words.
// A branch that is deleted while the remote lists it shows as a commit of zeros, which passes as quickly.
var outageWords = regexp.MustCompile(`(?i)could not resolve host|failed to connect|connect to host|unable to connect|` +
	`connection (refused|reset|timed out)|empty reply from server|early EOF|no such host|i/o timeout|returned error: (429|50[0234])|not our ref 0{40}`)

// Unreachable reports an error of a remote that is away, rather than one that refuses.
func Unreachable(err error) bool { return err != nil && outageWords.MatchString(err.Error()) }

// PushError says that work reached the mirror, where it stays, but not the remote.
type PushError struct {
	Mirror, Ref string
	Err         error
}

func (e *PushError) Error() string { return e.phrase().String() }

// Wording lets people read it in their language.
func (e *PushError) Wording() api.Wording { return e.phrase().Wording() }

func (e *PushError) phrase() words.Phrase {
	return words.New("runner.work_kept", "cause", e.Err, "ref", e.Ref, "mirror", e.Mirror)
}

func (e *PushError) Unwrap() error { return e.Err }

// plainPush leaves out whatever the host's configuration adds to a push.
var plainPush = []string{"push", "--quiet", "--no-verify", "--no-follow-tags", "--no-signed", "--recurse-submodules=no"}

// push forces, since a run's ref is its own and a later snapshot replaces an earlier one.
// The LFS objects go first, so that the remote never has a pointer without its content.
func (m *mirror) push(ctx context.Context, commit, branch string, lfs []string) error {
	kept := "refs/unpushed/" + branch
	if _, err := m.git(ctx, Command{}, "update-ref", kept, commit); err != nil {
		return err
	}
	err := m.pushLFS(ctx, lfs)
	if err == nil {
		_, err = m.git(ctx, Command{}, slices.Concat(plainPush, []string{"--", m.url, "+" + commit + ":refs/heads/" + branch})...)
	}
	if err != nil {
		return &PushError{Mirror: m.dir, Ref: kept, Err: err}
	}
	_, err = m.git(ctx, Command{}, "update-ref", "-d", kept)
	return err
}

func (m *mirror) git(ctx context.Context, command Command, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, networkTimeout)
	defer cancel()
	command.Dir, command.Args = m.dir, append([]string{"git", "--git-dir=.",
		"-c", "core.hooksPath=/dev/null", "-c", "gc.autoDetach=false", "-c", "maintenance.autoDetach=false"}, args...)
	for args[0] == "-c" {
		args = args[2:]
	}
	return Local(m.env).output(ctx, "git "+args[0], command)
}
