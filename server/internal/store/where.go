package store

import (
	"strconv"
	"strings"
)

// Where builds the condition of a list whose filters are optional. One sqlc
// query for all of their combinations would share one plan, which suits none.
type Where struct {
	conditions []string
	// Args are the query's parameters so far.
	Args []any
}

// And adds a condition in which each ? stands for the next of args.
func (w *Where) And(condition string, args ...any) {
	for _, arg := range args {
		condition = strings.Replace(condition, "?", w.Arg(arg), 1)
	}
	w.conditions = append(w.conditions, condition)
}

// Equal requires column to hold value, unless value is empty.
func (w *Where) Equal(column, value string) {
	if value != "" {
		// Spelling out "not empty" lets a cached plan use a partial index.
		w.And(column+" = ? and "+column+" <> ''", value)
	}
}

// Within requires the project column to be one of projects or empty; nil allows all.
func (w *Where) Within(projects []string) {
	if projects != nil {
		w.And("(project = any(?) or project = '')", projects)
	}
}

// Arg adds a parameter and returns its placeholder.
func (w *Where) Arg(value any) string {
	w.Args = append(w.Args, value)
	return "$" + strconv.Itoa(len(w.Args))
}

// String returns the conditions, joined.
func (w *Where) String() string {
	if len(w.conditions) == 0 {
		return "true"
	}
	return strings.Join(w.conditions, " and ")
}
