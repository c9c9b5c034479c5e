package doctor

import (
	"fmt"
	"io"
	"strings"

	"uix.su/teamboard/internal/mask"
)

// report prints the findings with no secret in them, and counts the failures.
type report struct {
	out    io.Writer
	mask   *mask.Mask
	failed int
}

func (r *report) say(format string, args ...any) {
	_, _ = fmt.Fprintln(r.out, r.mask.Text(fmt.Sprintf(format, args...))) // the exit code tells as well
}

func (r *report) check(what string, err error, remedy string) bool {
	if err == nil {
		r.say("  ok    %s", what)
		return true
	}
	r.failed++
	r.tell("FAIL", what, err, remedy)
	return false
}

func (r *report) tell(mark, what string, err error, remedy string) {
	r.say("  %s  %s: %s\n        %s", mark, what, strings.ReplaceAll(err.Error(), "\n", "\n        "), remedy)
}
