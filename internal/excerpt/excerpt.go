// Package excerpt shortens a command's log so that its failures stay in it.
package excerpt

import (
	"regexp"
	"slices"
	"strings"
)

// Gap stands where lines were left out.
const Gap = "[... cut ...]\n"

const (
	maxLine = 1000
	// opening lines say what ran. A test prints its complaint before its verdict or after it.
	opening, before, after = 2, 8, 16
)

var (
	// verdicts are how test runners and compilers mark a failure, and hints are words that passing tests print too.
	verdicts = []string{"FAIL", "panic:", "fatal error:", "DATA RACE", "Traceback (", "panicked at", "AssertionError", "not ok ",
		": error", "error[", "error TS", "✗", "✕", "✖", "●"}
	hints    = []string{"error", "Error", "ERROR", "fail", "Fail", "Exception", "undefined", "expected"}
	passing  = []string{"=== ", "--- PASS", "--- SKIP", "ok ", "✓", "✔", "PASS"}
	position = regexp.MustCompile(`^\S+\.\w+:\d+:\d+: `)
	colours  = regexp.MustCompile("\x1b\\[[0-9;]*[A-Za-z]")
)

// Of returns at most limit bytes of a log: how it begins and ends, and the surroundings of its first failures.
func Of(log string, limit int) string {
	if len(log) <= limit {
		return log
	}
	e := &selection{room: limit - len(Gap)}
	for line := range strings.Lines(colours.ReplaceAllString(log, "")) {
		if most := min(maxLine, limit/8); len(line) > most {
			line = strings.ToValidUTF8(line[:most/2]+" … "+line[len(line)-most/2:], "")
		}
		e.lines = append(e.lines, line)
	}
	e.kept = make([]bool, len(e.lines))
	e.failed = slices.ContainsFunc(e.lines, isVerdict)
	e.keepEnd(limit / 5)
	e.keep(0, opening)
	complains := e.goComplaints()
	e.keepFailures(func(i int) bool { return complains[i] || isVerdict(e.lines[i]) }, 0)
	e.keepFailures(func(i int) bool { return isHint(e.lines[i]) }, e.room/2)
	e.keepEnd(e.room)
	return e.text()
}

// Plain returns a log without its colours, and with a new line wherever a terminal would write over one.
func Plain(log string) string {
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(colours.ReplaceAllString(log, ""))
}

// Headline returns the one line that best says why a command failed: the first that marks a failure, or else the last.
func Headline(log string) string {
	lines := strings.Split(strings.TrimSpace(colours.ReplaceAllString(log, "")), "\n")
	for _, fails := range []func(string) bool{isVerdict, isHint} {
		if i := slices.IndexFunc(lines, fails); i >= 0 {
			return strings.TrimSpace(lines[i])
		}
	}
	// A runner ends a log with the exit status, which says less than the command's own last words.
	said := strings.TrimSpace(strings.Join(lines[:len(lines)-1], "\n"))
	if last := strings.TrimSpace(lines[len(lines)-1]); said == "" || !strings.HasPrefix(last, "exit status ") {
		return last
	}
	return strings.TrimSpace(said[strings.LastIndex(said, "\n")+1:])
}

type selection struct {
	lines []string
	kept  []bool
	// room is what is left after the kept lines and the gaps between them.
	room int
	// failed says that the log marks a failure, beside which passing tests are of no interest.
	failed bool
}

// keep takes those of the lines that fit, and reports whether all did.
func (e *selection) keep(from, to int) bool {
	for i := max(from, 0); i < min(to, len(e.lines)); i++ {
		if e.kept[i] {
			continue
		}
		cost := len(e.lines[i])
		if (i == 0 || !e.kept[i-1]) && (i == len(e.lines)-1 || !e.kept[i+1]) {
			cost += len(Gap)
		}
		if cost > e.room {
			return false
		}
		e.kept[i], e.room = true, e.room-cost
	}
	return true
}

func (e *selection) keepEnd(bytes int) {
	spare := e.room - bytes
	for i := len(e.lines) - 1; i >= 0 && e.room > spare; i-- {
		if e.failed && passes(e.lines[i]) || !e.keep(i, i+1) {
			return
		}
	}
}

// keepFailures goes from the first failure on, since later ones often follow from it, until only spare bytes are left.
func (e *selection) keepFailures(fails func(line int) bool, spare int) {
	for i := 0; i < len(e.lines) && e.room > spare; i++ {
		if !fails(i) {
			continue
		}
		if !e.keep(i, i+1) {
			return
		}
		// The line that stops the way back is kept, since it may name the test.
		for j := i - 1; j >= max(i-before, 0) && e.keep(j, j+1) && !passes(e.lines[j]); {
			j--
		}
		for j := i + 1; j <= min(i+after, len(e.lines)-1) && !passes(e.lines[j]) && e.keep(j, j+1); {
			j++
		}
	}
}

// goComplaints finds the last line that each failed test of `go test -v` printed, which may stand far from its verdict.
func (e *selection) goComplaints() map[int]bool {
	last, found, test := map[string]int{}, map[int]bool{}, ""
	for i, line := range e.lines {
		switch words := strings.Fields(line); {
		case len(words) == 3 && words[0] == "===":
			test = words[2]
		case len(words) > 2 && words[0] == "---":
			if at, printed := last[words[2]]; printed && words[1] == "FAIL:" {
				found[at] = true
			}
			test = ""
		case test != "" && line != Gap:
			last[test] = i
		}
	}
	return found
}

func (e *selection) text() string {
	var kept []string
	for i, line := range e.lines {
		if !e.kept[i] {
			line = Gap
		}
		if line != Gap || len(kept) == 0 || kept[len(kept)-1] != Gap {
			kept = append(kept, line)
		}
	}
	return strings.Join(kept, "")
}

func isVerdict(line string) bool {
	return !passes(line) && (containsAny(line, verdicts) || position.MatchString(line))
}

func isHint(line string) bool { return !passes(line) && containsAny(line, hints) }

func passes(line string) bool {
	line = strings.TrimSpace(line)
	return slices.ContainsFunc(passing, func(mark string) bool { return strings.HasPrefix(line, mark) })
}

func containsAny(line string, marks []string) bool {
	return slices.ContainsFunc(marks, func(mark string) bool { return strings.Contains(line, mark) })
}
