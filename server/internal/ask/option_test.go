package ask

import (
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
)

func TestAnOptionMayBeTypedAsItsButtonReads(t *testing.T) {
	a := api.Ask{Options: []string{Retry, Cancel}}
	for words, want := range map[string]string{
		"Cancel task": Cancel, "Cancel 2 tasks": Cancel, "Cancel 1,200 tasks.": Cancel, "Отмена": Cancel,
		"Отменить 21 задачу": Cancel, "Отменить 2 задачи": Cancel, "Отменить 1\u00a0200 задач": Cancel, "Try again": Retry,
		"cancel 2 tasks and keep the rest": "", "do not cancel 2 tasks": "", "Continue without it": "",
	} {
		require.Equal(t, want, chosen(a, words), words)
	}
}
