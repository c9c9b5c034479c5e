package envflag

import (
	"os"
	"runtime/debug"
	"syscall"
)

// abortOnCrash makes a panic or a fatal error end the process by SIGABRT. Go would exit with 2, which is ExitUsage, and a
// supervisor that does not retry wrong usage would leave the program down. The first release's systemd units are such.
func abortOnCrash() {
	if os.Getenv("GOTRACEBACK") == "crash" {
		return // The user has asked for the same, and for a core file.
	}
	// A core file would hold every secret.
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_CORE, &limit) == nil {
		limit.Cur = 0
		_ = syscall.Setrlimit(syscall.RLIMIT_CORE, &limit) // Lowering is never refused.
	}
	debug.SetTraceback("crash")
}
