package format

import (
	"bufio"
	"encoding/csv"
	"errors"
	"io"
	"iter"
	"strings"
	"unicode"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
)

var (
	errQuote = words.New("import.open_quote")
	// errWide is a refusal, which unlike a phrase can be compared.
	errWide  = words.Refuse(api.CodeInvalid, "import.wide_row", "limit", maxCells)
	errLarge = words.New("import.large_row", "limit", maxRowBytes>>20)
	errLong  = words.New("import.many_rows", "limit", maxRows)
)

// row is a table's row, without its padding and its last empty cells.
type row struct {
	number int
	cells  []string
	// width counts the last empty cells too.
	width int
}

// rows yields the filled rows, numbered as a spreadsheet does: a cell of several lines is in one row.
// Each row reuses the cells of the one before.
func rows(text string, separator byte) iter.Seq2[row, error] {
	return func(yield func(row, error) bool) {
		var source strings.Reader
		buffer := bufio.NewReader(&source)
		reader := csv.NewReader(buffer)
		reader.Comma, reader.TrimLeadingSpace, reader.FieldsPerRecord, reader.ReuseRecord = rune(separator), separator != '\t', -1, true
		read := func(text string, lazy bool) ([]string, int, error) {
			source.Reset(text)
			buffer.Reset(&source)
			reader.LazyQuotes = lazy
			start := reader.InputOffset()
			cells, err := reader.Read()
			return cells, int(reader.InputOffset() - start), err
		}
		for number := 1; text != ""; number++ {
			if number > maxRows {
				yield(row{number: number}, errLong)
				return
			}
			if text[0] == '\n' {
				text = text[1:]
				continue
			}
			end, narrow := rowEnd(text[:min(len(text), maxRowBytes+1)], separator)
			if !narrow {
				yield(row{number: number}, errWide)
				return
			}
			// Only a row with a quote inside a bare cell is read lazily: that mode
			// would let a quote that never closes swallow the rest of the file.
			cells, length, err := read(text[:end], false)
			if errors.Is(err, csv.ErrBareQuote) {
				cells, length, err = read(text[:end], true)
			}
			switch {
			case errors.Is(err, io.EOF):
				return
			case length > maxRowBytes:
				yield(row{number: number}, errLarge)
				return
			case err != nil:
				err = errQuote
			}
			text = text[length:]
			r := row{number: number, width: len(cells)}
			for i, cell := range cells {
				if cells[i] = strings.Trim(cell, " \t\u00a0\ufeff\u200b"); strings.TrimSpace(cells[i]) != "" {
					r.cells = cells[:i+1]
				}
			}
			if (r.cells != nil || err != nil) && !yield(r, err) {
				return
			}
		}
	}
}

// rowEnd finds the furthest that the first row can reach, unless it has too many cells.
// encoding/csv has no such limit, and would tell a row's width only after it had built the row.
func rowEnd(text string, separator byte) (end int, narrow bool) {
	endsCell := func(at int) bool { return at >= len(text) || text[at] == separator || text[at] == '\n' }
	isPadding := func(r rune) bool { return separator != '\t' && r != '\n' && unicode.IsSpace(r) }
	for range maxCells {
		end = len(text) - len(strings.TrimLeftFunc(text[end:], isPadding))
		if strings.HasPrefix(text[end:], `"`) {
			for end++; end < len(text) && (text[end] != '"' || !endsCell(end+1)); end++ {
				if strings.HasPrefix(text[end:], `""`) {
					end++
				}
			}
		}
		for !endsCell(end) {
			end++
		}
		if end++; end > len(text) || text[end-1] == '\n' {
			return min(end, len(text)), true
		}
	}
	return 0, false
}
