package format

import (
	"encoding/csv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestARowEndsWhereTheLibraryEndsIt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching("[a,\t\" \u00a0][a,\t\" \u00a0\n]{0,20}").Draw(t, "text")
		separator := rapid.SampledFrom([]byte(",\t")).Draw(t, "separator")
		reader := csv.NewReader(strings.NewReader(text))
		reader.Comma, reader.TrimLeadingSpace, reader.LazyQuotes = rune(separator), separator != '\t', true
		_, err := reader.Read()
		require.NoError(t, err)
		end, narrow := rowEnd(text, separator)
		require.True(t, narrow)
		require.EqualValues(t, reader.InputOffset(), end)
	})
}
