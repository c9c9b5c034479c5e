package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/bridges/git/gittest"
)

// packagedUnit is what `systemctl show` prints for deploy/systemd/teamboard.service.
const packagedUnit = "StateDirectory=teamboard\nPrivateTmp=yes\nProtectHome=yes\nProtectSystem=strict\n"

func TestWhereTheUnitLetsTheServerWrite(t *testing.T) {
	t.Parallel()
	for _, test := range []struct{ unit, path, want string }{
		{"", "/home/anna/web.git", ""},
		{packagedUnit, "/var/lib/teamboard/web.git", ""},
		{packagedUnit, "/var/lib/teamboard-other", "ReadWritePaths=/var/lib/teamboard-other "},
		{packagedUnit, "/var/tmp/backups", "PrivateTmp="},
		{packagedUnit + `ReadWritePaths=/mnt "-/srv/my git"`, "/srv/my git/web.git", ""},
		{packagedUnit + "ReadWritePaths=/home/anna", "/home/anna/web.git", "ProtectHome="},
		{"ProtectHome=read-only", "/home/anna/web.git", "ReadWritePaths=/home/anna/web.git "},
		{"ProtectHome=read-only\nReadWritePaths=/home/anna", "/home/anna/web.git", ""},
		{"ProtectHome=tmpfs\nBindPaths=/mnt/a:/home/anna:rbind", "/home/anna/web.git", ""},
	} {
		remedy := parseUnit(test.unit).shuts(test.path)
		assert.Contains(t, remedy, test.want, test)
		assert.Equal(t, test.want == "", remedy == "", test)
	}
}

func TestTheDoctorTakesTheUnitsVariablesAndLimits(t *testing.T) {
	t.Parallel()
	data, releases, bin := t.TempDir(), t.TempDir(), t.TempDir()
	repo, _ := gittest.Seeded(t)
	alter(t, data, firstSchema, `insert into projects values ('WEB', 'Web', '', '{"url": "`+repo.Path+`", "forge": "git", "base_branch": "main"}',
		'{"human_approvals": 1, "agent_approvals": 0, "checks": [], "ci": false, "merge": "merge"}', '', false, null, null, 3, 10)`)
	show := func(uid int, writable string) {
		require.NoError(t, os.WriteFile(filepath.Join(bin, "systemctl"), fmt.Appendf(nil,
			"#!/bin/sh\necho 'User=%d\nProtectSystem=strict\nReadWritePaths=%s %s\nEnvironment=TEAMBOARD_DATA=%[2]s TEAMBOARD_RELEASES=%[4]s'\n",
			uid, data, writable, releases), 0o755))
	}
	backups := t.TempDir()
	p := newProgram(t, "PATH="+bin+":"+os.Getenv("PATH"), "TEAMBOARD_DATA=", "TEAMBOARD_UPGRADE_BACKUPS="+backups+"/new")

	show(os.Getuid(), "")
	said := p.run(1, "doctor")
	for _, text := range []string{"it has schema 7", "since " + releases + " has no release archives",
		"ReadWritePaths=" + repo.Path, "ReadWritePaths=" + backups, "2 of the checks failed"} {
		assert.Contains(t, said, text)
	}
	show(os.Getuid(), repo.Path+" "+backups)
	assert.Contains(t, p.run(0, "doctor"), "ok    the repository of WEB")
	show(os.Getuid()+1, "")
	assert.Contains(t, p.run(0, "doctor", "--data", data), "ok    the repository of WEB", "that unit is another user's")
}

func TestAFolderThatCannotBeWrittenGetsItsOwnAdvice(t *testing.T) {
	t.Parallel()
	for cause, want := range map[error]string{syscall.EROFS: "ReadWritePaths=/mnt/b ", syscall.EACCES: "/home", syscall.ENOSPC: "Make room"} {
		assert.Contains(t, folderAdvice("/mnt/b", &fs.PathError{Op: "open", Path: "/mnt/b/x", Err: cause}, "Make room"), want)
	}
}
