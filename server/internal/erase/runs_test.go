package erase_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	tb "uix.su/teamboard/server/internal/testboard"
	st "uix.su/teamboard/server/servertest"
)

func TestATranscriptLosesWhatItsRunHadRead(t *testing.T) {
	const short, key = "zq7pin", "zq7pin0123456789"
	// Each case writes something, and returns the task whose run reads it, what that run then logs, and the way to erase it.
	for name, write := range map[string]func(*testing.T, *st.Server) (task api.TaskFields, logged string, erase func(key string)){
		"an attached file with a short text": func(t *testing.T, s *st.Server) (api.TaskFields, string, func(string)) {
			file := upload(t, s.Owner, "WEB", "pin.txt", short, client.UploadOptions{})
			return api.TaskFields{Attachments: api.Set([]string{file.ID})}, short, func(string) {
				st.Do(t, s.Owner, api.FilePurge, api.FilePurgeInput{Project: "WEB", Path: file.Path})
			}
		},
		"one setting of a file": func(t *testing.T, s *st.Server) (api.TaskFields, string, func(string)) {
			upload(t, s.Owner, "WEB", "env.txt", "USER=bob\nPASS="+short+"\n", client.UploadOptions{})
			return api.TaskFields{}, "2: PASS=" + short, func(string) {
				st.Do(t, s.Owner, api.FilePurge, api.FilePurgeInput{Project: "WEB", Path: "env.txt"})
			}
		},
		"its task's short criteria": func(t *testing.T, s *st.Server) (api.TaskFields, string, func(string)) {
			return api.TaskFields{Acceptance: api.Set(short)}, "Criteria: " + short, func(task string) {
				st.Do(t, s.Owner, api.TaskUpdate, api.TaskUpdateInput{Task: task, TaskFields: api.TaskFields{Acceptance: api.Set("None")}})
				st.Do(t, s.Owner, api.TaskPurgeHistory, api.TaskPurgeHistoryInput{Task: task})
			}
		},
		"a message in another project": func(t *testing.T, s *st.Server) (api.TaskFields, string, func(string)) {
			said := say(t, s.Owner, api.ChatSendInput{Project: "OLD", Text: "The key is " + key})
			return api.TaskFields{}, "Found " + key, func(string) { st.Do(t, s.Owner, api.ChatDelete, api.ChatDeleteInput{Seq: said.Seq}) }
		},
		"a message in a deleted project": func(t *testing.T, s *st.Server) (api.TaskFields, string, func(string)) {
			say(t, s.Owner, api.ChatSendInput{Project: "OLD", Text: "The key is " + key})
			return api.TaskFields{}, "Found " + key, func(string) { deleteProject(t, s, "OLD") }
		},
		"a dependency in a deleted project": func(t *testing.T, s *st.Server) (api.TaskFields, string, func(string)) {
			before := s.Todo("OLD", short, api.TaskFields{}).Key
			tb.Move(t, s, before, api.StatusDone)
			return tb.After(before), "Builds on: " + short, func(string) { deleteProject(t, s, "OLD") }
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := tb.New(t)
			s.Project("OLD", api.ProjectFields{})
			fields, logged, erase := write(t, s)
			coder, task := s.Agent("coder"), s.Todo("WEB", "Read it", fields).Key
			other := s.Take(coder, s.Todo("WEB", "Mind its own business", api.TaskFields{}).Key)
			appendTo(t, coder, other, api.Entry{Kind: api.EntryText, Text: "Nothing of the kind"})
			appendTo(t, coder, s.Take(coder, task), api.Entry{Kind: api.EntryTool, ID: "1", Output: logged})
			require.Contains(t, placesOf(t, s, short), "transcripts.entry")
			erase(task)
			require.Empty(t, placesOf(t, s, short))
			require.Contains(t, placesOf(t, s, "Nothing of the kind"), "transcripts.entry")
		})
	}
}

func TestARunThatGoesOnDoesNotLogTheErasedWordsAgain(t *testing.T) {
	const key = "zq7pin0123456789"
	s := tb.New(t)
	coder := s.Agent("coder")
	said := say(t, s.Owner, api.ChatSendInput{Project: "WEB", Text: "The key is " + key})
	run := s.Take(coder, s.Todo("WEB", "Read it", api.TaskFields{}).Key)
	log := func(index int) {
		st.Do(t, coder, api.RunAppend, api.RunAppendInput{RunWrite: tb.In(run), Index: index, Entries: []api.Entry{{Kind: api.EntryText, Text: "Found " + key}}})
	}
	log(0)
	st.Do(t, s.Owner, api.ChatDelete, api.ChatDeleteInput{Seq: said.Seq})
	log(1)
	log(2)
	require.Empty(t, placesOf(t, s, key))
}
