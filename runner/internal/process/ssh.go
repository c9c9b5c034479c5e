package process

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"

	"uix.su/teamboard/internal/words"
)

// SSH is another host, reached with the ssh program.
type SSH struct {
	// Host is host or user@host.
	Host string `toml:"host"`
	Port int    `toml:"port"`
	// HostKey is the only key that the host may show, as in its ssh_host_*_key.pub.
	HostKey      string `toml:"host_key"`
	IdentityFile string `toml:"identity_file"`
}

// Forward makes Remote, a loopback port of the SSH host, lead to the address Local.
type Forward struct {
	Remote int
	Local  string
}

//go:embed remote.sh
var remoteSupervisor string

// bootstrap is all that shows in the host's process list. The script, with
// its secrets, is the first line of stdin, and $nl stands for its line breaks.
const bootstrap = `exec sh -c 'nl=$(printf "\n."); nl=${nl%.}; IFS= read -r s && eval "s=$s" && eval "$s"'`

var hostPattern = regexp.MustCompile(`^(\w[\w.-]*@)?[\w:][\w.:-]*$`)

// Validate says what is wrong with the settings.
func (s *SSH) Validate() error {
	if !hostPattern.MatchString(s.Host) {
		return fmt.Errorf("ssh host %q is not of the form user@host", s.Host)
	}
	if s.Port < 0 || s.Port > 65535 {
		return fmt.Errorf("ssh port %d is out of range", s.Port)
	}
	_, err := s.pinnedKey()
	return err
}

func (s *SSH) pinnedKey() (string, error) {
	key, _, _, _, err := ssh.ParseAuthorizedKey([]byte(s.HostKey))
	if err != nil {
		return "", errors.New("ssh host_key must hold the host's public key: copy it from /etc/ssh/ssh_host_ed25519_key.pub there")
	}
	return strings.TrimSpace(string(ssh.MarshalAuthorizedKey(key))), nil
}

// wrap returns the ssh command that carries out c on the host.
func (s *SSH) wrap(c Command, mark string) (Command, error) {
	var script strings.Builder
	if c.Dir != "" {
		fmt.Fprintf(&script, "cd -- %s || exit 127\n", quote(c.Dir))
	}
	for _, pair := range c.Env {
		fmt.Fprintf(&script, "export %s\n", quote(pair))
	}
	script.WriteString("supervise")
	for _, arg := range c.Args {
		script.WriteString(" " + quote(arg))
	}
	args, err := s.args(c.Forwards)
	stdin := remoteScript(mark, script.String())
	if c.Stdin != nil {
		stdin = io.MultiReader(stdin, c.Stdin)
	}
	return Command{Args: args, Env: Environment([]string{"SSH_AUTH_SOCK"}, nil), Stdin: stdin, Stdout: c.Stdout, Stderr: c.Stderr}, err
}

// endAll ends a stopped command's processes at once, so that the caller may
// touch their files. If the host is away, its watcher does the same later.
func (s *SSH) endAll(mark string) {
	args, err := s.args(nil)
	if err != nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), 15*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Stdin = remoteScript(mark, "end_all")
	_ = cmd.Run()
}

func (s *SSH) args(forwards []Forward) ([]string, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	program, err := exec.LookPath("ssh")
	if err != nil {
		return nil, words.Error("runner.no_ssh", "cause", err)
	}
	key, _ := s.pinnedKey()
	args := []string{program, "-T"}
	for _, option := range []string{
		"BatchMode=yes", "StrictHostKeyChecking=yes", "UpdateHostKeys=no", "CheckHostIP=no", "VerifyHostKeyDNS=no",
		"NoHostAuthenticationForLocalhost=no", "UserKnownHostsFile=/dev/null", "GlobalKnownHostsFile=/dev/null",
		"HostKeyAlias=pinned", "KnownHostsCommand=/bin/echo pinned " + key,
		// A shared connection would skip the pin, and outlive the command.
		"ControlPath=none", "ForwardAgent=no", "ForwardX11=no", "ExitOnForwardFailure=yes",
		"ConnectTimeout=20", "ServerAliveInterval=15", "ServerAliveCountMax=4", "LogLevel=ERROR",
	} {
		args = append(args, "-o", option)
	}
	if s.Port != 0 {
		args = append(args, "-p", strconv.Itoa(s.Port))
	}
	if s.IdentityFile != "" {
		args = append(args, "-i", s.IdentityFile, "-o", "IdentitiesOnly=yes")
	}
	for _, f := range forwards {
		args = append(args, "-R", fmt.Sprintf("127.0.0.1:%d:%s", f.Remote, f.Local))
	}
	return append(args, "--", s.Host, bootstrap), nil
}

func remoteScript(mark, body string) io.Reader {
	// Not the local mark, or a host that is this one would end the ssh client too.
	script := "mark=" + quote(strings.Replace(mark, "=", "_REMOTE=", 1)) + "\n" + remoteSupervisor + body
	return strings.NewReader(strings.ReplaceAll(quote(script), "\n", `'"$nl"'`) + "\n")
}

func quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
