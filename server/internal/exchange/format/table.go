package format

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"uix.su/teamboard/api"
)

// headerSearch is how many filled rows may stand above the header.
const headerSearch = 20

// header is the row that names a table's columns.
type header struct {
	row
	separator byte
	// known and filled count its cells, to choose among candidates.
	known, filled int
}

func (f *File) readTable(text string) error {
	f.Format = Table
	h, err := findHeader(text)
	if err != nil {
		return err
	}
	if h.number == 0 {
		return api.Errorf(api.CodeInvalid, "no header was found in the first %d rows: one column must be named Title, Summary, "+
			"Name or Название. Import reads CSV, TSV and JSON Lines", headerSearch)
	}
	positions, err := f.positions(h)
	if err != nil {
		return err
	}
	var record Record
	named := len(h.cells)
	for row, err := range rows(text, h.separator) {
		switch {
		case row.number <= h.number || (err == nil && slices.Equal(row.cells, h.cells)):
			continue
		case err != nil:
			return RowError(row.number, "%v", err)
		case len(row.cells) > h.width:
			return RowError(row.number, "there are %d cells under %d headings; put a cell that holds %q in quotes",
				len(row.cells), len(h.cells), h.separator)
		}
		record = Record{Row: row.number, Priority: api.DefaultPriority}
		for ; named < len(row.cells); named++ {
			f.ignore(unnamed(named))
		}
		blank := true
		for _, p := range positions {
			if p.cell >= len(row.cells) || row.cells[p.cell] == "" {
				continue
			}
			blank = blank && p.column == idColumn
			if err := columns[p.column].read(&record, unguard(row.cells[p.cell])); err != nil {
				return RowError(row.number, "%s is %.60q: %v", h.cells[p.cell], row.cells[p.cell], err)
			}
		}
		if blank {
			if err := f.leaveOut(row.number, "row %d is left out: it has only an id, or only columns that are not read", row.number); err != nil {
				return err
			}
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
// A row that is too wide for one separator is the fault only if none finds a header.
func findHeader(text string) (best header, limit error) {
	for _, separator := range []byte("\t,;|") {
		seen := 0
		for row, err := range rows(text[:min(len(text), headerSearchBytes)], separator) {
			if seen++; seen > headerSearch {
				break
			}
			if errors.Is(err, errWide) {
				limit = RowError(row.number, "%v", err)
			}
			if h, titled := asHeader(row, separator); err == nil && titled && cmp.Or(h.known-best.known, h.filled-best.filled) > 0 {
				best, best.cells = h, slices.Clone(h.cells)
			}
		}
	}
	if best.number > 0 {
		return best, nil
	}
	return best, limit
}

func asHeader(r row, separator byte) (h header, titled bool) {
	h = header{separator: separator, row: r}
	for _, cell := range r.cells {
		if name, known := headings[fold(cell)]; known {
			h.known++
			titled = titled || name.column == titleColumn
		}
		h.filled += min(len(cell), 1)
	}
	return h, titled
}

// position is a cell of each row, and the heading that it stands under.
type position struct {
	cell int
	heading
}

// positions lists the cells to read, the surest heading first, and notes the others as ignored.
func (f *File) positions(h header) ([]position, error) {
	var known, positions []position
	for i, cell := range h.cells {
		if name, ok := headings[fold(cell)]; ok {
			known = append(known, position{i, name})
		} else {
			f.ignore(cmp.Or(cell, unnamed(i)))
		}
	}
	slices.SortStableFunc(known, func(a, b position) int { return a.rank - b.rank })
	taken := map[int]heading{}
	for _, p := range known {
		switch first, repeated := taken[p.column]; {
		case !repeated || columns[p.column].repeats:
			taken[p.column] = p.heading
			positions = append(positions, p)
		case first == p.heading:
			return nil, RowError(h.number, "two columns are named %q; rename or remove one", h.cells[p.cell])
		default:
			f.ignore(h.cells[p.cell])
		}
	}
	return positions, nil
}

func unnamed(i int) string { return fmt.Sprintf("column %d", i+1) }
