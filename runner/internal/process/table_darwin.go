package process

import (
	"bytes"
	"os"

	"golang.org/x/sys/unix"
)

func executable() (string, error) { return os.Executable() }

// adoptOrphans can do nothing on macOS, where a daemon is known only by its mark.
func adoptOrphans() {}

func mayHaveDescendants() bool { return true }

func processes(mark string) []entry {
	const zombie = 5
	list, _ := unix.SysctlKinfoProcSlice("kern.proc.uid", os.Getuid())
	var all []entry
	for _, p := range list {
		if p.Proc.P_stat == zombie {
			continue
		}
		pid := int(p.Proc.P_pid)
		argsAndEnv, _ := unix.SysctlRaw("kern.procargs2", pid)
		all = append(all, entry{pid: pid, parent: int(p.Eproc.Ppid), marked: bytes.Contains(argsAndEnv, []byte(mark))})
	}
	return all
}
