package format

import (
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
)

// signs are what a file says about a task's state, beside the name of its status.
type signs struct {
	// category and resolution are Jira's. Its statuses have any names, and each belongs to one of three categories.
	category, resolution string
	// completed is a tick, as in Asana, which holds in whatever section the task lies.
	completed bool
	// resolved is a date, which Jira may keep after a task is reopened.
	resolved bool
	archived bool
	// unheld says that something which held the task back could not be read.
	unheld bool
}

var archivedOpen = words.New("import.archived")

// settleStatus replaces the file's own word with a status.
func (f *File) settleStatus(r *Record) {
	name, s := string(r.Status), r.signs
	status, known := statusNamed(name)
	category, categorised := statuses[fold(s.category)]
	categorised = categorised && s.category != ""
	resolution, resolutionKnown := statuses[fold(s.resolution)]
	abandoned := status == api.StatusCancelled || resolution == api.StatusCancelled || givenUp[fold(name)] || givenUp[fold(s.resolution)]
	if !resolutionKnown && !givenUp[fold(s.resolution)] {
		f.Warn(r.Row, words.New("import.unknown_resolution", "value", Short(s.resolution)))
	}

	closed := status.Closed()
	if categorised {
		closed = category.Closed()
	} else if !known || name == "" {
		closed = s.resolved || resolution.Closed() || givenUp[fold(s.resolution)]
	}
	switch closed = closed || s.completed; {
	case closed && abandoned:
		status = api.StatusCancelled
	case closed:
		status = api.StatusDone
	case s.archived:
		status = api.StatusCancelled
		f.Warn(r.Row, archivedOpen)
	case !known:
		status = api.StatusBacklog
		f.Warn(r.Row, words.New("import.unknown_status", "value", Short(name)))
	case status.Closed() || s.unheld || (categorised && category != api.StatusTodo):
		status = api.StatusBacklog
	}
	r.Status, r.signs = status, signs{}
}

// statusNamed also knows a list that has a remark in its name, as "Done (March)" has.
func statusNamed(name string) (status api.Status, known bool) {
	if fold(name) == "" {
		return api.StatusBacklog, strings.Trim(name, "-–— \n") == ""
	}
	if status, known = statuses[fold(name)]; known {
		return status, true
	}
	if at := strings.IndexAny(name, "(["); at > 0 && fold(name[:at]) != "" {
		status, known = statuses[fold(name[:at])]
	}
	return status, known
}

func readCompleted(r *Record, cell string) (err error) {
	ticked, err := readTick(cell)
	r.signs.completed = r.signs.completed || ticked
	return err
}

func readResolved(r *Record, cell string) (err error) {
	r.signs.resolved, err = readTick(cell)
	return err
}

func readArchived(r *Record, cell string) (err error) {
	r.signs.archived, err = readTick(cell)
	return err
}

// readTick reads a yes, a no, or the date when something happened, in whatever form.
func readTick(cell string) (bool, error) {
	if ticked, known := answers[fold(cell)]; known {
		return ticked || strings.ContainsAny(cell, "✓✔✅☑+"), nil
	}
	if _, isDate := readDate(cell); isDate || dateLike.MatchString(cell) {
		return true, nil
	}
	return false, doubt{words.New("import.unknown_tick", "value", Short(cell))}
}
