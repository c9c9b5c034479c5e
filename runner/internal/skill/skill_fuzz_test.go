package skill

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzADescriptionIsOneLineHoweverTheFileWasSaved(f *testing.F) {
	f.Add("---\nname: a\ndescription: >\n  Выпуск: how\n  # to\n---\nText")
	f.Add("---\nDescription: \"a\\nb\"\n...\n")
	f.Add("# Title\n\nFirst\nparagraph.\n\nSecond.")
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.NewReplacer("\r", "", "\ufeff", "").Replace(strings.ToValidUTF8(text, ""))
		description, err := Description(text)
		require.Equal(t, err != nil, description == "")
		require.False(t, strings.ContainsAny(description, "\r\n"), "%q would leave its line of the prompt", description)

		fromWindows, _ := Description("\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"))
		require.Equal(t, description, fromWindows)

		sentence := strings.Join(strings.Fields("Use "+text), " ")
		description, err = Description("---\ndescription: " + sentence + "\nname: a\n---\nText")
		require.NoError(t, err)
		require.Equal(t, sentence, description)
	})
}
