//go:build e2e

package main

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/internal/double/scripted"
	"uix.su/teamboard/server/servertest"
)

const nobody = 65534

func init() {
	scripts["greeter"] = func(turn *scripted.Turn) error {
		if err := turn.Write("hello.txt", "hello\n"); err != nil {
			return err
		}
		_, err := turn.Call("task_submit", map[string]any{"result": "Greeted"})
		return err
	}
}

func TestE2ETheReleaseArchiveDoesTheMainJobAsAnOrdinaryUser(t *testing.T) {
	home, err := os.MkdirTemp("", "teamboard-home-")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, os.RemoveAll(home)) })
	name := "teamboard-v0.0.0-" + runtime.GOOS + "-" + runtime.GOARCH
	script, err := filepath.Abs("../../scripts/dist.sh")
	require.NoError(t, err)
	builder := program{t: t, path: "sh", env: append(os.Environ(), "VERSION=v0.0.0")}
	builder.run(0, script, home, runtime.GOOS+"/"+runtime.GOARCH)
	archive, err := os.ReadFile(filepath.Join(home, name+".tar.gz"))
	require.NoError(t, err)
	sums, err := os.ReadFile(filepath.Join(home, "SHA256SUMS"))
	require.NoError(t, err)
	require.Equal(t, fmt.Sprintf("%x  %s.tar.gz\n", sha256.Sum256(archive), name), string(sums))

	agent := scripted.Command("greeter")
	builder.run(0, "-c", `cp "$0" "$1/agent"`, agent[0], home)
	agent[0] = filepath.Join(home, "agent")
	shell := program{t: t, path: "sh", env: []string{"HOME=" + home}}
	if os.Geteuid() == 0 {
		shell.user = &syscall.Credential{Uid: nobody, Gid: nobody}
		require.NoError(t, os.Chown(home, nobody, nobody))
	}
	shell.run(0, "-ec", `cd; tar -xzf `+name+`.tar.gz; git init -q --bare -b main repo.git; git init -q -b main seed; cd seed
		git -c user.name=owner -c user.email=owner@example.com commit -q --allow-empty -m Start; git push -q ../repo.git main`)

	teamboard := shell.with(withOwner, "TEAMBOARD_TOKEN="+servertest.OwnerToken)
	teamboard.path = filepath.Join(home, name, "teamboard")
	require.Equal(t, "teamboard version v0.0.0\n", teamboard.run(0, "--version"))
	s := teamboard.serve()
	require.DirExists(t, filepath.Join(home, ".local", "share", "teamboard", "postgres"))
	teamboard = teamboard.with("TEAMBOARD_URL=" + s.owner.URL())
	teamboard.run(0, "project", "create", "WEB", "Web", "--repo.url", filepath.Join(home, "repo.git"))
	teamboard.run(0, "task", "create", "Greet", "--project", "WEB", "--status", "todo")

	coder := servertest.Do(t, s.owner, api.MemberCreate, api.MemberCreateInput{Name: "coder", Kind: api.KindAgent})
	runner := teamboard.with("TEAMBOARD_TOKEN=" + coder.Token)
	runner.path += "-runner"
	runner.start(append([]string{"--role", "coder", "--access", "all", "--"}, agent...)...)
	teamboard.run(0, "task", "review", "WEB-1", "approve", "--revision", awaitStatus(t, s.owner, api.StatusInReview).Revision)
	awaitStatus(t, s.owner, api.StatusDone)
	require.Equal(t, "hello\n", shell.run(0, "-c", "git -C ~/repo.git show main:hello.txt"))
}

func awaitStatus(t *testing.T, c *client.Client, status api.Status) api.Task {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 2*servertest.Patience)
	defer cancel()
	socket, err := c.Dial(ctx, client.SocketOptions{})
	require.NoError(t, err)
	defer socket.Close()
	events, err := socket.Subscribe(ctx, api.EventSubscribeInput{After: new(int64)})
	require.NoError(t, err)
	for {
		event, err := events.Next(ctx)
		require.NoError(t, err, "no task became %s", status)
		if task := event.Data.Task; task != nil && task.Status == status {
			return *task
		}
	}
}
