package tools

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/patch"
)

func TestResultsHoldWhatAModelUses(t *testing.T) {
	task := api.Task{Key: "WEB-1", Title: "Greet", Description: new("Warmly."), Status: api.StatusTodo, Result: "Done.", Version: 3,
		WaitingFor: []api.Wait{{Code: api.WaitPaused, Text: "It is paused."}}}
	const short = `"key":"WEB-1","title":"Greet","status":"todo","waiting_for":[{"code":"paused","text":"It is paused."}]`
	for want, out := range map[string]any{
		`{` + short + `}`: &task,
		`{"items":[{` + short + `,"priority":0}],"next_cursor":"c"}`: &api.List[api.Task]{Items: []api.Task{task}, NextCursor: "c", Position: api.Position{Epoch: "e"}},
		`{"items":[]}`: &api.List[api.Task]{Items: []api.Task{}},
		`{"seq":9007199254740993,"data":{"wakes":["coder"]}}`:        &api.Event{Seq: 9007199254740993, Data: api.EventData{Text: "Hello.", Wakes: []string{"coder"}}},
		`{"path":"empty.md","size":0,"version":2,"text":""}`:         &api.FileText{File: api.File{Path: "empty.md", Version: 2, SHA256: "e3b0"}},
		`{"diff":"+a","files":[{"path":"a","added":1,"deleted":0}]}`: &api.Diff{Diff: "+a", Files: &[]api.DiffFile{{Path: "a", Added: 1}}},
	} {
		result, err := shorten(object{"path": "a"}, out)
		require.NoError(t, err)
		text, err := json.Marshal(result)
		require.NoError(t, err)
		assert.JSONEq(t, want, string(text))
	}
}

func TestALongDiffKeepsWholeFilesAndListsAll(t *testing.T) {
	added := func(name string, lines int) string {
		return fmt.Sprintf("diff --git a/%s b/%[1]s\n--- a/%[1]s\n+++ b/%[1]s\n@@ -0,0 +1,%d @@\n%s", name, lines, strings.Repeat("+line\n", lines))
	}
	files := []api.DiffFile{{Path: "a"}, {Path: "b"}, {Path: "c"}}
	diff := api.Diff{Diff: added("a", 2) + added("b", 9000) + added("c", 1), Files: &files}
	shortenDiff(&diff)
	assert.Equal(t, api.Diff{Diff: added("a", 2) + added("c", 1), Files: &files, Truncated: true}, diff)
}

func TestPagesOfADiffAddUpToItsFiles(t *testing.T) {
	files, text := []api.DiffFile{{Path: "a.lock", Generated: true}}, ""
	for i := range 10_000 {
		files = append(files, api.DiffFile{Path: fmt.Sprintf("src/%05d.go", i), Status: api.FileModified})
		if i < 300 {
			text += fmt.Sprintf("diff --git a/%s b/%[1]s\n--- a/%[1]s\n+++ b/%[1]s\n@@ -1 +1 @@\n-a\n+b\n", files[i+1].Path)
		}
	}
	var listed []api.DiffFile
	var shown string
	for offset, more := 0, true; more; more = offset > 0 {
		result, err := shorten(object{"offset": offset}, &api.Diff{Diff: text, Files: &files})
		require.NoError(t, err)
		raw, err := json.Marshal(result)
		require.NoError(t, err)
		require.Less(t, len(raw), maxPiece)
		var page patch.Page
		require.NoError(t, json.Unmarshal(raw, &page))
		require.Equal(t, len(files), page.FileCount)
		listed, shown, offset = append(listed, page.Changed()...), shown+page.Diff.Diff, page.NextOffset
	}
	assert.True(t, slices.Equal(slices.Concat(files[1:], files[:1]), listed), "each file once, and the generated one last")
	assert.Equal(t, text, shown)
}

func TestShortPiecesAddUpToTheFile(t *testing.T) {
	whole, read := "a"+strings.Repeat("я", 100_000), ""
	for offset := int64(0); ; {
		piece := &api.FileText{File: api.File{Size: int64(len(whole))}, Text: strings.ToValidUTF8(whole[offset:min(offset+64<<10, int64(len(whole)))], "")}
		if end := offset + int64(len(piece.Text)); end < piece.Size {
			piece.NextOffset = end
		}
		shortenText(piece)
		require.LessOrEqual(t, len(piece.Text), maxPiece)
		if read, offset = read+piece.Text, piece.NextOffset; offset == 0 {
			break
		}
	}
	require.True(t, whole == read)
}
