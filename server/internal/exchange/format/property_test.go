package format_test

import (
	"encoding/csv"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"uix.su/teamboard/api"
	"uix.su/teamboard/server/internal/exchange/format"
)

// TestMain fixes the seed; -rapid.seed chooses another.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	os.Exit(m.Run())
}

var (
	line = rapid.StringMatching(`[=+@'"aЯё\[-]( ?[,;|'"=aЯ1\]]){0,8}[a"ё]`)
	text = rapid.StringMatching(`([ \t\n,;'"=+@aЯё-]{0,12}[a"\n]я\n?)?`)
)

func drawRecords(t *rapid.T) []format.Record {
	records := make([]format.Record, rapid.IntRange(1, 5).Draw(t, "tasks"))
	for i := range records {
		r := format.Record{
			Ref: fmt.Sprint("WEB-", i), Title: line.Draw(t, "title"), Description: text.Draw(t, "description"),
			Result: text.Draw(t, "result"), Priority: rapid.IntRange(0, 4).Draw(t, "priority"), Gated: rapid.Bool().Draw(t, "gated"),
			Status: rapid.SampledFrom([]api.Status{api.StatusBacklog, api.StatusTodo, api.StatusDone, api.StatusCancelled}).Draw(t, "status"),
		}
		if i > 1 && rapid.Bool().Draw(t, "full") {
			r.Parent, r.DependsOn = "WEB-0", []string{fmt.Sprint("WEB-", i-1)}
			r.Labels = rapid.SliceOfNDistinct(line, 1, 3, rapid.ID).Draw(t, "labels")
			r.NotBefore = new(time.Date(2027, 1, 2, 3, 4, 5, 0, time.UTC))
			r.Command = &api.Command{Name: "test", Args: []string{text.Draw(t, "arg")}}
			r.Policy = &api.PolicyPatch{HumanApprovals: api.Set(0)}
			r.Feature = true
			r.Floor, r.Ended, r.Placed, r.Reshaped = &api.PolicyPatch{CI: api.Set(true)}, true, true, true
		}
		records[i] = r
	}
	return records
}

func TestAnExportReadsBackAndHoldsNoFormula(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		records := drawRecords(t)
		var lines, table strings.Builder
		writeRow, err := format.NewTableWriter(&table)
		require.NoError(t, err)
		for _, r := range records {
			silent := func(func(format.Comment) error) error { return nil }
			require.NoError(t, format.NewLinesWriter(&lines)(r, silent))
			require.NoError(t, writeRow(r, silent))
		}
		for _, exported := range []string{lines.String(), table.String()} {
			file := read(t, exported)
			require.Equal(t, records, tasks(file))
			require.Empty(t, file.Ignored)
		}

		rows, err := csv.NewReader(strings.NewReader(table.String())).ReadAll()
		require.NoError(t, err)
		var saved strings.Builder
		again := csv.NewWriter(&saved)
		again.Comma, again.UseCRLF = rapid.SampledFrom([]rune(",;\t|")).Draw(t, "separator"), rapid.Bool().Draw(t, "crlf")
		require.NoError(t, again.Write([]string{rapid.SampledFrom([]string{"", "План на январь"}).Draw(t, "above"), ""}))
		for _, row := range rows {
			require.NoError(t, again.WriteAll([][]string{row, make([]string, rapid.IntRange(0, 3).Draw(t, "empty"))}))
			for _, cell := range row {
				require.NotRegexp(t, `^\s*[=+@-]`, cell)
			}
		}
		require.Equal(t, records, tasks(read(t, saved.String())), "saved again in another dialect")
	})
}
