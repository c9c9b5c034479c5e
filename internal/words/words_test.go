package words_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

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
