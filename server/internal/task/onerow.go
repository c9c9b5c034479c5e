package task

import (
	"reflect"
	"strconv"
	"strings"

	"uix.su/teamboard/server/internal/call"
)

// storeOne queues the statement that inserts or updates one task, as most writes do. Naming only
// the columns that it sets costs PostgreSQL about half as much as unpacking a set of one from JSON.
func storeOne(tx *call.Tx, t *Task) {
	if t.isNew {
		names, places, values := t.row().columns(func(_ int, null bool) bool { return !null })
		tx.Queue("insert into tasks ("+names+") values ("+places+")", values...)
		return
	}
	now, before := t.row(), (&Task{State: t.stored, Texts: t.storedTexts, storedTexts: t.storedTexts}).row()
	a, b := reflect.ValueOf(now), reflect.ValueOf(before)
	names, places, values := now.columns(func(i int, _ bool) bool { return !reflect.DeepEqual(a.Field(i).Interface(), b.Field(i).Interface()) })
	if len(values) > 0 {
		tx.Queue("update tasks set ("+names+") = row("+places+") where key = $"+strconv.Itoa(len(values)+1), append(values, t.Key)...)
	}
}

// columns lists the wanted ones of a row's columns, with a placeholder and a value for each.
func (r row) columns(wanted func(field int, null bool) bool) (names, places string, values []any) {
	var nameList, placeList []string
	fields := reflect.ValueOf(r)
	for i, c := range rowColumns {
		null := c.omitsZero && fields.Field(i).IsZero()
		if !wanted(i, null) {
			continue
		}
		var value any
		if !null {
			value = fields.Field(i).Interface()
		}
		values = append(values, value)
		nameList, placeList = append(nameList, c.name), append(placeList, "$"+strconv.Itoa(len(values)))
	}
	return strings.Join(nameList, ", "), strings.Join(placeList, ", "), values
}

type column struct {
	name      string
	omitsZero bool
}

// rowColumns come from the JSON tags of row, so that one task and a set are stored alike.
var rowColumns = func() (all []column) {
	for field := range reflect.TypeFor[row]().Fields() {
		name, option, _ := strings.Cut(field.Tag.Get("json"), ",")
		all = append(all, column{name, option == "omitzero"})
	}
	return all
}()
