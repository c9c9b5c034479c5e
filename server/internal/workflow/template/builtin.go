package template

import (
	"embed"
	"regexp"
	"strings"

	"uix.su/teamboard/internal/words"
)

//go:embed builtin/*.yaml
var builtin embed.FS

// wording matches the name of a title or a hint, which the catalogue has in each language.
var wording = regexp.MustCompile(`\(\(\w+\)\)`)

// Builtin returns the sources of the templates that come with the product, by name.
func Builtin(language string) map[string]string {
	sources := map[string]string{}
	entries, _ := builtin.ReadDir("builtin") // Embedded files cannot fail to read.
	for _, entry := range entries {
		source, _ := builtin.ReadFile("builtin/" + entry.Name())
		sources[strings.TrimSuffix(entry.Name(), ".yaml")] = wording.ReplaceAllStringFunc(string(source), func(name string) string {
			return words.New("builtin." + strings.Trim(name, "()")).In(language)
		})
	}
	return sources
}
