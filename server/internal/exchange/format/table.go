package format

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"uix.su/teamboard/api"
)

// headerSearch is how many filled rows may stand above the header.
const headerSearch = 20

// header is the row that names a table's columns.
type header struct {
	row
	separator rune
	// known and filled count its cells, to choose among candidates.
	known, filled int
}

func (f *File) readTable(text string) error {
	f.Format = Table
	h := findHeader(text)
	if h.number == 0 {
		return api.Errorf(api.CodeInvalid, "no header was found in the first %d rows: one column must be named Title, Summary, "+
			"Name or Название. Import reads CSV, TSV and JSON Lines", headerSearch)
	}
	positions, err := f.positions(h)
	if err != nil {
		return err
	}
	for row, err := range rows(text, h.separator) {
		switch {
		case row.number <= h.number || (err == nil && slices.Equal(row.cells, h.cells)):
			continue
		case err != nil:
			return RowError(row.number, "a quoted cell does not end properly; close its quote, and double any quote inside it")
		case len(row.cells) > h.width:
			return RowError(row.number, "there are %d cells under %d headings; put a cell that holds %q in quotes",
				len(row.cells), len(h.cells), h.separator)
		}
		record := Record{Row: row.number, Priority: api.DefaultPriority}
		for i := len(h.cells); i < len(row.cells); i++ {
			f.ignore(unnamed(i))
		}
		blank := true
		for _, at := range positions {
			if at >= len(row.cells) || row.cells[at] == "" {
				continue
			}
			column := headings[fold(h.cells[at])].column
			blank = blank && column == idColumn
			if err := columns[column].read(&record, unguard(row.cells[at])); err != nil {
				return RowError(row.number, "%s is %.60q: %v", h.cells[at], row.cells[at], err)
			}
		}
		if blank {
			f.Warn("row %d is left out: it has only an id, or only columns that are not read", row.number)
			continue
		}
		if slices.Contains([]string{"total", "итого", "всего"}, fold(record.Title)) {
			f.Warn("row %d: %q becomes a task; remove the row if it is the table's total", row.number, record.Title)
		}
		if err := f.add(record); err != nil {
			return err
		}
	}
	return nil
}

// findHeader tries each separator, and takes the row with a title that names the most known columns.
func findHeader(text string) (best header) {
	for _, separator := range "\t,;|" {
		seen := 0
		for row, err := range rows(text, separator) {
			if seen++; seen > headerSearch {
				break
			}
			h, titled := header{separator: separator, row: row}, false
			for _, cell := range row.cells {
				if name, known := headings[fold(cell)]; known {
					h.known++
					titled = titled || name.column == titleColumn
				}
				h.filled += min(len(cell), 1)
			}
			if err == nil && titled && cmp.Or(h.known-best.known, h.filled-best.filled) > 0 {
				best = h
			}
		}
	}
	return best
}

// positions lists the cells to read, the surest heading first, and notes the others as ignored.
func (f *File) positions(h header) ([]int, error) {
	var known []int
	for i, cell := range h.cells {
		if _, ok := headings[fold(cell)]; ok {
			known = append(known, i)
		} else {
			f.ignore(cmp.Or(cell, unnamed(i)))
		}
	}
	name := func(i int) heading { return headings[fold(h.cells[i])] }
	slices.SortStableFunc(known, func(a, b int) int { return name(a).rank - name(b).rank })
	var positions []int
	taken := map[int]heading{}
	for _, i := range known {
		switch first, repeated := taken[name(i).column]; {
		case !repeated || columns[first.column].repeats:
			taken[name(i).column] = name(i)
			positions = append(positions, i)
		case first == name(i):
			return nil, RowError(h.number, "two columns are named %q; rename or remove one", h.cells[i])
		default:
			f.ignore(h.cells[i])
		}
	}
	return positions, nil
}

func unnamed(i int) string { return fmt.Sprintf("column %d", i+1) }

// row is a table's row, without its padding and its last empty cells.
type row struct {
	number int
	cells  []string
	// width counts the last empty cells too.
	width int
}

// rows yields the filled rows, numbered as a spreadsheet does: a cell of several lines is in one row.
func rows(text string, separator rune) iter.Seq2[row, error] {
	return func(yield func(row, error) bool) {
		buffer := bufio.NewReader(nil)
		read := func(lazy bool) ([]string, int, error) {
			buffer.Reset(strings.NewReader(text))
			reader := csv.NewReader(buffer)
			reader.Comma, reader.LazyQuotes, reader.TrimLeadingSpace = separator, lazy, separator != '\t'
			cells, err := reader.Read()
			return cells, int(reader.InputOffset()), err
		}
		for number := 1; text != ""; number++ {
			if text[0] == '\n' {
				text = text[1:]
				continue
			}
			// Only a row with a quote inside a bare cell is read lazily: that mode
			// would let a quote that never closes swallow the rest of the file.
			cells, length, err := read(false)
			if errors.Is(err, csv.ErrBareQuote) {
				cells, length, err = read(true)
			}
			if errors.Is(err, io.EOF) {
				return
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
