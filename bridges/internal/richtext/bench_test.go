package richtext_test

import (
	"strings"
	"testing"

	"uix.su/teamboard/api"
	rt "uix.su/teamboard/bridges/internal/richtext"
)

// BenchmarkLargestMessage renders prose, and the shapes that cost a Markdown parser most, each padded to the limit.
func BenchmarkLargestMessage(b *testing.B) {
	for name, unit := range map[string]string{
		"prose": "Обычный **текст** и `код`.\n", "quotes": ">", "lists": "- ", "brackets": "[", "links": "[a](", "emphasis": "*a_ ", "tags": "a <!--",
	} {
		source := strings.Repeat(unit, 1000)
		source += strings.Repeat("a", api.MaxTextBytes-len(source))
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				rt.Limits{Units: 4096, Marks: 100}.Split(rt.FromMarkdown(source))
			}
		})
	}
}
