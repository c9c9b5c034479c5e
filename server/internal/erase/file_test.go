package erase_test

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/server/internal/file/blob"
	tb "uix.su/teamboard/server/internal/testboard"
	st "uix.su/teamboard/server/servertest"
)

func TestAPurgedFileIsNowhere(t *testing.T) {
	s := tb.New(t)
	tb.Change(t, s, st.Approvals(1, 0))
	coder, path := s.Agent("coder"), "keys/"+mark+".txt"
	first := upload(t, s.Owner, "WEB", "first-"+mark+".txt", "KEY="+mark, client.UploadOptions{})
	st.Do(t, s.Owner, api.FileMove, api.FileMoveInput{Write: keyed("move"), Project: "WEB", Path: first.Path, To: path})
	second := upload(t, s.Owner, "WEB", path, "KEY="+mark+"\nPORT=1", client.UploadOptions{})
	task := s.Todo("WEB", "Rotate", api.TaskFields{Attachments: api.Set([]string{first.ID})})
	said := say(t, s.Owner, api.ChatSendInput{Write: keyed("send"), Project: "WEB", Text: "Here it is", Attachments: []string{second.ID}})
	run := s.Take(coder, task.Key)
	appendTo(t, coder, run, api.Entry{Kind: api.EntryTool, ID: "1", Output: "KEY=" + mark})
	upload(t, coder.Client, "WEB", path, "KEY="+mark+"\nPORT=2", client.UploadOptions{Run: run.ID})
	upload(t, coder.Client, "WEB", "report.md", "All done", client.UploadOptions{Run: run.ID})
	submitted := s.Submit(coder, run)

	requireErased(t, s, mark, []string{
		"files.path", "file_tree.path", "file_drafts.path", "events.data", "idempotency.result", "search_entries.body", "transcripts.entry", "storage", "backup",
	}, func() {
		purged := st.Do(t, s.Owner, api.FilePurge, api.FilePurgeInput{Project: "web", Path: path})
		require.Equal(t, api.Purged{Versions: 3, Bytes: first.Size + 2*second.Size}, purged)
	})
	require.Equal(t, "Here it is", textAt(t, s, said.Seq))
	require.NotEqual(t, submitted.Revision, s.Task(task.Key).Revision, "no verdict on the old revision counts")
	require.Equal(t, api.StatusDone, s.Judge(task.Key, api.Approve).Status)
	require.Equal(t, "All done", st.Do(t, s.Owner, api.FileRead, api.FileReadInput{Project: "WEB", Path: "report.md"}).Text)
	require.Equal(t, 1, upload(t, s.Owner, "WEB", path, "KEY="+mark, client.UploadOptions{}).Version)
}

func TestWhatAPurgeCovers(t *testing.T) { testWhatAPurgeCovers(t, tb.New(t)) }

func testWhatAPurgeCovers(t *testing.T, s *st.Server) {
	purge := func(project, path, id string) api.Purged {
		return st.Do(t, s.Owner, api.FilePurge, api.FilePurgeInput{Project: project, Path: path, ID: id})
	}
	attach := client.UploadOptions{Attachment: true}
	upload(t, s.Owner, "WEB", "a.txt", "same", client.UploadOptions{})
	one, two := upload(t, s.Owner, "WEB", "a.txt", "same", attach), upload(t, s.Owner, "WEB", "a.txt", "other", attach)
	upload(t, s.Owner, "WEB", "old/b.txt", "b", client.UploadOptions{})
	upload(t, s.Owner, "WEB", "old/c.txt", "c", client.UploadOptions{})
	upload(t, s.Owner, "WEB", "older.txt", "kept", client.UploadOptions{})
	upload(t, s.Owner, "", "room.txt", "room", attach)
	st.Do(t, s.Owner, api.FileDelete, api.FileDeleteInput{Project: "WEB", Path: "old/b.txt"})

	require.Equal(t, api.Purged{Versions: 1}, purge("WEB", "a.txt", ""), "content that another file has stays")
	require.Equal(t, "same", st.Do(t, s.Owner, api.FileRead, api.FileReadInput{ID: one.ID}).Text)
	st.Refused(t, api.CodeInvalid, s.Owner, api.FilePurge, api.FilePurgeInput{Project: "WEB", Path: "a.txt"})
	require.Equal(t, api.Purged{Versions: 1, Bytes: 5}, purge("WEB", "a.txt", two.ID))
	require.Equal(t, api.Purged{Versions: 1, Bytes: 4}, purge("WEB", "a.txt", ""))
	require.Equal(t, api.Purged{Versions: 2, Bytes: 2}, purge("WEB", "old/", ""), "a folder, with what was deleted from it")
	require.Equal(t, api.Purged{Versions: 1, Bytes: 4}, purge(api.TeamRoom, "room.txt", ""))
	st.Refused(t, api.CodeNotFound, s.Owner, api.FilePurge, api.FilePurgeInput{Project: "WEB", Path: "a.txt"})
	st.Refused(t, api.CodeInvalid, s.Owner, api.FilePurge, api.FilePurgeInput{Project: "WEB", Path: "/"})

	blobs, err := blob.Open(t.Context(), blob.Config{Dir: filepath.Join(s.Config.DataDir, "files"), S3: s.Config.S3})
	require.NoError(t, err)
	var sizes []int64
	require.NoError(t, blobs.Walk(t.Context(), func(info blob.Info) error {
		sizes = append(sizes, info.Size)
		return nil
	}))
	require.Equal(t, []int64{int64(len("kept"))}, sizes)
}

func TestContentThatStorageWouldNotDeleteGoesLater(t *testing.T) {
	s := tb.New(t)
	stored := upload(t, s.Owner, "WEB", "a.bin", "\x00"+mark, client.UploadOptions{})
	// A file in place of its folder stands for a store that refuses.
	folder := filepath.Join(s.Config.DataDir, "files", stored.SHA256[:2])
	require.NoError(t, os.Rename(folder, folder+".away"))
	require.NoError(t, os.WriteFile(folder, nil, 0o600))
	st.Do(t, s.Owner, api.FilePurge, api.FilePurgeInput{Project: "WEB", Path: "a.bin"})
	s.Stop()
	require.NoError(t, os.Remove(folder))
	require.NoError(t, os.Rename(folder+".away", folder))
	require.Equal(t, []string{"storage"}, placesOf(t, s, mark))
	s.Restart()
	tb.Observe(t, s.Config.DatabaseURL).Until("not exists (select from file_erasures)")
	require.Empty(t, placesOf(t, s, mark))
}

func TestAnUploadBesideAPurgeOfTheSameContentIsKeptOrRefused(t *testing.T) {
	s := tb.New(t)
	for range 15 {
		upload(t, s.Owner, "WEB", "old.txt", "same", client.UploadOptions{})
		var purging sync.WaitGroup
		purging.Go(func() {
			_, err := api.FilePurge.Call(t.Context(), s.Owner, api.FilePurgeInput{Project: "WEB", Path: "old.txt"})
			assert.NoError(t, err)
		})
		fresh, err := s.Owner.Upload(t.Context(), "WEB", "new.txt", strings.NewReader("same"), client.UploadOptions{})
		if purging.Wait(); err != nil {
			require.Equal(t, api.CodeUnavailable, api.CodeOf(err))
			continue
		}
		require.Equal(t, "same", st.Do(t, s.Owner, api.FileRead, api.FileReadInput{ID: fresh.ID}).Text)
		st.Do(t, s.Owner, api.FilePurge, api.FilePurgeInput{Project: "WEB", Path: "new.txt"})
	}
}
