//go:build e2e && debian

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/internal/double/mockmodel"
	"uix.su/teamboard/internal/double/scripted"
)

// machine is a new Debian 12 that runs its own systemd, with no network but its own loopback.
type machine struct {
	t    *testing.T
	boot *program
	// init is the host's number for the machine's first process.
	init string
	// command boots it.
	command []string
}

// buildPackages makes a release of each version in a folder of that name, as `make dist` does.
func buildPackages(t *testing.T, versions ...string) (dir string) {
	dir = t.TempDir()
	for _, version := range versions {
		execute(t, "../../..", "env", "VERSION="+version, "sh", "-ec",
			`sh scripts/dist.sh "$0" "linux/$1"; sh scripts/debian-packages.sh "$0" "$1"`, filepath.Join(dir, version), runtime.GOARCH)
	}
	return dir
}

// bootDebian shows dist at /dist, and the scripted agent as /opt/agent. The packages' dependencies are downloaded, but not installed.
func bootDebian(t *testing.T, dist string) *machine {
	require.Zero(t, os.Geteuid(), "booting a Debian needs root")
	for program, pkg := range map[string]string{"debootstrap": "debootstrap", "systemd-nspawn": "systemd-container", "nsenter": "util-linux", "pgrep": "procps"} {
		_, err := exec.LookPath(program)
		require.NoError(t, err, "run: apt-get install %s", pkg)
	}
	base := filepath.Join(mockmodel.Cache(), "debian-12")
	if _, err := os.Stat(base); err != nil {
		require.NoError(t, os.RemoveAll(base+".partial"))
		execute(t, "", "debootstrap", "--variant=minbase", "--include=systemd,systemd-sysv,dbus", "bookworm", base+".partial")
		require.NoError(t, os.Rename(base+".partial", base))
	}
	require.NoError(t, os.Chmod(dist, 0o755))
	nspawn := func(root string, args ...string) []string {
		return append([]string{"systemd-nspawn", "--quiet", "--register=no", "--keep-unit", "--link-journal=no", "--directory", root, "--bind-ro", dist + ":/dist"}, args...)
	}
	execute(t, "", nspawn(base, "--pipe", "sh", "-ec",
		`apt-get update -qq; set -- /dist/v*; apt-get install -qqy --download-only --no-install-recommends "$1"/*.deb curl libpam-systemd`)...)

	root := filepath.Join(t.TempDir(), fmt.Sprint("teamboard-", os.Getpid()))
	execute(t, "", "cp", "-a", base, root)
	execute(t, "", "install", scripted.Command("")[0], root+"/opt/agent")
	m := &machine{t: t, command: nspawn(root, "--private-network", "--console=passive", "--boot")}
	m.powerOn()
	return m
}

func (m *machine) powerOn() {
	t, boot := m.t, start(m.t, "", nil, m.command...)
	m.boot = boot
	t.Cleanup(func() {
		if t.Failed() && m.boot == boot {
			journal, _ := m.try("journalctl --no-pager --lines 150 --unit 'teamboard*' --unit 'user@*'")
			t.Log(journal)
		}
		m.powerOff()
	})
	m.boot.until("the machine's systemd", func() bool {
		pid, _ := exec.Command("pgrep", "--parent", fmt.Sprint(m.boot.cmd.Process.Pid), "--exact", "systemd").Output()
		m.init = strings.TrimSpace(string(pid))
		return m.init != ""
	})
	m.await("systemctl is-system-running | grep -E 'running|degraded'")
}

func (m *machine) powerOff() {
	_ = m.boot.cmd.Process.Signal(syscall.SIGTERM) // It shuts the machine down in order.
	<-m.boot.done
}

// try runs a script as the machine's root.
func (m *machine) try(script string) (string, error) {
	cmd := exec.Command("nsenter", "--target", m.init, "--all", "--root", "--wd", "sh", "-ec", script)
	cmd.Env = []string{"PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin", "HOME=/root", "DEBIAN_FRONTEND=noninteractive", "TEAMBOARD_TOKEN=" + machineOwner}
	out, err := cmd.CombinedOutput()
	return strings.TrimSpace(string(out)), err
}

func (m *machine) run(script string) string {
	m.t.Helper()
	out, err := m.try(script)
	require.NoError(m.t, err, "%s\n%s", script, out)
	return out
}

// await runs a script until it succeeds.
func (m *machine) await(script string) {
	m.t.Helper()
	m.boot.until(script, func() bool {
		_, err := m.try(script)
		return err == nil
	})
}

func (m *machine) property(unit, name string) string {
	m.t.Helper()
	return m.run("systemctl show --value --property " + name + " " + unit)
}
