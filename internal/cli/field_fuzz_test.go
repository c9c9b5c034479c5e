package cli

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode"

	"github.com/danielgtaylor/huma/v2"
	"github.com/stretchr/testify/require"
)

func FuzzAFlagIsRefusedOrSentAsItsType(f *testing.F) {
	for _, text := range []string{"a, б,,c", "key=a=b", `{"a":[1e400]}`, "12", "-0.5", "true", "2d", "2026-03-01", "2026-03-01T18:00:00+03:00", "\x1b[2J\u202e\r\n"} {
		f.Add(text)
	}
	of := func(kind string) *huma.Schema { return &huma.Schema{Type: kind} }
	// Each is given with how its JSON begins.
	schemas := map[*huma.Schema]string{
		of("string"): `"`, of("boolean"): "tf", of("integer"): "-0123456789", of("number"): "-0123456789", of("object"): "",
		{Type: "string", Format: "date-time"}:                `"`,
		{Type: "array", Items: of("string")}:                 "[",
		{Type: "array", Items: of("integer")}:                "[",
		{Type: "object", AdditionalProperties: of("string")}: "{",
	}
	f.Fuzz(func(t *testing.T, text string) {
		for schema, begins := range schemas {
			flag := &field{path: []string{"since"}, schema: schema}
			if flag.Set(text) != nil {
				continue
			}
			sent, err := json.Marshal(flag.value)
			require.NoError(t, err, flag.Type())
			require.True(t, begins == "" || strings.Contains(begins, string(sent[:1])), "%s is sent as %s", flag.Type(), sent)
			if flag.Type() == "string" {
				require.Equal(t, text, flag.value)
			}

			// The tracker's answer repeats it.
			var shown strings.Builder
			require.NoError(t, printJSON(&shown, flag.value))
			require.True(t, json.Valid([]byte(shown.String())))
			require.False(t, strings.ContainsFunc(shown.String()+printable(text), func(r rune) bool {
				return r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control)
			}), "a terminal would act on it")
		}
	})
}
