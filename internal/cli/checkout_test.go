package cli_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/bridges/git/gittest"
	"uix.su/teamboard/server/servertest"
)

func TestCheckoutPutsEachRevisionBesideTheClone(t *testing.T) {
	s := board(t)
	bare, work := gittest.Seeded(t)
	ok(t, "project", "update", "WEB", "--repo.url", bare.Path, "--policy.merge", "squash")
	coder, key := s.Agent("coder"), s.Todo("WEB", "Search", api.TaskFields{}).Key
	submit := func(text string) {
		taken := s.Take(coder, key)
		work.Start(taken.Git.Start)
		work.Write(map[string]string{"hooks/post-checkout": "#!/bin/sh\ntouch hooked\n"})
		require.NoError(t, os.Chmod(filepath.Join(work.Path, "hooks/post-checkout"), 0o700))
		work.Commit(map[string]string{"search": text})
		work.Push(taken.Git.Branch)
		head := servertest.Do(t, coder, api.TaskSubmit, api.TaskSubmitInput{RunWrite: api.RunWrite{Run: taken.ID}, Result: "Done", Branch: taken.Git.Branch}).MR.Head
		for deadline := time.Now().Add(servertest.Patience); work.Branches()["teamboard/"+key] != head; time.Sleep(50 * time.Millisecond) {
			require.True(t, time.Now().Before(deadline), "the submission is not published")
		}
	}
	judge := func(verdict string) {
		ok(t, "task", "review", key, verdict, "--revision", s.Task(key).Revision, "--comment", "Seen")
	}
	mine, late := gittest.Work(t, bare.Path), gittest.Work(t, bare.Path)
	for _, clone := range []*gittest.Dir{mine, late} {
		clone.Git("remote", "add", "origin", bare.Path)
	}
	mine.Start("main")
	mine.Git("config", "core.hooksPath", "hooks")
	folder := mine.Path + "-" + key
	requireText := func(folder, want string) {
		text, err := os.ReadFile(filepath.Join(folder, "search"))
		require.NoError(t, err)
		require.Equal(t, want, string(text))
	}

	t.Chdir(t.TempDir())
	require.Contains(t, run(t, "", "checkout", key).err, "has submitted no commits")
	submit("first")
	require.Contains(t, run(t, "", "checkout", key).err, "run this inside your clone")
	t.Chdir(mine.Path)
	require.Contains(t, run(t, "", "checkout", key, "--remote", "other").err, "cannot fetch WEB-1 from other")
	require.Equal(t, folder+"\n", run(t, "", "checkout", "web-1").out)
	requireText(folder, "first")
	require.NoFileExists(t, filepath.Join(folder, "hooked"))
	require.NoFileExists(t, "search")
	require.Contains(t, run(t, "", "checkout", key, late.Path).err, "belongs to another repository")

	judge("reject")
	submit("second")
	require.NoError(t, os.WriteFile(filepath.Join(folder, "search"), []byte("mine"), 0o600))
	require.Contains(t, run(t, "", "checkout", key).err, "would be overwritten")
	requireText(folder, "mine")
	require.NoError(t, os.RemoveAll(folder))
	require.Zero(t, run(t, "", "checkout", key).code)
	requireText(folder, "second")

	judge("approve")
	s.WaitStatus(key, api.StatusDone)
	t.Chdir(late.Path)
	require.Zero(t, run(t, "", "checkout", key, "../named").code)
	requireText("../named", "second")
}
