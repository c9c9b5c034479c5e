package scripted

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// Crash exits with status 3 in the middle of the turn.
func (t *Turn) Crash() {
	fmt.Fprintln(os.Stderr, "scripted crash")
	os.Exit(3)
}

// Hang never returns, even when the turn is cancelled.
func (t *Turn) Hang() {
	for {
		time.Sleep(time.Hour)
	}
}

// Garbage prints lines that are not ACP: binary, broken JSON, and one of 11 MiB.
func (t *Turn) Garbage() {
	_, _ = os.Stdout.WriteString("\x00\xff\xfe garbage\n{\"jsonrpc\":\n[1,2]\n" + strings.Repeat("x", 11<<20) + "\n")
}

// Flood sends n pieces of text, each its number and a space, as fast as it can.
func (t *Turn) Flood(n int) {
	for i := range n {
		t.Say(strconv.Itoa(i) + " ")
	}
}

// Daemon leaves behind an orphan that has a session of its own and ignores
// SIGTERM, and returns its process id.
func (t *Turn) Daemon() int {
	cmd := exec.Command("sh", "-c", `trap '' TERM HUP; sleep 600 >/dev/null 2>&1 & echo $!`)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	out, _ := cmd.Output()
	pid, _ := strconv.Atoi(strings.TrimSpace(string(out)))
	return pid
}
