package format

import (
	"errors"
	"slices"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
)

// maxAlike bounds the warnings with one wording, so that a frequent kind hides no other.
const maxAlike = 20

// Warnings say what did not arrive as the file has it. Rows with the same fault share one.
type Warnings struct {
	list []warning
	// unlisted counts the faults past maxAlike.
	unlisted int
}

type warning struct {
	fault words.Phrase
	// row is the first of those that have the fault, or 0 for the whole file.
	row, others int
}

// Warn notes a fault. Two are the same if they have the same wording, value and column.
func (w *Warnings) Warn(row int, fault words.Phrase) {
	alike := 0
	for i := range w.list {
		known := &w.list[i]
		if known.fault.Key != fault.Key {
			continue
		}
		if known.fault.Args["value"] == fault.Args["value"] && known.fault.Args["column"] == fault.Args["column"] {
			if row != known.row {
				known.others++
			}
			return
		}
		alike++
	}
	if alike == maxAlike {
		w.unlisted++
		return
	}
	w.list = append(w.list, warning{fault: fault, row: row})
}

// Clone returns a copy that can be added to.
func (w *Warnings) Clone() *Warnings { return &Warnings{slices.Clone(w.list), w.unlisted} }

// In words the warnings in a language.
func (w *Warnings) In(language string) []string {
	texts := []string{}
	for _, known := range w.list {
		phrase := known.fault
		if known.others > 0 {
			phrase = words.New("import.in_rows", "row", known.row, "count", known.others, "fault", phrase)
		} else if known.row > 0 {
			phrase = words.New("import.in_row", "row", known.row, "fault", phrase)
		}
		texts = append(texts, phrase.In(language))
	}
	if w.unlisted > 0 {
		texts = append(texts, words.New("import.more_warnings", "count", w.unlisted).In(language))
	}
	return texts
}

// doubt is a fault in one cell that costs only a warning.
type doubt struct{ fault words.Phrase }

func (d doubt) Error() string { return d.fault.String() }

// Short cuts a value of the file to the length that a warning repeats.
func Short(value string) string {
	count := 0
	for at := range value {
		if count++; count > 60 {
			return value[:at] + "…"
		}
	}
	return value
}

func rowError(row int, fault error) error {
	return words.Refuse(api.CodeInvalid, "import.in_row", "row", row, "fault", fault)
}

// warnOf turns a doubt into a warning, and reports whether err was nothing worse.
func (w *Warnings) warnOf(row int, err error) bool {
	d, ok := errors.AsType[doubt](err)
	if ok {
		w.Warn(row, d.fault)
	}
	return ok || err == nil
}
