package format

import (
	"regexp"

	"uix.su/teamboard/internal/words"
)

// priorityNumber matches 1, P1, 01, and the 1.0 or 1,00 that a spreadsheet makes of it.
var priorityNumber = regexp.MustCompile(`^(?i:[pр]\s*|\+)?0*([0-4])(?:[.,]0+)?(?:\s*[-–:(]\s*\pL.*)?$`)

func readPriority(r *Record, cell string) error {
	if match := priorityNumber.FindStringSubmatch(cell); match != nil {
		r.Priority = int(match[1][0] - '0')
	} else if priority, known := priorities[fold(cell)]; known {
		r.Priority = priority
	} else if cell != "" && cell != "-" {
		return doubt{words.New("import.unknown_priority", "value", Short(cell))}
	}
	return nil
}

// settlePriority is readPriority for a value that stands in no table.
func (f *File) settlePriority(r *Record, value string) {
	f.warnOf(r.Row, readPriority(r, value))
}
