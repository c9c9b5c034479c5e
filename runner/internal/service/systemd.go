package service

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"uix.su/teamboard/internal/shellword"
)

// The runner is restarted whatever its exit code, since a panic exits with 2 as wrong usage does.
const unitText = `# %s, which may write it again. Keep your own changes in "systemctl --user edit".
[Unit]
Description=Team Board runner
StartLimitIntervalSec=0

[Service]
ExecStart=/bin/sh %s
ExecReload=/bin/sh -c "kill -HUP ${MAINPID}"
Restart=always
RestartSec=5
# Only the runner is told to stop; it saves its agents' work and then ends them.
KillMode=mixed
TimeoutStopSec=%.0f
# An agent's build that runs out of memory must not stop the other agents.
OOMPolicy=continue

[Install]
WantedBy=default.target
`

// unitWord keeps systemd from reading anything in a quoted argument as an escape, a specifier or a variable.
var unitWord = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`, "%", "%%", "$", "$$")

type systemd struct {
	Service
	uid string
	env []string
	// lingerErr says why the user's systemd will not start at boot.
	lingerErr error
}

func newSystemd(ctx context.Context, s Service) (*systemd, error) {
	m := &systemd{Service: s, uid: strconv.Itoa(os.Getuid())}
	// su and sudo open no session, and so leave the variable unset. Under a borrowed HOME, the account's systemd is not ours to use.
	if account, err := user.Current(); err == nil && filepath.Clean(account.HomeDir) == s.Home && os.Getenv("XDG_RUNTIME_DIR") == "" {
		m.env = []string{"XDG_RUNTIME_DIR=/run/user/" + m.uid}
	}
	_, err := m.control(ctx, "show", "--property=Version")
	return m, err
}

// whyNoSystemd names what is missing on a machine whose systemd runs, but has started none for this user.
func whyNoSystemd(root fs.FS, uid string, cause error) string {
	why := fmt.Sprintf("This user has no systemd here (%v).", cause)
	if _, err := fs.Stat(root, "run/systemd/system"); err != nil {
		return why
	}
	why += "\nThe machine has one. To let it keep the runner going, run this, and then the same line again:\n"
	hasModule := slices.ContainsFunc([]string{"usr/lib*", "usr/lib/*", "lib/*"}, func(dir string) bool {
		found, _ := fs.Glob(root, dir+"/security/pam_systemd.so") // The pattern is valid.
		return len(found) > 0
	})
	if !hasModule {
		why += "  sudo apt install libpam-systemd    # or systemd-pam, with dnf\n"
	}
	return why + "  sudo loginctl enable-linger " + uid
}

func (m *systemd) unit() string { return m.Name + ".service" }

func (m *systemd) control(ctx context.Context, args ...string) (string, error) {
	return output(ctx, m.env, append([]string{"systemctl", "--user"}, args...)...)
}

func (m *systemd) File() (path, content string) {
	return filepath.Join(m.ConfigHome, "systemd", "user", m.unit()),
		fmt.Sprintf(unitText, Mark, `"`+unitWord.Replace(m.Script)+`"`, stopTimeout.Seconds())
}

func (m *systemd) Start(ctx context.Context, restart bool) error {
	m.lingerErr = m.linger(ctx)
	// An earlier install may have started it in the background.
	if pid, _ := m.control(ctx, "show", "--property=MainPID", "--value", m.unit()); pid != strconv.Itoa(Holder(m.PIDFile)) {
		if err := stopHolder(ctx, m.PIDFile); err != nil {
			return err
		}
	}
	verb := "reload-or-restart"
	if restart {
		verb = "restart"
	}
	// It is enabled by its path, which works even if systemd has another XDG_CONFIG_HOME than this shell.
	path, _ := m.File()
	for _, args := range [][]string{{"enable", path}, {"daemon-reload"}, {verb, m.unit()}} {
		if _, err := m.control(ctx, args...); err != nil {
			return err
		}
	}
	return nil
}

// linger has the user's systemd start at boot, and stay after a logout.
func (m *systemd) linger(ctx context.Context) error {
	if on, _ := output(ctx, nil, "loginctl", "show-user", m.uid, "--property=Linger", "--value"); on == "yes" {
		return nil
	}
	_, err := output(ctx, nil, "loginctl", "--no-ask-password", "enable-linger", m.uid)
	return err
}

func (m *systemd) GaveUp(ctx context.Context) bool {
	state, _ := m.control(ctx, "show", "--property=SubState", "--value", m.unit())
	return state == "auto-restart" || state == "failed" || state == "dead"
}

func (m *systemd) Log(ctx context.Context) string {
	log, _ := output(ctx, m.env, "journalctl", "--user-unit", m.unit(), "--lines=20", "--output=cat", "--no-pager", "--quiet")
	return cmp.Or(log, "This user cannot read it. Try: sudo journalctl _SYSTEMD_USER_UNIT="+m.unit())
}

func (m *systemd) Advice() string {
	lasts := "systemd starts the runner again after a crash or a reboot."
	if m.lingerErr != nil {
		lasts = fmt.Sprintf("systemd starts the runner again after a crash, but it will STOP WHEN YOU LOG OUT, and will not start at boot:\n"+
			"lingering could not be turned on (%v).\nTo mend that, run: sudo loginctl enable-linger %s", m.lingerErr, m.uid)
	}
	return fmt.Sprintf("%s\n  Its log:     journalctl --user-unit %[2]s -f\n  To stop it:  systemctl --user disable --now %[2]s", lasts, shellword.Quote(m.Name))
}
