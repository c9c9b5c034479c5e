package search_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	st "uix.su/teamboard/server/servertest"
)

func TestATaskIsFoundByItsAttachmentsName(t *testing.T) {
	s := st.New(t)
	s.Project("WEB", api.ProjectFields{})
	key := s.Todo("WEB", "Plain", api.TaskFields{}).Key
	found := func() (page api.List[struct{ Task string }]) {
		require.NoError(t, s.Owner.Call(t.Context(), api.BoardSearch.Name, map[string]string{"q": "смета"}, &page))
		return page
	}
	require.Empty(t, found().Items)
	file, err := s.Owner.Upload(t.Context(), "WEB", "смета.txt", strings.NewReader("x"), client.UploadOptions{Attachment: true})
	require.NoError(t, err)
	st.Do(t, s.Owner, api.TaskUpdate, api.TaskUpdateInput{Task: key, TaskFields: api.TaskFields{Attachments: api.Set([]string{file.ID})}})
	require.Equal(t, []struct{ Task string }{{key}}, found().Items)
}
