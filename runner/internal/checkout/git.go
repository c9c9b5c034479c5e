package checkout

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"uix.su/teamboard/internal/words"
)

var commitID = regexp.MustCompile(`^[0-9a-f]{40}$`)

// Identity makes git author and commit as the member.
func Identity(member string) []string {
	email := member + "@teamboard.invalid"
	return []string{"GIT_AUTHOR_NAME=" + member, "GIT_AUTHOR_EMAIL=" + email, "GIT_COMMITTER_NAME=" + member, "GIT_COMMITTER_EMAIL=" + email}
}

// overrides turn off whatever, in the host's or the agent's configuration, would block or change what the runner saves.
var overrides = []string{"core.hooksPath=/dev/null", "core.fsmonitor=false", "core.quotePath=false", "core.safecrlf=false",
	"commit.gpgSign=false", "log.showSignature=false", "maintenance.auto=false", "submodule.recurse=false"}

// gitEnv pins git to this directory, even if its .git is gone and a parent has one.
func (d Dir) gitEnv() []string {
	env := append(Identity(d.store.Member), "GIT_DIR=.git", "GIT_WORK_TREE=.", "GIT_LITERAL_PATHSPECS=1",
		"TEAMBOARD_SUBMODULE="+d.submodule, fmt.Sprint("GIT_CONFIG_COUNT=", len(overrides)))
	for i, setting := range overrides {
		key, value, _ := strings.Cut(setting, "=")
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, value))
	}
	if d.shallow {
		env = append(env, "GIT_LFS_SKIP_SMUDGE=1")
	}
	return env
}

func (d Dir) git(ctx context.Context, args ...string) (string, error) {
	return d.gitWith(ctx, Command{}, args...)
}

func (d Dir) gitWith(ctx context.Context, command Command, args ...string) (string, error) {
	command.Args, command.Dir, command.Env = append([]string{"git", "-C", "./" + d.submodule}, args...), d.Path, d.gitEnv()
	return d.store.Exec.output(ctx, "git "+args[0], command)
}

// script runs a fixed shell text, whose values come only as arguments. Several
// steps share one script because each command costs a sandbox or an SSH connection.
func (d Dir) script(ctx context.Context, name, text string, command Command, args ...string) (string, error) {
	text = `cd "./$TEAMBOARD_SUBMODULE"` + "\n" + text
	command.Args, command.Dir, command.Env = append([]string{"sh", "-ec", text, "sh"}, args...), d.Path, d.gitEnv()
	return d.store.Exec.output(ctx, name, command)
}

// send copies a commit to the mirror, which checks every object.
func (d Dir) send(ctx context.Context, commit string) error {
	return d.transfer(ctx, []string{commit}, nil, d.gitWith, d.mirror.git, "unpack-objects", "-q", "--strict")
}

type gitFunc func(context.Context, Command, ...string) (string, error)

func (d Dir) transfer(ctx context.Context, wanted, cuts []string, from, to gitFunc, store ...string) error {
	revisions, err := d.commonCommits(ctx)
	if err != nil {
		return err
	}
	for _, commit := range wanted {
		if !commitID.MatchString(commit) {
			return words.Error("runner.no_commit", "value", fmt.Sprintf("%.80q", commit))
		}
		revisions = append(revisions, commit)
	}
	for _, commit := range cuts {
		revisions = append(revisions, "--shallow "+commit)
	}
	return pipe(func(w io.Writer) error {
		_, err := from(ctx, Command{Stdin: joinLines(revisions), Stdout: w}, "pack-objects", "--quiet", "--revs", "--stdout", "--delta-base-offset")
		return err
	}, func(r io.Reader) error {
		_, err := to(ctx, Command{Stdin: r}, store...)
		return err
	})
}

// pipe runs write and read side by side.
func pipe(write func(io.Writer) error, read func(io.Reader) error) error {
	r, w := io.Pipe()
	written := make(chan error, 1)
	go func() { written <- errors.Join(write(w), w.Close()) }()
	return errors.Join(read(r), r.Close(), <-written)
}

// commonCommits lists, as exclusions for pack-objects, the commits that both sides have.
func (d Dir) commonCommits(ctx context.Context) (exclusions []string, err error) {
	known, err := d.git(ctx, "for-each-ref", "--format=%(objectname)", "refs/remotes", "refs/teamboard")
	if err != nil || known == "" {
		return nil, err
	}
	found, err := d.mirror.git(ctx, Command{Stdin: strings.NewReader(known + "\n")}, "cat-file", "--batch-check=%(objectname)")
	for line := range strings.SplitSeq(found, "\n") {
		if commitID.MatchString(line) {
			exclusions = append(exclusions, "^"+line)
		}
	}
	return exclusions, err
}

func splitNUL(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == 0 })
}

// unquote reads a path as git prints it on a line.
func unquote(name string) string {
	if !strings.HasPrefix(name, `"`) {
		return name
	}
	// Unquote would replace a byte that is not UTF-8, unless it is escaped.
	var escaped []byte
	for _, b := range []byte(name) {
		if b < utf8.RuneSelf {
			escaped = append(escaped, b)
		} else {
			escaped = fmt.Appendf(escaped, `\%o`, b)
		}
	}
	name, _ = strconv.Unquote(string(escaped))
	return name
}

func joinNUL(list []string) io.Reader { return strings.NewReader(strings.Join(list, "\x00")) }

func joinLines(list []string) io.Reader { return strings.NewReader(strings.Join(list, "\n") + "\n") }
