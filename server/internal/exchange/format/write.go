package format

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"io"
	"regexp"
	"strings"
)

// Writer writes one record of an export. Its comments come from the thread, since they may not fit in memory together.
type Writer func(Record, Thread) error

// Thread hands a task's comments to write, oldest first.
type Thread func(write func(Comment) error) error

// NewLinesWriter writes JSON Lines, which keep every field and the comments.
func NewLinesWriter(w io.Writer) Writer {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	// put writes a value after some text, and leaves off its ending.
	put := func(before string, value any, ending string) error {
		buffer.Reset()
		buffer.WriteString(before)
		if err := encoder.Encode(value); err != nil {
			return err
		}
		_, err := w.Write(bytes.TrimSuffix(buffer.Bytes(), []byte(ending)))
		return err
	}
	return func(r Record, thread Thread) error {
		r.Comments = nil
		line := struct {
			Type string `json:"_type"`
			Record
		}{ownType, r}
		if err := put("", line, "}\n"); err != nil {
			return err
		}
		before, end := `,"comments":[`, "}\n"
		err := thread(func(c Comment) error {
			err := put(before, c, "\n")
			before, end = ",", "]}\n"
			return err
		})
		if err == nil {
			_, err = io.WriteString(w, end)
		}
		return err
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
	return func(r Record, _ Thread) error { return write(func(c column) string { return guard(c.write(&r)) }) }, err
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
