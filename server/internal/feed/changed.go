package feed

import (
	"reflect"
	"strings"
)

// Changed names, as the API does, the fields in which two structs differ. It is empty, and not nil, if none does.
func Changed[T any](before, after T) []string {
	names := []string{}
	was, now := reflect.ValueOf(before), reflect.ValueOf(after)
	for _, field := range reflect.VisibleFields(was.Type()) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name != "version" && !reflect.DeepEqual(was.FieldByIndex(field.Index).Interface(), now.FieldByIndex(field.Index).Interface()) {
			names = append(names, name)
		}
	}
	return names
}
