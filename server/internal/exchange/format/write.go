package format

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"regexp"
	"strings"
)

// Writer writes one record of an export.
type Writer func(Record) error

// NewLinesWriter writes JSON Lines, which keep every field and the comments.
func NewLinesWriter(w io.Writer) Writer {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return func(r Record) error {
		return encoder.Encode(struct {
			Type string `json:"_type"`
			Record
		}{ownType, r})
	}
}

// NewTableWriter writes CSV, after the byte-order mark without which Excel misreads UTF-8.
func NewTableWriter(w io.Writer) (Writer, error) {
	table := csv.NewWriter(w)
	write := func(cell func(column) string) error {
		var cells []string
		for _, c := range columns {
			if c.write != nil {
				cells = append(cells, cell(c))
			}
		}
		return table.WriteAll([][]string{cells})
	}
	if _, err := io.WriteString(w, "\ufeff"); err != nil {
		return nil, err
	}
	err := write(func(c column) string { name, _, _ := strings.Cut(c.headings, "|"); return name })
	return func(r Record) error { return write(func(c column) string { return guard(c.write(&r)) }) }, err
}

// formulaLike matches a cell that a spreadsheet might run, with any apostrophes
// before it, so that a guard can be told from the text's own apostrophe.
var formulaLike = regexp.MustCompile(`^'*[=+\-@＝＋－＠\s]`)

// guard makes a spreadsheet show a cell as text.
func guard(cell string) string {
	if formulaLike.MatchString(cell) {
		return "'" + cell
	}
	return cell
}

func unguard(cell string) string {
	if bare, quoted := strings.CutPrefix(cell, "'"); quoted && formulaLike.MatchString(cell) {
		return bare
	}
	return cell
}
