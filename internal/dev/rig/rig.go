// Package rig runs the built programs as processes, for the benchmark and the fault tests.
package rig

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// OwnerToken belongs to the owner of every rigged server.
const OwnerToken = "rigged-owner-token-0123456789abcdef"

const startTimeout = 2 * time.Minute

// Build compiles a program of this module into dir, and returns its path.
func Build(ctx context.Context, dir, program string, flags ...string) (string, error) {
	path := filepath.Join(dir, program)
	args := append(append([]string{"build", "-o", path}, flags...), "uix.su/teamboard/cmd/"+program)
	if out, err := exec.CommandContext(ctx, "go", args...).CombinedOutput(); err != nil {
		return "", fmt.Errorf("build %s: %w\n%s", program, err, out)
	}
	return path, nil
}

// Process is a running program.
type Process struct {
	cmd  *exec.Cmd
	done chan struct{}
}

// Start runs a program in a process group of its own, with its output in log.
func Start(log io.Writer, env []string, command ...string) (*Process, error) {
	p := &Process{cmd: exec.Command(command[0], command[1:]...), done: make(chan struct{})}
	p.cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + os.Getenv("HOME")}, env...)
	p.cmd.Stdout, p.cmd.Stderr, p.cmd.SysProcAttr = log, log, &syscall.SysProcAttr{Setpgid: true}
	if err := p.cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		_ = p.cmd.Wait() // it is killed on purpose
		close(p.done)
	}()
	return p, nil
}

// End signals the process's group and waits for the process.
func (p *Process) End(signal syscall.Signal) {
	select {
	case <-p.done:
	default:
		_ = syscall.Kill(-p.cmd.Process.Pid, signal) // it may have just ended
		<-p.done
	}
}

// PID is the process's id.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Memory returns the resident memory in bytes.
func (p *Process) Memory() (float64, error) {
	out, err := exec.Command("ps", "-o", "rss=", "-p", strconv.Itoa(p.cmd.Process.Pid)).Output()
	if err != nil {
		return 0, err
	}
	kib, err := strconv.ParseFloat(strings.TrimSpace(string(out)), 64)
	return kib * 1024, err
}

// Server is a tracker process that can be killed and started again at the same address.
type Server struct {
	*Process
	Address string

	command []string
	log     io.Writer
}

// Serve starts `command serve flags` on a free loopback port, and waits until it is ready.
func Serve(ctx context.Context, log io.Writer, command []string, flags ...string) (*Server, error) {
	address, err := FreeAddress()
	if err != nil {
		return nil, err
	}
	s := &Server{Address: address, log: log}
	s.command = append(append(append(s.command, command...), "serve", "--listen", address, "--rate-limit", "0"), flags...)
	return s, s.Restart(ctx)
}

// FreeAddress returns a loopback address that nothing listens on.
func FreeAddress() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}

// URL is the server's address.
func (s *Server) URL() string { return "http://" + s.Address }

// Restart starts a server that has ended.
func (s *Server) Restart(ctx context.Context) (err error) {
	env := []string{"TEAMBOARD_OWNER_TOKEN=" + OwnerToken, "TEAMBOARD_METRICS_TOKEN=" + OwnerToken}
	if s.Process, err = Start(s.log, env, s.command...); err != nil {
		return err
	}
	if err = s.AwaitReady(ctx); err != nil {
		s.End(syscall.SIGKILL)
	}
	return err
}

// AwaitReady waits until the server reaches its database.
func (s *Server) AwaitReady(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for {
		if s.Ready(ctx) == nil {
			return nil
		}
		select {
		case <-s.done:
			return errors.New("the server ended before it was ready")
		case <-ctx.Done():
			return fmt.Errorf("wait for the server: %w", ctx.Err())
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// Ready asks /readyz once.
func (s *Server) Ready(ctx context.Context) error {
	_, err := s.get(ctx, "/readyz")
	return err
}

// Metrics reads the server's Prometheus metrics, by name with labels.
func (s *Server) Metrics(ctx context.Context) (map[string]float64, error) {
	body, err := s.get(ctx, "/metrics")
	values := map[string]float64{}
	for line := range strings.Lines(body) {
		if at := strings.LastIndexByte(line, ' '); at > 0 && line[0] != '#' {
			values[line[:at]], _ = strconv.ParseFloat(strings.TrimSpace(line[at:]), 64)
		}
	}
	return values, err
}

func (s *Server) get(ctx context.Context, path string) (string, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, s.URL()+path, nil)
	if err != nil {
		return "", err
	}
	req.Header.Set("Authorization", "Bearer "+OwnerToken)
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return "", err
	}
	defer func() { _ = resp.Body.Close() }()
	body, err := io.ReadAll(resp.Body)
	if err == nil && resp.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s", path, resp.Status)
	}
	return string(body), err
}
