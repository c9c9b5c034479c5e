package call

import (
	"cmp"
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
)

type object = map[string]any

// Unchanged refuses an edit that would overwrite a value which its author has not seen.
// in is the edit, and thing is what it changes, as that is now. Both name a field alike in JSON.
func Unchanged(expected *api.Expected, in, thing any) error {
	if expected == nil {
		return nil
	}
	var wanted, now object
	if err := cmp.Or(recode(in, &wanted), recode(thing, &now)); err != nil {
		return err
	}
	// Otherwise a refusal would let the caller guess at fields that are not theirs to set.
	for _, name := range slices.Sorted(maps.Keys(*expected)) {
		if _, set := wanted[name]; !set {
			return words.Invalid("expect", "edit.not_set", "field", name)
		}
	}
	if field := firstChanged(*expected, wanted, now); field != "" {
		return words.New("edit.changed").Refusal(api.CodeConflict, Clip(field, 100))
	}
	return nil
}

// firstChanged passes over a field that already has the wanted value, since nothing would be lost there.
func firstChanged(read, wanted, now object) string {
	for _, name := range slices.Sorted(maps.Keys(read)) {
		next, set := wanted[name]
		if set && same(next, now[name]) {
			continue
		}
		inner, nested := read[name].(object)
		if !nested {
			if !same(read[name], now[name]) {
				return name
			}
			continue
		}
		innerWanted, _ := next.(object)
		innerNow, _ := now[name].(object)
		if field := firstChanged(inner, innerWanted, innerNow); field != "" {
			return name + "." + field
		}
	}
	return ""
}

// same takes an empty text for an absent one. An empty list is another matter: it may mean no project, where none means all.
func same(a, b any) bool {
	return reflect.DeepEqual(a, b) || (a == nil && b == "") || (a == "" && b == nil)
}

func recode(from any, to *object) error {
	encoded, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return json.Unmarshal(encoded, to)
}
