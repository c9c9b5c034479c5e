package mirror

import (
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/internal/words"
)

func TestAWordingNamesCommandsAsTheServiceTypesThem(t *testing.T) {
	says := words.New("room.task_usage", "projects", "A /task B")
	for _, language := range []string{"en", "ru"} {
		text := Dialect{Prefix: "!"}.word(says, language)
		require.Contains(t, text, " !task ")
		require.Contains(t, text, "A /task B", "a value stays as it is")
		require.Equal(t, says.In(language), Dialect{Prefix: "/"}.word(says, language))
	}
}
