package main

import (
	"regexp"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/require"
)

func FuzzAUnitsWordsAreReadAsTheyWereQuoted(f *testing.F) {
	f.Add(`TEAMBOARD_DATA=/srv/моя "доска" $1\`, `User="a`)
	escaped := regexp.MustCompile("[\"\\\\`$]")
	f.Fuzz(func(t *testing.T, word, other string) {
		word = strings.Join(strings.FieldsFunc(strings.ToValidUTF8(word, ""), unicode.IsControl), "")
		quoted := `"` + escaped.ReplaceAllString(word, `\$0`) + `"`
		// No other line, however broken, reaches into this one.
		other = strings.ReplaceAll(other, "Environment=", "=")
		read := parseUnit(other + "\nEnvironment=" + quoted + " A=b " + quoted + "\n" + other)
		require.Equal(t, []string{word, "A=b", word}, read["Environment"])
	})
}
