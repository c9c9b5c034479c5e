package host

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"regexp"
	"strings"
	"sync"

	"uix.su/teamboard/internal/words"
	"uix.su/teamboard/runner/internal/checkout"
)

// Ports for runs lie below those of SSH forwards, and below those that the kernel hands to
// outgoing connections, one of which could otherwise take a port before its run listens there.
const firstPort, portCount = 10_100, 9_900

// givenPorts holds the ports of live runs, of all the members that this process works as.
var givenPorts sync.Map

// Space is what a run has to itself on the host, beside its directory.
type Space struct {
	Port int
	Temp checkout.Dir
	// Siblings holds other projects' code, to be read only. It has no Path if there is none.
	Siblings checkout.Dir
}

// Reserve finds a free port and makes a temporary directory. The caller releases them, also after an error.
func (h Host) Reserve(ctx context.Context, store *checkout.Store) (s Space, err error) {
	if s.Port, err = h.reservePort(ctx); err != nil {
		return s, err
	}
	s.Temp, err = store.Temp(ctx)
	return s, err
}

// Release removes the directories, and frees the port.
func (s Space) Release(ctx context.Context) error {
	givenPorts.Delete(s.Port)
	var failures []error
	for _, dir := range []checkout.Dir{s.Temp, s.Siblings} {
		if dir.Path != "" {
			failures = append(failures, dir.Remove(ctx))
		}
	}
	return errors.Join(failures...)
}

// In returns the host as one run sees it.
func (h Host) In(s Space) Host {
	h.space = s
	return h
}

// environment surrounds the configured variables with the run's. A configured PORT
// wins, and a configured TMPDIR is where the run's own directory was made.
func (s Space) environment(configured []string) []string {
	if s.Port == 0 {
		return configured
	}
	return append(append([]string{fmt.Sprint("PORT=", s.Port)}, configured...), "TMPDIR="+s.Temp.Path)
}

func (h Host) reservePort(ctx context.Context) (int, error) {
	free := func(port int) bool {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", fmt.Sprint(":", port))
		return err == nil && listener.Close() == nil
	}
	if h.SSH != nil {
		// A shell cannot try a port, but it can list the sockets: in hexadecimal on Linux, and after a dot on macOS.
		var sockets strings.Builder
		err := h.Exec(ctx, checkout.Command{Stdout: &sockets,
			Args: []string{"sh", "-c", "if [ -r /proc/net/tcp ]; then cat /proc/net/tcp /proc/net/tcp6; else netstat -an; fi; true"}})
		if err != nil {
			return 0, words.Error("runner.ports", "cause", err)
		}
		free = func(port int) bool {
			return !regexp.MustCompile(fmt.Sprintf(`(:%04X|\.%[1]d)\s`, port)).MatchString(sockets.String())
		}
	}
	for start, i := rand.IntN(portCount), 0; i < portCount; i++ {
		port := firstPort + (start+i)%portCount
		if _, given := givenPorts.LoadOrStore(port, nil); given {
			continue
		}
		if free(port) {
			return port, nil
		}
		givenPorts.Delete(port)
	}
	return 0, words.Error("runner.no_port")
}
