package setup

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// NoteStart records beside the pid file which program this process is, and which variables it was started with.
// The files cannot tell that later, since anyone may replace them under a runner that goes on.
func NoteStart(pidFile, config string) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	note, err := startNote(os.Getpid(), program, EnvFile(config))
	if err != nil {
		return err
	}
	return os.WriteFile(startFile(pidFile), []byte(note), Private)
}

// Current reports whether a process started with the program and the variables that are on the disk now.
// One that left no note is taken for an older one.
func (l Layout) Current(pid int, program string) bool {
	noted, _ := os.ReadFile(startFile(l.PIDFile))
	note, err := startNote(pid, program, l.Env)
	return err == nil && note == string(noted)
}

func startFile(pidFile string) string { return pidFile + ".started" }

// startNote goes by content, since two builds may have one version.
func startNote(pid int, paths ...string) (string, error) {
	sum := sha256.New()
	for _, path := range paths {
		file, err := os.Open(path)
		if err == nil {
			_, err = io.Copy(sum, file)
			_ = file.Close() // It was only read.
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
	}
	return fmt.Sprintf("%d %x\n", pid, sum.Sum(nil)), nil
}
