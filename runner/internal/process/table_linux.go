package process

import (
	"bytes"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// executable names this very program, even after an upgrade has replaced its file.
func executable() (string, error) { return "/proc/self/exe", nil }

// adoptOrphans makes a daemon our child, not init's, when its parent exits.
func adoptOrphans() { _ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

// mayHaveDescendants spares most commands a walk over every process: with
// orphans adopted, no child means no descendant.
func mayHaveDescendants() bool { return collectZombies() }

func processes(mark string) []entry {
	dirs, _ := os.ReadDir("/proc")
	var all []entry
	for _, dir := range dirs {
		pid, err := strconv.Atoi(dir.Name())
		if err != nil {
			continue
		}
		stat, _ := os.ReadFile("/proc/" + dir.Name() + "/stat")
		parent, alive := parentIn(stat)
		if !alive {
			continue
		}
		env, _ := os.ReadFile("/proc/" + dir.Name() + "/environ")
		all = append(all, entry{pid: pid, parent: parent, marked: bytes.Contains(env, []byte(mark))})
	}
	return all
}

// parentIn reads /proc/PID/stat, which is empty for a process that has gone.
func parentIn(stat []byte) (parent int, alive bool) {
	// The state and the parent follow the name, which may itself hold ") ".
	fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
	if len(fields) < 2 || string(fields[0]) == "Z" {
		return 0, false
	}
	parent, _ = strconv.Atoi(string(fields[1]))
	return parent, true
}
