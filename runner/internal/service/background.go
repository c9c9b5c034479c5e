package service

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"uix.su/teamboard/internal/shellword"
)

// background is no manager: it starts the runner once, apart from the terminal.
type background struct {
	Service
	// why says that there is nothing better.
	why string
	// ended is closed when the runner that Start began has exited.
	ended chan struct{}
}

func (m *background) log() string { return filepath.Join(m.StateHome, "teamboard", m.Name+".log") }

func (m *background) File() (path, content string) { return "", "" }

func (m *background) Start(ctx context.Context, restart bool) error {
	if pid := Holder(m.PIDFile); pid > 0 && !restart {
		return syscall.Kill(pid, syscall.SIGHUP)
	}
	if err := stopHolder(ctx, m.PIDFile); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(m.log()), 0o700); err != nil {
		return err
	}
	log, err := os.OpenFile(m.log(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()
	cmd := exec.Command("/bin/sh", m.Script)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = m.Home, log, log, &syscall.SysProcAttr{Setsid: true}
	// It gets no more than a manager would give it, so it starts the same way after a reboot.
	cmd.Env = []string{"HOME=" + m.Home}
	for _, name := range []string{"USER", "LOGNAME", "SHELL", "PATH", "TMPDIR"} {
		if value, ok := os.LookupEnv(name); ok {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	m.ended = make(chan struct{})
	go func() {
		_ = cmd.Wait() // Its log says why.
		close(m.ended)
	}()
	return nil
}

func (m *background) GaveUp(context.Context) bool {
	select {
	case <-m.ended:
		return true
	default:
		return false
	}
}

func (m *background) Log(ctx context.Context) string { return tail(ctx, m.log()) }

func tail(ctx context.Context, log string) string {
	text, _ := output(ctx, nil, "tail", "-n", "20", log)
	return text
}

func (m *background) Advice() string {
	start := fmt.Sprintf("sh %s >>%s 2>&1", shellword.Quote(m.Script), shellword.Quote(m.log()))
	// For cron a percent sign ends the line, and it takes the backslash away again.
	return fmt.Sprintf("%s\nThe runner works in the background, and NOTHING STARTS IT AGAIN after a crash or a reboot.\n"+
		"To start it at boot, add this line with \"crontab -e\", or give the command to this machine's own supervisor:\n  @reboot %s\n"+
		"  Its log:     tail -f %s\n  To stop it:  kill \"$(cat %s)\"",
		m.why, strings.ReplaceAll(start, "%", `\%`), shellword.Quote(m.log()), shellword.Quote(m.PIDFile))
}
