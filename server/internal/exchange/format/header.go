package format

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"uix.su/teamboard/internal/words"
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

// has reports whether one of the names is a heading.
func (h header) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		name = fold(name)
		return slices.ContainsFunc(h.cells, func(cell string) bool { return fold(cell) == name })
	})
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
				limit = rowError(row.number, err)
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

// asanaCompleted are headings that anywhere else may well stand for a planned end.
var asanaCompleted = vocabulary(map[bool]string{true: "дата завершения|время завершения|дата выполнения"})

// positions lists the cells to read, the surest heading first, and notes the others as ignored.
func (f *File) positions(h header, fromAsana bool) ([]position, error) {
	var known, positions []position
	for i, cell := range h.cells {
		if fromAsana && asanaCompleted[fold(cell)] {
			cell = "completed at"
		}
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
		case first == p.heading && p.column == titleColumn:
			return nil, rowError(h.number, words.New("import.column_twice", "value", h.cells[p.cell]))
		default:
			f.ignore(h.cells[p.cell])
		}
	}
	return positions, nil
}

func unnamed(i int) string { return fmt.Sprintf("#%d", i+1) }
