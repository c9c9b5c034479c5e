package format

import (
	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/jsonsize"
	"uix.su/teamboard/internal/words"
)

// MaxRecords bounds one import, which is one transaction.
const MaxRecords = 20_000

// A cell or an item takes a byte or two of a file and a hundred of memory, so the file's size is not limit enough.
const (
	// maxRows and maxCells let through a whole sheet of Excel, which may save its empty rows and columns.
	maxRows  = 2_000_000
	maxCells = 16_384
	// maxRowBytes leaves room for a task with every text at its limit.
	maxRowBytes = 4 << 20
	// headerSearchBytes bounds the text that is read once for each separator, to find the header.
	headerSearchBytes = 1 << 20
	// maxLeftOut bounds the filled rows that are no tasks.
	maxLeftOut = 100_000
	// maxListItems bounds a list as it is written, with its repeats.
	maxListItems = 1000
	// maxItems bounds the lists and comments of all tasks together.
	maxItems = 1_000_000
	// maxComments is lower, since each comment becomes an event.
	maxComments = 100_000
	// maxIgnored bounds the unread columns that are named.
	maxIgnored = 500
)

var manyIgnored = words.New("import.many_columns", "limit", maxIgnored)

var (
	// documentLimits hold for the JSON of a whole board, which is read in place.
	documentLimits = jsonsize.Limits{Depth: api.MaxNesting, Width: maxLeftOut, Items: 5_000_000}
	// lineLimits hold for one object of JSON Lines, whose longest list is its comments.
	lineLimits = jsonsize.Limits{Depth: api.MaxNesting, Width: 20_000, Items: 200_000}
	// cellLimits hold for JSON in a table's cell.
	cellLimits = jsonsize.Limits{Depth: api.MaxNesting, Width: maxListItems, Items: 2 * maxListItems}
)

// leaveOut warns of a row that is no task.
func (f *File) leaveOut(row int, why words.Phrase) error {
	if f.LeftOut++; f.LeftOut > maxLeftOut {
		return rowError(row, words.New("import.many_left_out", "limit", maxLeftOut))
	}
	f.Warn(row, why)
	return nil
}

// countItems adds a record's lists to those of the file.
func (f *File) countItems(r *Record) error {
	f.items += len(r.Labels) + len(r.Capabilities) + len(r.DependsOn) + len(r.Locked) + len(r.Comments) + len(r.aliases)
	if r.Command != nil {
		f.items += len(r.Command.Args)
	}
	if r.Policy != nil {
		f.items += len(r.Policy.Checks.Value)
	}
	if f.comments += len(r.Comments); f.comments > maxComments {
		return rowError(r.Row, words.New("import.many_comments", "limit", maxComments))
	}
	if f.items > maxItems {
		return rowError(r.Row, words.New("import.many_items", "limit", maxItems))
	}
	return nil
}
