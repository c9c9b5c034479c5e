package format

import (
	"fmt"
	"slices"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
)

func (f *File) readTable(text string) error {
	f.Format = Table
	h, err := findHeader(text)
	if err != nil {
		return err
	}
	if h.number == 0 {
		return words.Refuse(api.CodeInvalid, "import.no_header", "limit", headerSearch)
	}
	t := table{File: f, header: h, named: len(h.cells), accounts: newAccounts(h.cells)}
	t.fromTrello = h.has("card id", "card name", "название карточки")
	t.fromAsana = h.has("task id", "идентификатор задачи", "id задачи") &&
		h.has("section/column", "completed at", "assignee email", "раздел/столбец", "раздел/колонка")
	if t.positions, err = f.positions(h, t.fromAsana); err != nil {
		return err
	}
	f.idsWereUnread = !slices.ContainsFunc(t.positions, func(p position) bool { return p.column == idColumn && p.rank < firstIDHeadings })
	for row, err := range rows(text, h.separator) {
		switch {
		case row.number < h.number && (err != nil || !strings.HasPrefix(row.cells[0], "sep=")):
			err = f.leaveOut(row.number, aboveHeader)
		case row.number <= h.number || (err == nil && slices.Equal(row.cells, h.cells)):
			continue
		case err != nil:
			return rowError(row.number, err)
		default:
			err = t.readRow(row)
		}
		if err != nil {
			return err
		}
	}
	t.accounts.sign(f.Records)
	return nil
}

// table is the state of reading one.
type table struct {
	*File
	header    header
	positions []position
	accounts  accounts
	// named is how many columns have a heading, or have been noted as lacking one.
	named                 int
	fromTrello, fromAsana bool
	// record serves every row, so that a row that is left out costs no memory.
	record Record
}

var (
	aboveHeader = words.New("import.above_header")
	onlyUnread  = words.New("import.only_unread")
)

func (t *table) readRow(row row) error {
	// Nothing tells which cells have shifted, and a guess would give the task another's id or a wrong status.
	if len(row.cells) > t.header.width {
		return t.leaveOut(row.number, words.New("import.extra_cells", "separator", fmt.Sprintf("%q", t.header.separator)))
	}
	for ; t.named < len(row.cells); t.named++ {
		t.ignore(unnamed(t.named))
	}
	t.accounts.learn(row.cells)
	t.record = Record{Row: row.number, Priority: api.DefaultPriority, uniqueID: t.fromTrello || t.fromAsana}
	blank := true
	for _, p := range t.positions {
		if p.cell >= len(row.cells) || row.cells[p.cell] == "" {
			continue
		}
		blank = blank && p.column == idColumn
		if err := columns[p.column].read(&t.record, unguard(row.cells[p.cell])); !t.warnOf(row.number, err) {
			return rowError(row.number, words.New("import.in_column", "column", t.header.cells[p.cell], "fault", err))
		}
	}
	if blank {
		return t.leaveOut(row.number, onlyUnread)
	}
	if slices.Contains([]string{"total", "итого", "всего"}, fold(t.record.Title)) {
		t.Warn(row.number, words.New("import.total", "value", t.record.Title))
	}
	if t.fromTrello {
		dropColours(t.record.Labels)
	}
	return t.add(t.record)
}
