package service

import (
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"uix.su/teamboard/internal/shellword"
	"uix.su/teamboard/internal/words"
)

const plistText = `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<!-- %s, which may write it again. -->
<plist version="1.0">
<dict>
	<key>Label</key>
	<string>%s</string>
	<key>ProgramArguments</key>
	<array>
		<string>/bin/sh</string>
		<string>%s</string>
	</array>
	<key>StandardOutPath</key>
	<string>%[4]s</string>
	<key>StandardErrorPath</key>
	<string>%[4]s</string>
	<key>RunAtLoad</key>
	<true/>
	<key>KeepAlive</key>
	<true/>
	<key>ExitTimeOut</key>
	<integer>%.0f</integer>
</dict>
</plist>
`

type launchd struct {
	Service
	domain string
	// meanwhile runs it while the user is not logged in at the screen, as over SSH, since launchd then has no domain for them.
	meanwhile *background
}

func newLaunchd(ctx context.Context, s Service) *launchd {
	m := &launchd{Service: s, domain: "gui/" + strconv.Itoa(os.Getuid())}
	if !m.knows(ctx, m.domain) {
		m.meanwhile = &background{Service: s, why: "This user is not logged in at the Mac's screen, and launchd takes the runner over only after that."}
	}
	return m
}

func (m *launchd) label() string  { return "su.uix." + m.Name }
func (m *launchd) target() string { return m.domain + "/" + m.label() }
func (m *launchd) log() string    { return filepath.Join(m.Home, "Library", "Logs", m.Name+".log") }

func (m *launchd) control(ctx context.Context, args ...string) error {
	_, err := output(ctx, nil, append([]string{"launchctl"}, args...)...)
	return err
}

func (m *launchd) knows(ctx context.Context, name string) bool {
	return m.control(ctx, "print", name) == nil
}

func (m *launchd) File() (path, content string) {
	return filepath.Join(m.Home, "Library", "LaunchAgents", m.label()+".plist"),
		fmt.Sprintf(plistText, Mark, xmlText(m.label()), xmlText(m.Script), xmlText(m.log()), stopTimeout.Seconds())
}

func xmlText(text string) string {
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(text)) // A Builder never fails.
	return escaped.String()
}

func (m *launchd) Start(ctx context.Context, restart bool) error {
	if err := os.MkdirAll(filepath.Dir(m.log()), 0o700); err != nil {
		return err
	}
	if m.meanwhile != nil {
		return m.meanwhile.Start(ctx, restart)
	}
	if m.knows(ctx, m.target()) {
		if !restart && m.control(ctx, "kill", "SIGHUP", m.target()) == nil {
			return nil
		}
		// bootout may return, even with an error, while the runner still saves its work.
		err := m.control(ctx, "bootout", m.target())
		if !Await(ctx, stopTimeout, func() bool { return !m.knows(ctx, m.target()) }) {
			return errors.Join(words.Error("install.launchd_busy"), err)
		}
	}
	if err := stopHolder(ctx, m.PIDFile); err != nil {
		return err
	}
	if err := m.control(ctx, "enable", m.target()); err != nil {
		return err
	}
	path, _ := m.File()
	return m.control(ctx, "bootstrap", m.domain, path)
}

// GaveUp cannot tell under launchd, which promises no form for what it prints.
func (m *launchd) GaveUp(ctx context.Context) bool {
	return m.meanwhile != nil && m.meanwhile.GaveUp(ctx)
}

func (m *launchd) Log(ctx context.Context) string {
	if m.meanwhile != nil {
		return m.meanwhile.Log(ctx)
	}
	return tail(ctx, m.log())
}

func (m *launchd) Advice() string {
	if m.meanwhile != nil {
		return m.meanwhile.Advice()
	}
	path, _ := m.File()
	return fmt.Sprintf("launchd starts the runner again after a crash, and after a reboot as soon as you log in.\n"+
		"  Its log:     tail -f %s\n  To stop it:  launchctl bootout %s; rm %s", shellword.Quote(m.log()), m.target(), shellword.Quote(path))
}
