package envflag

import (
	"context"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/require"
)

var crashes = map[string]func(){
	"panic: in a command":      func() { panic("in a command") },
	"panic: in the background": func() { go panic("in the background"); select {} },
	"unlock of unlocked mutex": func() { new(sync.Mutex).Unlock() },
	"entry in nil map":         func() { map[string]map[int]int{}["absent"][1] = 1 },
}

func TestMain(m *testing.M) {
	if crash := crashes[os.Getenv("CRASH_WITH")]; crash != nil {
		os.Exit(Execute(context.Background(), &cobra.Command{Use: "program", Run: func(*cobra.Command, []string) { crash() }}))
	}
	m.Run()
}

func TestACrashDoesNotLookLikeWrongUsage(t *testing.T) {
	self, err := os.Executable()
	require.NoError(t, err)
	for message := range crashes {
		cmd := exec.Command("sh", "-c", `ulimit -c "$(ulimit -Hc)"; exec "$0"`, self)
		cmd.Dir, cmd.Env = t.TempDir(), []string{"CRASH_WITH=" + message}
		output, _ := cmd.CombinedOutput()
		require.Contains(t, string(output), message)
		status := cmd.ProcessState.Sys().(syscall.WaitStatus)
		require.Equal(t, syscall.SIGABRT, status.Signal(), "%s: %s", message, cmd.ProcessState)
		require.NoFileExists(t, cmd.Dir+"/core", message)
	}
}
