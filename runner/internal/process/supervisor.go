package process

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"
)

const (
	supervisorName = "teamboard-supervisor"
	// markName is the variable by which a command's descendants are known
	// after they have left its process tree.
	markName = "TEAMBOARD_PROCESS"
	// grace is the time between SIGTERM and SIGKILL.
	grace = 2 * time.Second
)

// Any program that imports this package can be its own supervisor, so the
// runner stays one file and test binaries need no set-up.
func init() {
	if len(os.Args) > 1 && os.Args[0] == supervisorName {
		// Not os.Exit, which under the race detector first sleeps for a second.
		syscall.Exit(supervise(os.Args[1:]))
	}
}

// supervise runs args until it exits or the lifeline closes, ends all that it
// left behind, and returns its exit code.
func supervise(args []string) int {
	const lifelineFD = 3
	syscall.CloseOnExec(lifelineFD)
	adoptOrphans()
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGTERM, syscall.SIGINT)
	// A reload that is sent to every process of the runner's program must end no run. The child would inherit signal.Ignore.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)

	child, err := syscall.ForkExec(args[0], args, &syscall.ProcAttr{
		Env: os.Environ(), Files: []uintptr{0, 1, 2}, Sys: &syscall.SysProcAttr{Setpgid: true}})
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", args[0], err)
		return 127
	}
	go func() {
		_, _ = io.Copy(io.Discard, os.NewFile(lifelineFD, "lifeline"))
		stop <- syscall.SIGTERM
	}()
	exited := make(chan int, 1)
	go reap(child, exited)

	code := 128 + int(syscall.SIGTERM)
	select {
	case code = <-exited:
	case <-stop:
	}
	if mayHaveDescendants() {
		endAll(os.Getpid(), markName+"="+os.Getenv(markName))
	}
	collectZombies()
	return code
}

// reap collects every child, adopted ones too, and reports the exit of the first.
func reap(first int, exited chan<- int) {
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, 0, nil)
		if err != nil && !errors.Is(err, syscall.EINTR) {
			return
		}
		if pid == first {
			exited <- exitCode(status)
			return
		}
	}
}

// collectZombies collects the children that have ended, and reports whether any other remains.
func collectZombies() bool {
	for {
		if pid, err := syscall.Wait4(-1, nil, syscall.WNOHANG, nil); pid <= 0 {
			return !errors.Is(err, syscall.ECHILD)
		}
	}
}

// entry is a live process.
type entry struct {
	pid, parent int
	marked      bool
}

// endAll ends the descendants of root, if it is not 0, and whatever carries the mark.
func endAll(root int, mark string) {
	asked := map[int]bool{}
	// A process in uninterruptible sleep cannot be waited for without end.
	for start := time.Now(); time.Since(start) < 4*grace; time.Sleep(20 * time.Millisecond) {
		pids := descendants(root, processes(mark))
		if len(pids) == 0 {
			return
		}
		for _, pid := range pids {
			if time.Since(start) > grace {
				_ = syscall.Kill(pid, syscall.SIGKILL)
			} else if !asked[pid] {
				asked[pid] = true
				_ = syscall.Kill(pid, syscall.SIGTERM)
			}
		}
	}
}

func descendants(root int, all []entry) []int {
	var pids []int
	children := map[int][]int{}
	for _, e := range all {
		switch {
		case e.pid == root:
		case e.marked || root != 0 && e.parent == root:
			pids = append(pids, e.pid)
		default:
			children[e.parent] = append(children[e.parent], e.pid)
		}
	}
	for i := 0; i < len(pids); i++ {
		pids = append(pids, children[pids[i]]...)
	}
	return pids
}
