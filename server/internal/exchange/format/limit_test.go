package format_test

import (
	"encoding/csv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/dev/alloctest"
	"uix.su/teamboard/server/internal/exchange/format"
)

func TestExcessIsRefusedBeforeItIsBuilt(t *testing.T) {
	const size = 1 << 20
	many := func(unit string) string { return strings.Repeat(unit, size/len(unit)) }
	for name, c := range map[string]struct {
		text, want string
		mib        int
	}{
		"separators":          {"title,status\nx" + many(","), "Row 2. A row has at most 16384 cells", 40},
		"a wide header":       {"title" + many(","), "Row 1. A row has at most 16384 cells", 40},
		"quoted cells":        {"title,status\nx" + many(`, "a"`), "Row 2. A row has at most 16384 cells", 40},
		"cells after a quote": {"title,status\na\"b" + many(","), "Row 2. A row has at most 16384 cells", 40},
		"cells on many lines": {"title,status\nx" + many(",\"\n\""), "Row 2. A row has at most 16384 cells", 40},
		"one huge cell":       {"title\n" + strings.Repeat("a", 5*size), "Row 2. A row is at most 4 MiB", 100},
		"blank rows":          {"title,status\n" + strings.Repeat(",\n", 2*size), "A table has at most 2000000 rows", 40},
		"rows of an id":       {"id,title\n" + many("1\n"), "More than 100000 rows are not tasks", 20},
		"a command":           {"title\tcommand_json\nx\t{\"args\":[" + many("0,") + "0]}", "args: The JSON has more than 1000 items", 50},
		"a wide line":         {`{"title":"x","comments":[` + many("{},") + "{}]}", "Row 1. comments: The JSON has more than 20000 items", 20},
		"a wide board":        {`{"cards":[` + many("{},") + "{}]}", "cards: The JSON has more than 100000 items", 20},
		"a deep line":         {`{"title":"x","a":` + strings.Repeat("[", 40) + strings.Repeat("]", 40) + "}", "Row 1. a: The JSON is nested more than 32 deep", 1},
	} {
		t.Run(name, func(t *testing.T) {
			data := []byte(c.text)
			var err error
			alloctest.AtMost(t, c.mib, func() { _, err = format.Read(data, "") })
			require.Equal(t, api.CodeInvalid, api.CodeOf(err))
			require.ErrorContains(t, err, c.want)
		})
	}
}

func TestExcessInOneTaskIsCutBeforeItIsBuilt(t *testing.T) {
	many := func(unit string) string { return strings.Repeat(unit, 1<<20/len(unit)) }
	for text, want := range map[string]string{
		"title,labels\nx," + many("a;"):               "Only the first 1000 items",
		"title\tdepends on\nx\t[" + many("0,") + "0]": "Only the first 1000 items",
		"title\n" + many("ﷺ "):                        "goes on in comments",
		`{"title":"x","dependencies":[` + strings.Repeat(`{"type":"a-long-kind"},`, 19_000) + "{}]}": "goes on in comments",
	} {
		var file *format.File
		alloctest.AtMost(t, 50, func() { file = read(t, text) })
		require.Contains(t, strings.Join(file.In(api.LangEnglish), " "), want)
	}
}

func TestAFileInUTF8IsCopiedOnce(t *testing.T) {
	data := []byte("\ufefftitle,status\n\"a\"b\",c\n" + strings.Repeat("a\n", 8<<20))
	var err error
	alloctest.AtMost(t, 20, func() { _, err = format.Read(data, "") })
	require.ErrorContains(t, err, "Row 2. A quoted cell does not end")
}

func TestTheListsOfAllTasksAreCountedTogether(t *testing.T) {
	text := "title" + strings.Repeat(",id", 10_000) + "\n" + strings.Repeat("x"+strings.Repeat(",1", 10_000)+"\n", 101)
	_, err := format.Read([]byte(text), "")
	require.ErrorContains(t, err, "Row 102. One import holds at most 1000000 labels")
}

func TestTheCommentsOfAllTasksAreCountedTogether(t *testing.T) {
	text := "title" + strings.Repeat(",comment", 1000) + "\n" + strings.Repeat("x"+strings.Repeat(",a", 1000)+"\n", 101)
	_, err := format.Read([]byte(text), "")
	require.ErrorContains(t, err, "Row 102. One import holds at most 100000 comments")
}

func TestAWholeSheetOfEmptyCellsIsCheap(t *testing.T) {
	columns := strings.Repeat(";", 16_383)
	for _, text := range []string{
		"Title;Status\r\nA;todo\r\n" + strings.Repeat(";\r\n", 1<<20-2),
		"Title" + columns + "\nA" + columns + "\n" + strings.Repeat(columns+"\n", 200),
	} {
		var file *format.File
		alloctest.AtMost(t, 40, func() { file = read(t, text) })
		require.Len(t, file.Records, 1)
		require.Equal(t, "A", file.Records[0].Title)
	}
}

func TestSeparatorsInQuotesAreNoCells(t *testing.T) {
	description := strings.Repeat(`a,"b",`+"\n", 30_000) + "end"
	var text strings.Builder
	require.NoError(t, csv.NewWriter(&text).WriteAll([][]string{{"Title", "Description"}, {"A", description}, {"B", ""}}))
	file := read(t, text.String())
	require.Len(t, file.Records, 2)
	require.Equal(t, description, file.Records[0].Description)
}
