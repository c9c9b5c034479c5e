// Package checkup prints what the two doctors find, with no secret in it.
package checkup

import (
	"fmt"
	"io"
	"strings"
	"unicode"

	"uix.su/teamboard/internal/mask"
)

// Report prints findings as they come, and counts the failures.
type Report struct {
	out    io.Writer
	mask   *mask.Mask
	failed int
}

// New returns a report that hides the secrets.
func New(out io.Writer, secrets []string) *Report {
	return &Report{out: out, mask: mask.New(secrets...)}
}

// Section begins a group of findings.
func (r *Report) Section(title string) { r.print(title) }

// OK says what works.
func (r *Report) OK(format string, args ...any) { r.finding("ok", fmt.Sprintf(format, args...)) }

// Note says what is neither good nor bad.
func (r *Report) Note(format string, args ...any) { r.finding("note", fmt.Sprintf(format, args...)) }

// Warn says what should be mended, and how.
func (r *Report) Warn(what, remedy string) { r.finding("warn", what+"\n"+remedy) }

// Fail says what must be mended, and how.
func (r *Report) Fail(what, remedy string) {
	r.failed++
	r.finding("FAIL", what+"\n"+remedy)
}

// Check is OK or Fail, and reports whether err is nil.
func (r *Report) Check(what string, err error, remedy string) bool {
	if err == nil {
		r.OK("%s", what)
	} else {
		r.Fail(what+": "+err.Error(), remedy)
	}
	return err == nil
}

// Failures is the error of a report: how many of its checks failed.
type Failures int

func (f Failures) Error() string { return fmt.Sprintf("%d of the checks failed", int(f)) }

// Add counts the failures of an earlier report as this one's.
func (r *Report) Add(earlier Failures) { r.failed += int(earlier) }

// Err is nil unless something has failed.
func (r *Report) Err() error {
	if r.failed > 0 {
		return Failures(r.failed)
	}
	return nil
}

// finding masks before it indents, since a secret may have several lines.
func (r *Report) finding(mark, text string) {
	r.print(fmt.Sprintf("  %-4s  %s", mark, strings.ReplaceAll(r.mask.Text(strings.TrimSpace(text)), "\n", "\n        ")))
}

// print drops control characters, since findings quote other programs, which must not drive the terminal.
func (r *Report) print(text string) {
	_, _ = fmt.Fprintln(r.out, strings.Map(func(c rune) rune { // The exit code tells as well.
		if unicode.IsControl(c) && c != '\n' && c != '\t' {
			return -1
		}
		return c
	}, r.mask.Text(text)))
}
