package postgres

import (
	"errors"
	"os"
	"os/exec"
	"os/user"
	"runtime"
	"strconv"
	"syscall"
)

// environment is all that PostgreSQL's programs get.
var environment = []string{"PATH=/usr/bin:/bin", "LC_ALL=C"}

// account chooses who runs PostgreSQL, which refuses root: the owner of
// existing data, else a system user. It is nil for an ordinary user.
func account(data string) (*syscall.Credential, error) {
	if os.Geteuid() != 0 {
		return nil, nil
	}
	if info, err := os.Stat(data); err == nil {
		if owner, ok := info.Sys().(*syscall.Stat_t); ok && owner.Uid != 0 {
			return &syscall.Credential{Uid: owner.Uid, Gid: owner.Gid}, nil
		}
	}
	for _, name := range []string{"postgres", "_postgres", "nobody"} {
		found, err := user.Lookup(name)
		if err != nil {
			continue
		}
		uid, uidErr := strconv.ParseInt(found.Uid, 10, 64)
		gid, gidErr := strconv.ParseInt(found.Gid, 10, 64)
		return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, errors.Join(uidErr, gidErr)
	}
	return nil, errors.New("PostgreSQL does not run as root, and there is no user postgres or nobody; run as an ordinary user")
}

// handOver gives a directory to the user that runs PostgreSQL.
func (c *Cluster) handOver(dir string) error {
	if c.account == nil {
		return nil
	}
	return os.Chown(dir, int(c.account.Uid), int(c.account.Gid))
}

// prepare points a PostgreSQL program at its data, as the right user, with
// none of this process's secrets. Call release once it has started.
func (c *Cluster) prepare(cmd *exec.Cmd, data string, alive *os.File) (release func(), err error) {
	cmd.Dir = "/"
	cmd.Env = environment
	cmd.ExtraFiles = []*os.File{alive}
	// In a group of its own, Ctrl-C does not reach it before the server has finished.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Credential: c.account}
	if c.account == nil || runtime.GOOS != "linux" {
		cmd.Args = append(cmd.Args, "-D", data)
		return func() {}, nil
	}
	// The other user may be unable to enter the directories above the data,
	// such as root's home. An inherited descriptor leads straight to it.
	dir, err := os.Open(data)
	if err != nil {
		return nil, err
	}
	cmd.ExtraFiles = append(cmd.ExtraFiles, dir)
	cmd.Args = append(cmd.Args, "-D", "/proc/self/fd/4")
	return func() { _ = dir.Close() }, nil
}
