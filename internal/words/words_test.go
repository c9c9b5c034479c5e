package words_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
)

func TestLanguageFollowsAcceptLanguage(t *testing.T) {
	for accept, want := range map[string]string{
		"": "en", "*": "en", "ru": "ru", "ru-RU,ru;q=0.9,en;q=0.8": "ru", "en-US,ru;q=0.5": "en", "en;q=0.2,ru": "ru",
		"de,ru;q=0.5": "ru", "de": "en", "uk": "en", "ru_RU": "ru", "C": "en", ";;q=x": "en",
	} {
		assert.Equal(t, want, words.Language(accept), accept)
	}
}

func TestAPhraseInRussian(t *testing.T) {
	timeout := words.Error("runner.timeout", "time", "5s")
	for want, phrase := range map[string]words.Phrase{
		"Завершена 21 задача":          words.New("digest.finished", "count", 21),
		"Завершены 3 задачи":           words.New("digest.finished", "count", 3),
		"Завершено 11 задач":           words.New("digest.finished", "count", 11),
		"Задачи «{{.task}}» нет.":      words.New("task.not_found", "task", "{{.task}}"),
		"команда go: время вышло (5s)": words.New("runner.command", "command", "go", "cause", timeout),
		"git: время вышло (5s), ой":    words.Of(fmt.Errorf("git: %w, ой", timeout)),
		"время вышло (5s) EOF":         words.Of(errors.Join(timeout, io.EOF)),
		"From a newer tracker":         words.Stored("notice.newer", nil, "From a newer tracker"),
		"It lacks a value":             words.Stored("task.not_found", nil, "It lacks a value"),
		"Попытки исчерпаны: 3. Последний запуск завершился сбоем. Любой ответ обнулит счётчик, и следующий запуск его прочитает.": words.OfAsk(
			api.Ask{Code: "attempts", Args: map[string]string{"attempts": "3", "end": "failed"}}),
	} {
		assert.Equal(t, want, phrase.In(api.LangRussian))
		assert.Equal(t, want, words.From(phrase.Wording(), phrase.String()).In(api.LangRussian), "after it was stored")
	}
}

func TestAnErrorStillLeadsToItsCause(t *testing.T) {
	assert.ErrorIs(t, words.Error("runner.read", "cause", io.EOF), io.EOF)
}

func TestARefusalFitsItsReader(t *testing.T) {
	refusal := words.Invalid("tasks[0].assignee", "member.not_found", "member", "x")
	for reader, want := range map[words.Reader]string{
		{}:                             "tasks[0].assignee: There is no member “x”; member.list shows the team",
		{Person: true}:                 "Assignee: There is no member “x”.",
		{Language: "ru"}:               "tasks[0].assignee: участника «x» нет; состав команды покажет member.list",
		{Language: "ru", Person: true}: "Исполнитель: участника «x» нет.",
	} {
		assert.Equal(t, want, reader.Word(refusal).Detail)
	}
	assert.Less(t, len(words.Refuse(api.CodeNotFound, "task.not_found", "task", strings.Repeat("x", 9000)).Detail), 300)
}

func TestTheQuestionOfASharedCauseFollowsItsTasks(t *testing.T) {
	type args = map[string]string
	for want, ask := range map[string]api.Ask{
		"No member can take the task, which needs: cobol.": {Code: "no_capability", Args: args{"needs": "cobol"}, TaskCount: 1},
		"21 tasks need what no member offers: @x, cobol.":  {Code: "no_capability", Args: args{"needs": "cobol", "assignee": "x"}, TaskCount: 21},
		"No member can take the task. Add":                 {Code: "no_capability", TaskCount: 1},
		"2 tasks have no member who can take them.":        {Code: "no_capability", TaskCount: 2},
		"No runner offers the check lint.":                 {Code: "no_check", Args: args{"check": "lint"}, TaskCount: 1},
		"3 tasks need the check lint":                      {Code: "no_check", Args: args{"check": "lint"}, TaskCount: 3},
		"The task needs a review by an agent":              {Code: "no_reviewer", Args: args{"kind": "agent"}, TaskCount: 1},
		"2 tasks need a review by an agent":                {Code: "no_reviewer", Args: args{"kind": "agent"}, TaskCount: 2},
		"The task needs more people's approvals":           {Code: "no_reviewer", Args: args{"kind": "human"}, TaskCount: 1},
		"2 tasks need more people's approvals":             {Code: "no_reviewer", Args: args{"kind": "human"}, TaskCount: 2},
		"depends on A-1, which was cancelled.":             {Code: "dependency_cancelled", Args: args{"dependency": "A-1"}, TaskCount: 1},
		"A-2, which was cancelled with A-1.":               {Code: "dependency_cancelled", Args: args{"dependency": "A-2", "cancelled": "A-1"}, TaskCount: 1},
		"A-1 was cancelled, and 4 tasks depend":            {Code: "dependency_cancelled", Args: args{"dependency": "A-2", "cancelled": "A-1"}, TaskCount: 4},
	} {
		assert.Contains(t, words.OfAsk(ask).String(), want)
		assert.Regexp(t, "[а-я]", words.OfAsk(ask).In(api.LangRussian))
	}
}

func TestAWordingReadsTheTextThatAnEarlierVersionStored(t *testing.T) {
	var stored struct{ Old, Empty api.Wording }
	require.NoError(t, json.Unmarshal([]byte(`{"Old": "Merging is paused.", "Empty": {}}`), &stored))
	assert.Equal(t, "Merging is paused.", words.From(stored.Old, "").In(api.LangRussian))
	assert.True(t, stored.Empty.IsZero())
}
