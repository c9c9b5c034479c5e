package checkout

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
)

var commitID = regexp.MustCompile(`^[0-9a-f]{40}$`)

// Identity makes git author and commit as the member.
func Identity(member string) []string {
	email := member + "@teamboard.invalid"
	return []string{"GIT_AUTHOR_NAME=" + member, "GIT_AUTHOR_EMAIL=" + email, "GIT_COMMITTER_NAME=" + member, "GIT_COMMITTER_EMAIL=" + email}
}

// gitEnv pins git to this directory, even if its .git is gone and a parent has one.
// Hooks and signing are off because they would block or change what the runner saves.
func (d Dir) gitEnv() []string {
	return append(Identity(d.store.Member), "GIT_DIR=.git", "GIT_WORK_TREE=.", "GIT_LITERAL_PATHSPECS=1", "GIT_CONFIG_COUNT=4",
		"GIT_CONFIG_KEY_0=core.hooksPath", "GIT_CONFIG_VALUE_0=/dev/null",
		"GIT_CONFIG_KEY_1=core.fsmonitor", "GIT_CONFIG_VALUE_1=false",
		"GIT_CONFIG_KEY_2=commit.gpgSign", "GIT_CONFIG_VALUE_2=false",
		"GIT_CONFIG_KEY_3=maintenance.auto", "GIT_CONFIG_VALUE_3=false")
}

func (d Dir) git(ctx context.Context, args ...string) (string, error) {
	return d.gitWith(ctx, Command{}, args...)
}

func (d Dir) gitWith(ctx context.Context, command Command, args ...string) (string, error) {
	command.Args, command.Dir, command.Env = append([]string{"git"}, args...), d.Path, d.gitEnv()
	return d.store.Exec.output(ctx, "git "+args[0], command)
}

// script runs a fixed shell text, whose values come only as arguments. Several
// steps share one script because each command costs a sandbox or an SSH connection.
func (d Dir) script(ctx context.Context, name, text string, command Command, args ...string) (string, error) {
	command.Args, command.Dir, command.Env = append([]string{"sh", "-ec", text, "sh"}, args...), d.Path, d.gitEnv()
	return d.store.Exec.output(ctx, name, command)
}

// receive copies commits from the mirror, and points the given refs at them.
func (d Dir) receive(ctx context.Context, m *mirror, refs map[string]string) error {
	var wanted []string
	var updates strings.Builder
	for ref, commit := range refs {
		wanted = append(wanted, commit)
		fmt.Fprintf(&updates, "update %s\x00%s\x00\x00", ref, commit)
	}
	if d.shallow {
		if err := d.Write(ctx, ".git/shallow", strings.NewReader(strings.Join(wanted, "\n")+"\n")); err != nil {
			return err
		}
	}
	if err := d.transfer(ctx, m, wanted, m.git, d.gitWith, "index-pack", "--stdin"); err != nil {
		return err
	}
	_, err := d.gitWith(ctx, Command{Stdin: strings.NewReader(updates.String())}, "update-ref", "-z", "--stdin")
	return err
}

// send copies a commit to the mirror, which checks every object.
func (d Dir) send(ctx context.Context, m *mirror, commit string) error {
	return d.transfer(ctx, m, []string{commit}, d.gitWith, m.git, "unpack-objects", "-q", "--strict")
}

type gitFunc func(context.Context, Command, ...string) (string, error)

func (d Dir) transfer(ctx context.Context, m *mirror, wanted []string, from, to gitFunc, store ...string) error {
	revisions, err := d.commonCommits(ctx, m)
	if err != nil {
		return err
	}
	for _, commit := range wanted {
		if !commitID.MatchString(commit) {
			return fmt.Errorf("%.80q is not a commit", commit)
		}
		if d.shallow {
			revisions += "--shallow " + commit + "\n"
		}
		revisions += commit + "\n"
	}
	r, w := io.Pipe()
	packed := make(chan error, 1)
	go func() {
		_, err := from(ctx, Command{Stdin: strings.NewReader(revisions), Stdout: w}, "pack-objects", "--quiet", "--revs", "--stdout", "--delta-base-offset")
		packed <- errors.Join(err, w.Close())
	}()
	_, err = to(ctx, Command{Stdin: r}, store...)
	return errors.Join(err, r.Close(), <-packed)
}

// commonCommits lists, as exclusions for pack-objects, the commits that both sides have.
func (d Dir) commonCommits(ctx context.Context, m *mirror) (string, error) {
	known, err := d.git(ctx, "for-each-ref", "--format=%(objectname)", "refs/remotes", "refs/teamboard")
	if err != nil || known == "" {
		return "", err
	}
	found, err := m.git(ctx, Command{Stdin: strings.NewReader(known + "\n")}, "cat-file", "--batch-check=%(objectname)")
	var exclusions strings.Builder
	for line := range strings.SplitSeq(found, "\n") {
		if commitID.MatchString(line) {
			exclusions.WriteString("^" + line + "\n")
		}
	}
	return exclusions.String(), err
}

func splitNUL(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == 0 })
}
