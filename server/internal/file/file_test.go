package file_test

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/internal/postgres/pgtest"
	"uix.su/teamboard/server"
	st "uix.su/teamboard/server/servertest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func docs(t *testing.T, options ...func(*server.Config)) *st.Server {
	t.Parallel()
	s := st.New(t, options...)
	s.Project("DOC", api.ProjectFields{})
	return s
}

func put(t *testing.T, c *client.Client, path, text string, options client.UploadOptions) api.File {
	t.Helper()
	file, err := c.Upload(t.Context(), "DOC", path, strings.NewReader(text), options)
	require.NoError(t, err)
	return file
}

// get returns a file's content, or the code of the refusal.
func get(t *testing.T, c *client.Client, path string, options client.DownloadOptions) string {
	t.Helper()
	content, err := c.Download(t.Context(), "DOC", path, options)
	if err != nil {
		return string(api.CodeOf(err))
	}
	data, err := io.ReadAll(content)
	require.NoError(t, errors.Join(err, content.Close()))
	return string(data)
}

func paths(t *testing.T, c api.Caller, in api.FileListInput) (all []string) {
	t.Helper()
	for in.Project, in.Limit = "DOC", 2; ; {
		page := st.Do(t, c, api.FileList, in)
		for _, file := range page.Items {
			all = append(all, fmt.Sprint(file.Path, " v", file.Version))
		}
		if in.Cursor = page.NextCursor; in.Cursor == "" {
			return all
		}
	}
}

func TestFilesOnDisk(t *testing.T) {
	testVersionsAndRanges(t, docs(t))
}

func testVersionsAndRanges(t *testing.T, s *st.Server) {
	const path = "отчёты/Мой план 100%?.md"
	first := put(t, s.Owner, strings.Replace(path, "й", "и\u0306", 1), "first", client.UploadOptions{})
	require.Equal(t, api.File{
		ID: first.ID, Project: "DOC", Path: path, Version: 1, Size: 5, SHA256: fmt.Sprintf("%x", sha256.Sum256([]byte("first"))),
		ContentType: "text/markdown; charset=utf-8", CreatedBy: "owner", CreatedAt: first.CreatedAt,
	}, first)
	second := put(t, s.Owner, path, "0123456789", client.UploadOptions{Version: 1})
	_, err := s.Owner.Upload(t.Context(), "doc", path, strings.NewReader("stale"), client.UploadOptions{Version: 1})
	require.Equal(t, api.CodeConflict, api.CodeOf(err))

	s.Restart()
	require.Equal(t, "0123456789", get(t, s.Owner, path, client.DownloadOptions{}))
	require.Equal(t, "234", get(t, s.Owner, path, client.DownloadOptions{Range: "bytes=2-4"}))
	require.Equal(t, "first", get(t, s.Owner, path, client.DownloadOptions{Version: 1}))
	require.Equal(t, "not_found", get(t, s.Owner, path, client.DownloadOptions{Version: 3}))
	require.Equal(t, []api.File{second, first}, st.Do(t, s.Owner, api.FileVersions, api.FileVersionsInput{Project: "DOC", Path: path}).Items)
	require.Equal(t, "789", st.Do(t, s.Owner, api.FileRead, api.FileReadInput{ID: second.ID, Offset: 7}).Text)
}

func TestMovingAndDeletingKeepVersions(t *testing.T) {
	s := docs(t)
	for _, path := range []string{"a/1", "a/1", "a/b/2", "a0", "c/1"} {
		put(t, s.Owner, path, path, client.UploadOptions{})
	}
	require.Equal(t, []string{"a/1 v2", "a/b/2 v1"}, paths(t, s.Owner, api.FileListInput{Prefix: "a/"}))
	for to, code := range map[string]api.Code{"c": api.CodeConflict, "a0": api.CodeConflict, "a/b": api.CodeInvalid, "../x": api.CodeInvalid} {
		st.Refused(t, code, s.Owner, api.FileMove, api.FileMoveInput{Project: "DOC", Path: "a", To: to})
	}
	st.Refused(t, api.CodeConflict, s.Owner, api.FileWrite, api.FileWriteInput{Project: "DOC", Path: "a/b", Text: "x"})
	st.Refused(t, api.CodeNotFound, s.Owner, api.FileDelete, api.FileDeleteInput{Project: "DOC", Path: "c"})

	st.Do(t, s.Owner, api.FileDelete, api.FileDeleteInput{Project: "DOC", Path: "c/"})
	require.Equal(t, "not_found", get(t, s.Owner, "c/1", client.DownloadOptions{}))
	st.Do(t, s.Owner, api.FileMove, api.FileMoveInput{Project: "DOC", Path: "a", To: "c"})
	require.Equal(t, []string{"a0 v1", "c/1 v3", "c/b/2 v1"}, paths(t, s.Owner, api.FileListInput{}))
	require.Equal(t, "c/1", get(t, s.Owner, "c/1", client.DownloadOptions{Version: 1}))
	require.Equal(t, "a/1", get(t, s.Owner, "c/1", client.DownloadOptions{}))
}

func TestAFinalSlashPutsAFileIntoAFolder(t *testing.T) {
	s := docs(t)
	put(t, s.Owner, "plan.md", "words", client.UploadOptions{})
	for _, step := range []struct{ path, to, want string }{
		{"plan.md", "drafts/", "drafts/plan.md"},
		{"drafts/", "old/", "old/plan.md"},
		{"old/plan.md", "/", "plan.md"},
	} {
		st.Do(t, s.Owner, api.FileMove, api.FileMoveInput{Project: "DOC", Path: step.path, To: step.to})
		require.Equal(t, []string{step.want + " v1"}, paths(t, s.Owner, api.FileListInput{}))
	}
}

func TestAFolderMovesUpOverItsOwnPaths(t *testing.T) {
	s := docs(t)
	for _, path := range []string{"a/b/b/x", "a/b/x", "a/b/x"} {
		put(t, s.Owner, path, path, client.UploadOptions{})
	}
	st.Do(t, s.Owner, api.FileMove, api.FileMoveInput{Project: "DOC", Path: "a/b", To: "a"})
	require.Equal(t, []string{"a/b/x v1", "a/x v2"}, paths(t, s.Owner, api.FileListInput{}))
	require.Equal(t, "a/b/b/x", get(t, s.Owner, "a/b/x", client.DownloadOptions{}))
	require.Equal(t, "a/b/x", get(t, s.Owner, "a/x", client.DownloadOptions{Version: 1}))
}

func TestAFolderMovesIntoTheNotesOnlyIfAllOfItFits(t *testing.T) {
	s := docs(t)
	for i := range api.MaxNotesBytes/api.MaxNoteBytes + 1 {
		put(t, s.Owner, fmt.Sprint("a/", i), strings.Repeat("x", api.MaxNoteBytes), client.UploadOptions{})
	}
	st.Refused(t, api.CodeTooLarge, s.Owner, api.FileMove, api.FileMoveInput{Project: "DOC", Path: "a", To: "notes"})
	st.Do(t, s.Owner, api.FileDelete, api.FileDeleteInput{Project: "DOC", Path: "a/0"})
	require.Equal(t, "notes/1", st.Do(t, s.Owner, api.FileMove, api.FileMoveInput{Project: "DOC", Path: "a", To: "notes"}).Path)
}

func TestRefusedUploadsLeaveNothing(t *testing.T) {
	s := docs(t, func(c *server.Config) { c.MaxFileBytes = 1 << 20 })
	for _, path := range []string{"../x", "/x", "a//b", "a/", `a\b`, "a/./b", "a\nb", "a\u202egnp.exe", strings.Repeat("x", 256)} {
		st.Refused(t, api.CodeInvalid, s.Owner, api.FileWrite, api.FileWriteInput{Project: "DOC", Path: path, Text: "x"})
	}
	require.Equal(t, http.StatusBadRequest, send(t, s, http.MethodPut, "/api/v1/files/DOC/a%2f%2e%2e%2f%2e%2e%2fx").StatusCode)
	require.Equal(t, http.StatusBadRequest, send(t, s, http.MethodPut, "/api/v1/files/DOC/x?verison=1").StatusCode)

	_, err := s.Owner.Upload(t.Context(), "DOC", "big", io.MultiReader(strings.NewReader(strings.Repeat("x", 1<<20+1))), client.UploadOptions{})
	require.Equal(t, api.CodeTooLarge, api.CodeOf(err))
	broken := io.MultiReader(strings.NewReader(strings.Repeat("x", 100_000)), iotest.ErrReader(errors.New("the cable is out")))
	_, err = s.Owner.Upload(t.Context(), "DOC", "half", broken, client.UploadOptions{})
	require.Error(t, err)
	require.Empty(t, paths(t, s.Owner, api.FileListInput{}))

	s.Stop()
	require.NoError(t, filepath.WalkDir(s.Config.DataDir, func(path string, entry fs.DirEntry, err error) error {
		require.True(t, entry.IsDir(), path)
		return err
	}))
}

func send(t *testing.T, s *st.Server, method, address string) *http.Response {
	request, err := http.NewRequestWithContext(t.Context(), method, s.URL()+address, nil)
	require.NoError(t, err)
	request.Header.Set("Authorization", "Bearer "+st.OwnerToken)
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	return response
}

func TestUploadsNeverRunAsTheBoard(t *testing.T) {
	s := docs(t)
	for _, test := range []struct{ path, content, served, disposition string }{
		{"page.html", "<html><script>alert(1)</script>", "text/plain; charset=utf-8", "attachment; filename=page.html"},
		{"fake.png", "<html><script>alert(1)</script>", "text/plain; charset=utf-8", "inline; filename=fake.png"},
		{"old.html", "<html>\xff<script>alert(1)</script>", "application/octet-stream", "attachment; filename=old.html"},
		{"app.js", "alert(1)", "text/plain; charset=utf-8", "inline; filename=app.js"},
		{"logo.svg", "<svg onload='alert(1)'/>", "image/svg+xml", "attachment; filename=logo.svg"},
		{"я.png", "\x89PNG\r\n\x1a\n\x00", "image/png", "inline; filename*=utf-8''%D1%8F.png"},
	} {
		file := put(t, s.Owner, test.path, test.content, client.UploadOptions{ContentType: "text/html"})
		header := send(t, s, http.MethodGet, api.AttachmentURL(file.ID)).Header
		require.Equal(t, test.served, header.Get("Content-Type"), test.path)
		require.Equal(t, test.disposition, header.Get("Content-Disposition"))
		require.Equal(t, "nosniff", header.Get("X-Content-Type-Options"))
		require.Contains(t, header.Get("Content-Security-Policy"), "sandbox;")
	}
}

func TestRightsToFiles(t *testing.T) {
	s := docs(t)
	s.Project("WEB", api.ProjectFields{})
	file := put(t, s.Owner, "plan.md", "secret", client.UploadOptions{})
	outsider := s.Member("outsider", api.KindHuman, api.MemberFields{Projects: api.Set([]string{"WEB"})})
	_, err := outsider.Attachment(t.Context(), file.ID)
	require.Equal(t, api.CodeNotFound, api.CodeOf(err))
	require.Equal(t, "not_found", get(t, outsider.Client, "plan.md", client.DownloadOptions{}))
	st.Refused(t, api.CodeNotFound, outsider, api.FileRead, api.FileReadInput{ID: file.ID})
	st.Refused(t, api.CodeForbidden, s.Agent("coder"), api.FileDelete, api.FileDeleteInput{Project: "DOC", Path: "plan.md"})

	viewer := s.Member("viewer", api.KindHuman, api.MemberFields{Level: api.LevelViewer})
	bridge := s.Member("chat", api.KindBridge, api.MemberFields{})
	for _, test := range []struct {
		who     st.Member
		options client.UploadOptions
		want    api.Code
	}{
		{outsider, client.UploadOptions{}, api.CodeNotFound},
		{viewer, client.UploadOptions{}, api.CodeForbidden},
		{bridge, client.UploadOptions{OnBehalfOf: "telegram:1"}, api.CodeForbidden},
		{bridge, client.UploadOptions{OnBehalfOf: "telegram:1", Attachment: true}, ""},
	} {
		_, err := test.who.Upload(t.Context(), "DOC", "plan.md", strings.NewReader("x"), test.options)
		require.Equal(t, test.want, api.CodeOf(err), "%s: %v", test.who.Name, err)
	}
	require.Equal(t, []string{"plan.md v1"}, paths(t, viewer, api.FileListInput{}))
}

func TestARepeatedUploadIsStoredOnce(t *testing.T) {
	s := docs(t)
	put(t, s.Owner, "a", "old", client.UploadOptions{})
	options := client.UploadOptions{IdempotencyKey: "once", Version: 1}
	require.Equal(t, put(t, s.Owner, "a", "new", options), put(t, s.Owner, "a", "new", options))
	_, err := s.Owner.Upload(t.Context(), "DOC", "a", strings.NewReader("other"), options)
	require.Equal(t, api.CodeConflict, api.CodeOf(err))
	require.Equal(t, []string{"a v2"}, paths(t, s.Owner, api.FileListInput{}))
}

func TestLongTextIsReadInWholeCharacters(t *testing.T) {
	s := docs(t)
	want, got := "x"+strings.Repeat("ёж", 40_000), ""
	in := api.FileReadInput{ID: put(t, s.Owner, "long.txt", want, client.UploadOptions{}).ID}
	for range 3 {
		piece := st.Do(t, s.Owner, api.FileRead, in)
		got, in.Offset = got+piece.Text, piece.NextOffset
	}
	require.Zero(t, in.Offset)
	require.Equal(t, want, got)
	st.Refused(t, api.CodeInvalid, s.Owner, api.FileRead, api.FileReadInput{ID: put(t, s.Owner, "bin", "\x00\x01", client.UploadOptions{}).ID})
}

func TestNotesLastAtOnceAndStayBounded(t *testing.T) {
	s := docs(t)
	coder := s.Agent("coder")
	note := func(name string, size int) api.FileWriteInput {
		return api.FileWriteInput{Project: "DOC", Path: "notes/" + name, Text: strings.Repeat("x", size)}
	}
	st.Refused(t, api.CodeTooLarge, coder, api.FileWrite, note("a", api.MaxNoteBytes+1))
	for _, name := range []string{"a", "b", "c", "d", "d"} {
		require.False(t, st.Do(t, coder, api.FileWrite, note(name, api.MaxNoteBytes)).Draft)
	}
	require.Contains(t, st.Refused(t, api.CodeTooLarge, coder, api.FileWrite, note("e", 3)).Detail, "The notes are full")
	st.Refused(t, api.CodeConflict, coder, api.FileWrite, api.FileWriteInput{Project: "DOC", Path: "notes/d", Version: 1})
	st.Do(t, coder, api.FileWrite, note("a", 0))
	st.Do(t, coder, api.FileWrite, note("e", 3))
	notes := st.Do(t, s.Agent("later"), api.FileNotes, api.ProjectInput{Project: "DOC"}).Items
	require.Len(t, notes, 4)
	require.Equal(t, "notes/e xxx", notes[3].Path+" "+notes[3].Text)
}
