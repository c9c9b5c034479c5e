package runner_test

import (
	"bytes"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/runner"
	"uix.su/teamboard/server/servertest"
)

func TestDocumentIsWrittenCheckedAndApprovedWithNoRepository(t *testing.T) {
	tm := newTeam(t, unreviewed)
	tm.Project("DOC", api.ProjectFields{Policy: api.Set(api.PolicyPatch{Checks: api.Set([]string{"spell"})})})
	writer := tm.hire("writer", runner.Agent{})
	tm.hireMachine(map[string]runner.Command{"spell": {Run: []string{"grep", "-q", "Привет", "guide/начало.md"}}})
	servertest.Do(t, tm.Owner, api.FileWrite, api.FileWriteInput{Project: "DOC", Path: "notes/tone.md", Text: "Be brief."})
	key := tm.Todo("DOC", "Write the guide", api.TaskFields{}).Key
	tm.start()

	turn := writer.next("Be brief.", "no repository")
	outside := filepath.Join(t.TempDir(), "private.txt")
	require.NoError(t, os.WriteFile(outside, []byte("private"), 0o600))
	turn.shell("ln -s " + outside + " link; ln -s " + filepath.Dir(outside) + " folder; mkfifo pipe")
	for _, name := range []string{outside, "../x", "link", "folder/private.txt", "pipe", "missing"} {
		assert.Contains(t, turn.refused("task_submit", args{"result": "Done.", "files": []string{name}}), "files", name)
	}
	turn.write("guide/начало.md", "Привет\n")
	turn.finish("task_submit", args{"result": "Done.", "files": []string{"guide/начало.md"}})

	tm.WaitTask(key, func(task api.TaskDetail) bool { return len(task.Checks) == 1 && task.Checks[0].State == api.CheckPass })
	tm.judge(key, api.Approve, "")
	assert.Len(t, tm.WaitStatus(key, api.StatusDone).Submitted, 1)
	assert.Equal(t, "Привет\n", servertest.Do(t, tm.Owner, api.FileRead, api.FileReadInput{Project: "DOC", Path: "guide/начало.md"}).Text)
	tm.eventually("every directory goes", func() bool { return len(tm.checkouts()) == 0 })
}

func TestAttachmentsReachTheAgentAndStayOutOfGit(t *testing.T) {
	tm := newTeam(t, unreviewed)
	coder := tm.hire("coder", runner.Agent{})
	var picture bytes.Buffer
	require.NoError(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 2, 2))))
	var ids []string
	for name, content := range map[string][]byte{"макет.png": picture.Bytes(), "data.csv": []byte("a,b")} {
		file, err := tm.Owner.Upload(t.Context(), "WEB", name, bytes.NewReader(content), client.UploadOptions{Attachment: true})
		require.NoError(t, err)
		ids = append(ids, file.ID)
	}
	key := tm.Todo("WEB", "Build it", api.TaskFields{Attachments: api.Set(ids)}).Key
	tm.start()

	turn := coder.next(".teamboard/attachments/макет.png")
	assert.Equal(t, 1, turn.Pictures)
	assert.Equal(t, "a,b", turn.shell("cat .teamboard/attachments/data.csv"))
	turn.write("page.html", "<p>")
	turn.call("chat_send", args{"text": "Have a look.", "files": []string{"page.html"}})
	turn.submit("Built.")
	tm.WaitStatus(key, api.StatusDone)
	assert.Len(t, tm.heard("Have a look.").Data.Attachments, 1)
	assert.Equal(t, "README.md\npage.html", git(t, tm.remote, "ls-tree", "-r", "--name-only", "main"))
}
