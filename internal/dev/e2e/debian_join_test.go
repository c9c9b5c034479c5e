//go:build e2e && debian

package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"uix.su/teamboard/internal/shellword"
)

func TestDebianKeepsThePastedLinesRunnerGoing(t *testing.T) {
	m := bootDebian(t, buildPackages(t, "v2.0.0"))
	m.run(aptInstall + `/dist/v2.0.0/teamboard_*.deb curl procps
		echo TEAMBOARD_OWNER_TOKEN=` + machineOwner + ` >>/etc/teamboard/teamboard.env; systemctl restart teamboard
		useradd --create-home --uid 1000 --shell /bin/bash anna
		printf '#!/bin/sh\nexec /opt/agent --scripted-agent shell "$0.work"\n' >/usr/local/bin/claude-agent-acp
		echo 'id -un >WEB-$(($(ls | wc -l) + 1))' >/usr/local/bin/claude-agent-acp.work; chmod +x /usr/local/bin/claude-agent-acp*
		install -m 600 /dist/v2.0.0/*.tar.gz /usr/share/teamboard/releases/; cp /dist/v2.0.0/SHA256SUMS /usr/share/teamboard/releases/`)
	paste := "su - anna -c " + shellword.Quote(joinLine("http://127.0.0.1:8080", m.makeProject(), "--preset claude --role coder --access all"))
	const mainPID = "runuser -u anna -- env XDG_RUNTIME_DIR=/run/user/1000 systemctl --user show --value --property MainPID teamboard-runner"

	t.Log("An archive that the tracker may not read")
	assert.Contains(t, m.run("! "+paste), "the board cannot read its copy of teamboard-v2.0.0")
	assert.Contains(t, m.run("! "+doctorAt("teamboard")), "the release archives cannot be read")
	m.run("chmod 644 /usr/share/teamboard/releases/*")

	t.Log("The installer's advice gives the user a systemd")
	said := m.run(paste)
	assert.Contains(t, said, "sudo apt install libpam-systemd")
	assert.Contains(t, said, "sudo loginctl enable-linger 1000")
	m.run(aptInstall + "libpam-systemd; loginctl enable-linger 1000")
	m.await("systemctl is-active user@1000")
	assert.Contains(t, m.run(paste), "systemd starts the runner again after a crash or a reboot")
	pid := m.run(mainPID)
	assert.Equal(t, pid, m.run("pgrep --uid anna --full -- --pid-file"), "the one in the background has gone")
	m.merge("WEB-1")
	assert.Equal(t, "anna", m.run("git -C /srv/web.git show main:WEB-1"), "who the agent ran as")
	assert.NotContains(t, m.run(paste), "must restart")
	assert.Equal(t, pid, m.run(mainPID))

	t.Log("A crash")
	m.run("kill -KILL " + pid)
	m.await(mainPID + " | grep -vx -e 0 -e " + pid)

	t.Log("A restart with nobody logged in, in the order that docs/deployment.md sets")
	m.configure("[Unit]\nBefore=user@1000.service")
	m.run("journalctl --flush")
	m.powerOff()
	m.powerOn()
	assert.Regexp(t, `(?s)Stopped user@1000.*Stopping teamboard`, m.run("journalctl --lines 400 --output cat _PID=1 | grep -E 'Stop.* (user@1000|teamboard).service' | tail -n 4"))
	m.serveGit()
	m.merge("WEB-2")
	assert.Equal(t, "anna", m.run("git -C /srv/web.git show main:WEB-2"))

	t.Log("A repository on the tracker's own disk")
	m.run("for repo in /srv/git/own.git /home/own.git; do git clone -q --bare --no-hardlinks /srv/web.git $repo; chown -R teamboard $repo; done")
	const connect = "teamboard project create OWN Own --policy.human-approvals 0 --repo.url "
	assert.Contains(t, m.run("! "+connect+"/home/own.git"), "hides /home")
	assert.Contains(t, m.run("! "+connect+"/srv/git/own.git"), "ReadWritePaths=/srv/git/own.git")
	m.configure("ReadWritePaths=/srv/git")
	m.run(connect + "/srv/git/own.git")
	assert.Contains(t, m.run(doctorAt("teamboard")), "ok    the repository of OWN")
	m.run("chown root /srv/git/own.git/refs/heads")
	assert.Contains(t, m.run("! "+doctorAt("teamboard")), "may not write in /srv/git/own.git/refs/heads")
	m.run("chown teamboard /srv/git/own.git/refs/heads")

	m.configure("ReadWritePaths=")
	assert.Contains(t, m.run("! "+doctorAt("teamboard")), "ReadWritePaths=/srv/git/own.git")
	m.run(`cd /root/seed; git pull -q /srv/web.git main; echo work >work; git add work; git -c user.name=owner -c user.email=owner@example.com commit -qm Work
		git -c safe.directory='*' --git-dir /srv/git/own.git fetch -q /root/seed main:work; chown -R teamboard /srv/git
		teamboard task create Work --project OWN --status backlog
		run=$(teamboard task take OWN-1 --start --json | grep -o 'run_[a-z0-9]\{16,\}' | head -n 1)
		teamboard task submit "$run" --branch work --result Done`)
	m.await("teamboard task get OWN-1 | grep ReadWritePaths=/srv/git/own.git")
}
