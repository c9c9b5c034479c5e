package cli

import (
	"cmp"
	"os"
	"strings"

	"uix.su/teamboard/internal/words"
)

// language follows the locale, such as ru_RU.UTF-8, in the order that POSIX gives the variables.
func language() string {
	locale, _, _ := strings.Cut(cmp.Or(os.Getenv("LC_ALL"), os.Getenv("LC_MESSAGES"), os.Getenv("LANG")), ".")
	return words.Language(locale)
}
