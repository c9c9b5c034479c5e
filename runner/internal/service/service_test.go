package service

import (
	"encoding/xml"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const awkward = `/home/a "b" 100%h $USER \ <&>`

func awkwardService() Service {
	return Service{Name: "teamboard-runner", Home: awkward, ConfigHome: awkward + "/.config", Script: awkward + "/start.sh"}
}

func TestTheUnitKeepsAPathAsTextAndAlwaysRestarts(t *testing.T) {
	path, unit := (&systemd{Service: awkwardService()}).File()
	assert.Equal(t, awkward+"/.config/systemd/user/teamboard-runner.service", path)
	assert.Contains(t, unit, "\n"+`ExecStart=/bin/sh "/home/a \"b\" 100%%h $$USER \\ <&>/start.sh"`+"\n")
	assert.Contains(t, unit, "\nRestart=always\n")
	assert.NotContains(t, unit, "RestartPreventExitStatus")
}

func TestThePlistKeepsAPathAsText(t *testing.T) {
	path, text := (&launchd{Service: awkwardService()}).File()
	assert.Equal(t, awkward+"/Library/LaunchAgents/su.uix.teamboard-runner.plist", path)
	var plist struct {
		Arguments []string `xml:"dict>array>string"`
		Strings   []string `xml:"dict>string"`
	}
	require.NoError(t, xml.Unmarshal([]byte(text), &plist))
	assert.Equal(t, []string{"/bin/sh", awkward + "/start.sh"}, plist.Arguments)
	log := awkward + "/Library/Logs/teamboard-runner.log"
	assert.Equal(t, []string{"su.uix.teamboard-runner", log, log}, plist.Strings)
}

// standIn replaces the managers' programs with one shell script, and returns the calls made since it was last asked.
func standIn(t *testing.T, script string) (calls func() string) {
	dir := t.TempDir()
	for _, name := range []string{"systemctl", "loginctl", "launchctl"} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\ncd "+dir+"; echo "+name+` "$@" >>calls`+"\n"+script+"\n"), 0o755))
	}
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	return func() string {
		text, _ := os.ReadFile(dir + "/calls")
		require.NoError(t, os.RemoveAll(dir+"/calls"))
		return string(text)
	}
}

func TestSystemdIsAskedToLingerAndSaysWhenItMayNot(t *testing.T) {
	calls := standIn(t, `case "$*" in *MainPID*) echo 0;; *show-user*) echo no;; *enable-linger*) echo "Access denied" >&2; exit 1;; esac`)
	m, err := newSystemd(t.Context(), Service{Name: "teamboard-runner", ConfigHome: "/c"})
	require.NoError(t, err)
	require.NoError(t, m.Start(t.Context(), true))
	made := calls()
	assert.Contains(t, made, "loginctl --no-ask-password enable-linger "+m.uid)
	assert.True(t, strings.HasSuffix(made, "systemctl --user enable /c/systemd/user/teamboard-runner.service\n"+
		"systemctl --user daemon-reload\nsystemctl --user restart teamboard-runner.service\n"), made)
	assert.Contains(t, m.Advice(), "Access denied).\nTo mend that, run: sudo loginctl enable-linger "+m.uid)

	calls = standIn(t, `case "$*" in *show-user*) echo yes;; esac`)
	require.NoError(t, m.Start(t.Context(), false))
	made = calls()
	assert.NotContains(t, made, "enable-linger")
	assert.Contains(t, made, "reload-or-restart teamboard-runner.service")
	assert.Contains(t, m.Advice(), "after a crash or a reboot")
}

func TestLaunchdLoadsReloadsAndReplaces(t *testing.T) {
	calls := standIn(t, `case "$1 $2" in "print gui/"*/*) test -e loaded;; bootstrap*) touch loaded;; bootout*) rm loaded;; esac`)
	m := newLaunchd(t.Context(), Service{Name: "teamboard-runner", Home: t.TempDir()})
	verbs := func(restart bool) (verbs []string) {
		require.NoError(t, m.Start(t.Context(), restart))
		for line := range strings.Lines(calls()) {
			if verb := strings.Fields(line)[1]; verb != "print" {
				verbs = append(verbs, verb)
			}
		}
		return verbs
	}
	assert.Equal(t, []string{"enable", "bootstrap"}, verbs(true))
	assert.Equal(t, []string{"kill"}, verbs(false))
	assert.Equal(t, []string{"bootout", "enable", "bootstrap"}, verbs(true))
}

func TestAPIDFileThatNobodyHoldsNamesNobody(t *testing.T) {
	path := filepath.Join(t.TempDir(), "runner.pid")
	require.NoError(t, os.WriteFile(path, []byte("1\n"), 0o600))
	assert.Zero(t, Holder(path))
}

func TestWhatAUsersSystemdLacksIsNamed(t *testing.T) {
	root := fstest.MapFS{}
	why := func() string { return whyNoSystemd(root, "1000", os.ErrNotExist) }
	assert.NotContains(t, why(), "sudo", "as in a container")
	root["run/systemd/system"] = &fstest.MapFile{}
	assert.Regexp(t, `apt install libpam-systemd.*\n  sudo loginctl enable-linger 1000$`, why())
	root["usr/lib/x86_64-linux-gnu/security/pam_systemd.so"] = &fstest.MapFile{}
	assert.Regexp(t, `again:\n  sudo loginctl enable-linger 1000$`, why())
}
