package git

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

// commandTimeout leaves room for the first fetch of a large repository.
const commandTimeout = 10 * time.Minute

// settings override the host's configuration in the mirror. Nothing is pruned,
// so that the diff of an earlier revision outlives its branch, and what
// comparisons leave behind is packed. No attributes apply, since they can hide a diff or alter a merge.
var settings = []string{
	"core.hooksPath=" + os.DevNull, "core.quotePath=false", "i18n.commitEncoding=UTF-8",
	"gc.autoDetach=false", "gc.pruneExpire=never", "gc.cruftPacks=true", "http.lowSpeedLimit=1", "http.lowSpeedTime=60",
	"core.attributesFile=" + os.DevNull, "attr.tree=" + emptyTree, "push.recurseSubmodules=no",
}

const emptyTree = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"

// inherited are the prefixes of the variables that git needs to reach a
// remote. A local repository's hooks must not see the server's secrets.
var inherited = []string{
	"PATH=", "HOME=", "USER=", "LOGNAME=", "TMPDIR=", "XDG_", "SSH_", "SSL_CERT_", "DEVELOPER_DIR=",
	"GIT_SSH", "GIT_SSL_", "GIT_CONFIG_", "GIT_ASKPASS=", "GIT_EXEC_PATH=",
	"HTTP_PROXY=", "HTTPS_PROXY=", "ALL_PROXY=", "NO_PROXY=",
}

// git runs a command in the mirror and returns its output, also when it fails.
func (r *repository) git(ctx context.Context, args ...string) (string, error) {
	return r.gitWith(ctx, func(*exec.Cmd) {}, args...)
}

func (r *repository) gitWith(ctx context.Context, adjust func(*exec.Cmd), args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	var options []string
	for _, setting := range settings {
		options = append(options, "-c", setting)
	}
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "git", append(options, args...)...)
	cmd.Env = r.environment()
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	// Without a terminal ssh cannot prompt. SIGTERM lets git remove its locks.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = 5 * time.Second
	adjust(cmd)
	err := cmd.Run()
	out := strings.TrimSuffix(stdout.String(), "\n")
	switch {
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return out, nil
	case ctx.Err() != nil:
		return out, fmt.Errorf("git %s: %w", args[0], ctx.Err())
	}
	return out, &failure{command: args[0], said: r.printable(stderr.String()), cause: err}
}

func (r *repository) environment() []string {
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return !slices.ContainsFunc(inherited, func(prefix string) bool {
			return strings.HasPrefix(strings.ToUpper(variable), prefix)
		})
	})
	env = append(env, "GIT_DIR="+r.dir, "LC_ALL=C", "GIT_ATTR_NOSYSTEM=1", "GIT_TERMINAL_PROMPT=0", "GIT_ALLOW_PROTOCOL=file:git:http:https:ssh")
	if r.password != nil {
		env = append(env, "GIT_CONFIG_COUNT=3",
			"GIT_CONFIG_KEY_0=http.extraHeader", "GIT_CONFIG_VALUE_0=Authorization: Basic "+r.password.encoded(),
			"GIT_CONFIG_KEY_1=http.followRedirects", "GIT_CONFIG_VALUE_1=false",
			"GIT_CONFIG_KEY_2=credential.helper", "GIT_CONFIG_VALUE_2=")
	}
	return env
}

func (p *Password) encoded() string {
	return base64.StdEncoding.EncodeToString([]byte(p.User + ":" + p.Secret))
}

// printable makes one short line, without credentials, of what a remote said.
func (r *repository) printable(said string) string {
	if r.password != nil {
		said = strings.NewReplacer(r.password.Secret, "***", r.password.encoded(), "***").Replace(said)
	}
	return fmt.Sprintf("%.1000s", strings.Join(strings.Fields(text(said)), " "))
}

// text makes git's bytes fit for JSON and PostgreSQL.
func text(s string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(s, "\x00", "\uFFFD"), "\uFFFD")
}

type failure struct {
	command, said string
	cause         error
}

func (f *failure) Error() string {
	if f.said == "" {
		return fmt.Sprintf("git %s: %v", f.command, f.cause)
	}
	return fmt.Sprintf("git %s: %s", f.command, f.said)
}

func (f *failure) Unwrap() error { return f.cause }

// exitedWithOne reports exit status 1, by which git answers a question in the negative.
func exitedWithOne(err error) bool {
	exit, ok := errors.AsType[*exec.ExitError](err)
	return ok && exit.ExitCode() == 1
}
