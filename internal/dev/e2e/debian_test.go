//go:build e2e && debian

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
)

const (
	machineOwner = "the-owners-token-on-the-test-machine"
	aptInstall   = "apt-get install -qy --no-install-recommends "
	boardIsUp    = "teamboard member me"
)

var services = []string{"teamboard", "teamboard-runner"}

func TestDebianPackagesFromInstallToPurge(t *testing.T) {
	m := bootDebian(t, buildPackages(t, "v2.0.0-rc1", "v2.0.0"))

	m.run(aptInstall + "/dist/v2.0.0-rc1/*.deb")
	m.await("journalctl --unit teamboard | grep /welcome")
	assert.Equal(t, "inactive", m.property("teamboard-runner", "ActiveState"), "it has no token yet")
	assert.Equal(t, "active", m.property("teamboard-backup.timer", "ActiveState"))
	assert.Contains(t, m.property("teamboard", "Environment"), "TEAMBOARD_RELEASES=/usr/share/teamboard/releases")
	assert.Empty(t, m.run("systemd-analyze verify /usr/lib/systemd/system/teamboard*.service /usr/lib/systemd/system/teamboard*.timer"))
	// Debian's own cluster runs beside the private one, which does not need it.
	assert.Contains(t, m.run("pg_lsclusters"), "online")
	m.run("systemctl disable --now postgresql")

	m.run("echo TEAMBOARD_OWNER_TOKEN=" + machineOwner + " >>/etc/teamboard/teamboard.env; systemctl restart teamboard")
	m.hireCoder()
	m.merge("WEB-1")
	assert.Equal(t, "teamboard-runner", m.run("git -C /srv/web.git show main:WEB-1"), "who the agent ran as")
	for _, private := range []string{"/var/lib/teamboard", "/etc/teamboard/teamboard.env", "/etc/teamboard/runner.env"} {
		m.run("test -e " + private + "; runuser -u teamboard-runner -- test ! -r " + private)
	}

	t.Log("The daily backup")
	m.run("systemctl start teamboard-backup")
	var last struct{ Path string }
	require.NoError(t, json.Unmarshal([]byte(m.run("runuser -u teamboard cat /var/lib/teamboard/last-backup")), &last))
	assert.Regexp(t, `^/var/lib/teamboard-backups/day-\d\.zip$`, last.Path)
	m.run("test -s " + last.Path)
	m.run("systemctl stop teamboard; systemctl start teamboard teamboard-backup") // as after a boot
	m.await(boardIsUp)

	t.Log("Crashes")
	for _, signal := range []string{"SEGV", "KILL"} {
		for _, unit := range services {
			was := m.property(unit, "MainPID")
			m.run("kill -" + signal + " " + was)
			m.await("systemctl show --value --property MainPID " + unit + " | grep -vx -e 0 -e " + was)
		}
		m.await(boardIsUp)
	}
	m.run("systemctl reload teamboard-runner")

	t.Log("An upgrade")
	const settings = "cat /etc/teamboard/*"
	edited := m.run(settings)
	m.run(aptInstall + "/dist/v2.0.0/*.deb")
	for _, unit := range services {
		assert.Equal(t, unit+" version v2.0.0", m.run("/proc/"+m.property(unit, "MainPID")+"/exe --version"))
	}
	m.merge("WEB-2")

	t.Log("Removing and installing again")
	m.run("apt-get remove -qy teamboard teamboard-runner")
	m.run("! pgrep --uid teamboard,teamboard-runner")
	m.run(aptInstall + "/dist/v2.0.0/*.deb")
	m.merge("WEB-3")

	t.Log("Purging")
	m.run("apt-get purge -qy teamboard teamboard-runner")
	m.run("! pgrep --uid teamboard,teamboard-runner")
	assert.Empty(t, m.run("find /usr /etc -name '*teamboard*' ! -path '/etc/teamboard*'"))
	assert.Equal(t, edited, m.run(settings))
	m.run("test -s " + last.Path + "; test -d /var/lib/teamboard-runner/teamboard-work")
	m.run(aptInstall + "/dist/v2.0.0/*.deb; systemctl enable --now teamboard-runner")
	m.merge("WEB-4")
}

func TestDebianPackagesLeaveNoSettingsThatNobodyEdited(t *testing.T) {
	m := bootDebian(t, buildPackages(t, "v2.0.0"))
	m.run(aptInstall + "/dist/v2.0.0/*.deb")
	// When the next major version takes over, nothing depends on the one that wrote the board, and Debian's cluster may be gone.
	m.run("pg_dropcluster --stop 15 main; dpkg --remove teamboard postgresql; apt-get autoremove -qy; test -x /usr/lib/postgresql/15/bin/postgres")
	m.run("apt-get purge -qy teamboard teamboard-runner; test ! -e /etc/teamboard")
}

// The steps are those of docs/upgrading.md.
func TestDebianPackagesTakeOverFromTheFirstRelease(t *testing.T) {
	dist := buildPackages(t, "v2.0.0")
	first := filepath.Join(dist, "first")
	require.NoError(t, os.Mkdir(first, 0o755))
	execute(t, "", "install", released(t, "teamboard"), released(t, "teamboard-runner"), first)
	execute(t, "../../..", "sh", "-ec", `git archive "$0" deploy | tar -xC "$1"`, releaseCommit, first)
	m := bootDebian(t, dist)
	m.run(aptInstall + `postgresql git; cd /dist/first
		install teamboard teamboard-runner /usr/local/bin/
		useradd --system --home-dir /var/lib/teamboard teamboard
		useradd --system --home-dir /var/lib/teamboard-runner teamboard-runner
		mkdir /etc/teamboard; echo TEAMBOARD_OWNER_TOKEN=` + machineOwner + ` >/etc/teamboard/teamboard.env
		echo TEAMBOARD_URL=http://127.0.0.1:8080 >/etc/teamboard/runner.env
		cp deploy/systemd/* /etc/systemd/system/; systemctl enable --now teamboard teamboard-backup.timer`)
	m.hireCoder()
	m.merge("WEB-1")

	t.Log("The new doctor, before the upgrade")
	m.run("mkdir /opt/new; tar -xzf /dist/v2.0.0/*.tar.gz -C /opt/new --strip-components 1")
	assert.Contains(t, m.run(doctorAt("/opt/new/teamboard")), "it has schema 7")

	m.run(`systemctl disable --now teamboard teamboard-backup.timer teamboard-runner
		mv /usr/local/bin/teamboard /usr/local/bin/teamboard-first
		rm -f /usr/local/bin/teamboard-runner /etc/systemd/system/teamboard*.service /etc/systemd/system/teamboard-backup.timer`)
	assert.NotContains(t, m.run(aptInstall+"/dist/v2.0.0/*.deb"), "takes the place")
	m.run("systemctl enable --now teamboard-runner")
	m.merge("WEB-2")
	assert.Equal(t, "enabled", m.property("teamboard", "UnitFileState"))
	backup := m.run("ls /var/lib/teamboard/before-upgrade-*")
	assert.Contains(t, m.run("journalctl --unit teamboard"), backup)
	m.run("install -m 644 /dist/v2.0.0/*.tar.gz /dist/v2.0.0/SHA256SUMS /usr/share/teamboard/releases/")
	assert.Contains(t, m.run(doctorAt("teamboard")), "the board hands out the runner for linux")

	t.Log("Going back")
	m.run(`apt-get remove -qy teamboard teamboard-runner
		mv /usr/local/bin/teamboard-first /usr/local/bin/teamboard; cp /dist/first/deploy/systemd/teamboard.service /etc/systemd/system/
		mv /var/lib/teamboard/postgres /var/lib/teamboard/postgres.newer
		runuser -u teamboard -- teamboard restore --data /var/lib/teamboard ` + backup + `
		systemctl daemon-reload; systemctl enable --now teamboard`)
	m.await("teamboard task get WEB-1")
	m.run("! teamboard task get WEB-2")

	t.Log("Moving to the packages again, with a folder for the backup that the unit does not allow")
	m.run(`systemctl disable --now teamboard; rm /usr/local/bin/teamboard /etc/systemd/system/teamboard.service
		install -d -o teamboard /mnt/backups; echo TEAMBOARD_UPGRADE_BACKUPS=/mnt/backups >>/etc/teamboard/teamboard.env`)
	m.run(aptInstall + "/dist/v2.0.0/teamboard_*.deb")
	for _, unit := range []string{"teamboard", "teamboard-backup.timer"} {
		assert.Equal(t, "enabled", m.property(unit, "UnitFileState"), unit)
	}
	m.await("journalctl --unit teamboard | grep ReadWritePaths=/mnt/backups")
	assert.Contains(t, m.run("systemctl stop teamboard; ! "+doctorAt("teamboard")), "ReadWritePaths=/mnt/backups")
	m.configure("ReadWritePaths=/mnt/backups")
	m.run("ls /mnt/backups/before-upgrade-*")

	t.Log("A tracker that the administrator has disabled stays so")
	m.run("systemctl disable --now teamboard; apt-get remove -qy teamboard")
	assert.Contains(t, m.run(aptInstall+"/dist/v2.0.0/teamboard_*.deb"), "teamboard.service was disabled")
	assert.Equal(t, "disabled", m.property("teamboard", "UnitFileState"))
}

// doctorAt is the command of docs/doctor.md.
func doctorAt(program string) string {
	return "runuser -u teamboard -- sh -c 'cd; set -a; . /etc/teamboard/teamboard.env; exec " + program + " doctor'"
}

// configure replaces what the administrator has added to the tracker's unit.
func (m *machine) configure(lines string) {
	m.t.Helper()
	m.run(`mkdir -p /etc/systemd/system/teamboard.service.d; printf '[Service]\n%s\n' '` + lines + `' >/etc/systemd/system/teamboard.service.d/override.conf
		systemctl daemon-reload; systemctl restart teamboard`)
	m.await(boardIsUp)
}

// serveGit lasts until the machine stops.
func (m *machine) serveGit() {
	m.run("systemd-run --quiet git daemon --listen=127.0.0.1 --base-path=/srv --export-all --enable=receive-pack")
	m.await("git ls-remote git://127.0.0.1/web.git")
}

// makeProject makes WEB, whose repository git's own server holds, and returns the token of its one agent.
func (m *machine) makeProject() string {
	m.await(boardIsUp)
	m.run(`git init -q --bare -b main /srv/web.git; git init -q -b main /root/seed; cd /root/seed
		git -c user.name=owner -c user.email=owner@example.com commit -q --allow-empty -m Start; git push -q /srv/web.git main`)
	m.serveGit()
	m.run("teamboard project create WEB Web --repo.url git://127.0.0.1/web.git")
	var coder struct{ Token string }
	require.NoError(m.t, json.Unmarshal([]byte(m.run("teamboard member create coder --kind agent --json")), &coder))
	return coder.Token
}

// hireCoder starts the packaged runner with that agent.
func (m *machine) hireCoder() {
	token := m.makeProject()
	// Only the agent's program differs from the packaged file, and the repository needs no token.
	m.run(`[ -e /etc/teamboard/runner.toml ] || cp /dist/first/deploy/runner.toml /etc/teamboard/
		sed -i -e '/^git_token_env/d' -e '/^preset/c command = ["/opt/agent", "--scripted-agent", "shell", "id -un >WEB-$(($(ls | wc -l) + 1))"]\naccess = "all"' /etc/teamboard/runner.toml
		echo CODER_TOKEN=` + token + ` >>/etc/teamboard/runner.env
		systemctl enable --now teamboard-runner`)
}

// merge takes the next task, which must get that key, through the agent and the owner's approval to the base branch.
func (m *machine) merge(key string) {
	m.t.Helper()
	m.await(boardIsUp)
	require.Contains(m.t, m.run("teamboard task create 'Sign your name' --project WEB --status todo --json"), key)
	var task api.TaskDetail
	reach := func(status api.Status) {
		m.boot.until(key+" "+string(status), func() bool {
			require.NoError(m.t, json.Unmarshal([]byte(m.run("teamboard task get --json "+key)), &task))
			return task.Status == status
		})
	}
	reach(api.StatusInReview)
	m.run(fmt.Sprintf("teamboard task review %s approve --revision %s", key, task.Revision))
	reach(api.StatusDone)
	m.run("git -C /srv/web.git cat-file -e main:" + key)
}
