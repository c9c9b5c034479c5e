package template

import (
	"embed"
	"strings"
)

//go:embed builtin/*.yaml
var builtin embed.FS

// Builtin returns the sources of the templates that come with the product, by name.
func Builtin() map[string]string {
	sources := map[string]string{}
	entries, _ := builtin.ReadDir("builtin") // Embedded files cannot fail to read.
	for _, entry := range entries {
		source, _ := builtin.ReadFile("builtin/" + entry.Name())
		sources[strings.TrimSuffix(entry.Name(), ".yaml")] = string(source)
	}
	return sources
}
