package cli

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/danielgtaylor/huma/v2"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/jsonsize"
)

// freeText names the lists whose items may hold commas.
var freeText = []string{"options", "args"}

// field is one input field as a flag. It implements pflag.Value.
type field struct {
	path   []string
	schema *huma.Schema
	given  bool
	value  any
}

func (f *field) name() string { return hyphenate(strings.Join(f.path, ".")) }

func (f *field) String() string { return "" }

func (f *field) Type() string {
	switch {
	case f.isPairs():
		return "key=value"
	case f.isJSON():
		return "json"
	case f.schema.Format == "date-time":
		return "time"
	}
	return cmp.Or(map[string]string{huma.TypeArray: "list", huma.TypeBoolean: "bool", huma.TypeInteger: "int"}[f.schema.Type], f.schema.Type)
}

func (f *field) Set(text string) (err error) {
	f.given = true
	switch {
	case !utf8.ValidString(text):
		return errors.New("the text is not UTF-8")
	case f.isJSON():
		if err := jsonsize.Request.Check([]byte(text)); err != nil {
			return err
		}
		if !decodeJSON([]byte(text), &f.value) {
			return errors.New("give JSON")
		}
	case f.isPairs():
		return f.addPair(text)
	case f.schema.Type == huma.TypeArray:
		return f.addItems(text)
	case f.name() == "since" && f.schema.Format == "date-time":
		f.value, err = parseSince(text)
	default:
		f.value, err = parseScalar(f.schema, text)
	}
	return err
}

func (f *field) isPairs() bool {
	values, isMap := f.schema.AdditionalProperties.(*huma.Schema)
	return isMap && values.Type == huma.TypeString
}

func (f *field) isJSON() bool {
	return f.schema.Type == huma.TypeObject && !f.isPairs() || f.schema.Type == huma.TypeArray && resolve(f.schema.Items).Type == huma.TypeObject
}

func (f *field) addPair(text string) error {
	key, value, ok := strings.Cut(text, "=")
	if !ok {
		return errors.New("give key=value")
	}
	pairs, _ := f.value.(map[string]any)
	if pairs == nil {
		pairs = map[string]any{}
	}
	pairs[key], f.value = value, pairs
	return nil
}

// addItems adds to a list. An empty text gives the empty list.
func (f *field) addItems(text string) error {
	earlier, _ := f.value.([]any)
	items := append([]any{}, earlier...)
	pieces := []string{text}
	if !slices.Contains(freeText, f.path[len(f.path)-1]) {
		pieces = strings.FieldsFunc(text, func(r rune) bool { return r == ',' })
		for i, piece := range pieces {
			pieces[i] = strings.TrimSpace(piece)
		}
	}
	for _, piece := range pieces {
		item, err := parseScalar(f.schema.Items, piece)
		if err != nil {
			return err
		}
		items = append(items, item)
	}
	f.value = items
	return nil
}

// parseSince takes a time, a day, or how long ago that was.
func parseSince(text string) (time.Time, error) {
	if ago, err := time.ParseDuration(text); err == nil && ago >= 0 {
		return time.Now().Add(-ago), nil
	}
	if days, err := strconv.ParseUint(strings.TrimSuffix(text, "d"), 10, 16); err == nil && strings.HasSuffix(text, "d") {
		return time.Now().AddDate(0, 0, -int(days)), nil
	}
	if day, err := time.ParseInLocation(time.DateOnly, text, time.Local); err == nil {
		return day, nil
	}
	at, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return at, errors.New("give a day such as 2026-03-01, a time such as 2026-03-01T18:00:00Z, or how long ago, such as 12h or 2d")
	}
	return at, nil
}

func parseScalar(schema *huma.Schema, text string) (any, error) {
	switch schema.Type {
	case huma.TypeBoolean:
		if value, err := strconv.ParseBool(text); err == nil {
			return value, nil
		}
		return nil, errors.New("give true or false")
	case huma.TypeInteger:
		if value, err := strconv.ParseInt(text, 10, 64); err == nil {
			return value, nil
		}
		return nil, errors.New("give a whole number")
	case huma.TypeNumber:
		if value, err := strconv.ParseFloat(text, 64); err == nil && !math.IsNaN(value) && !math.IsInf(value, 0) {
			return value, nil
		}
		return nil, errors.New("give a number")
	}
	if choices := choices(schema); choices != nil && !slices.Contains(choices, text) {
		return nil, fmt.Errorf("give one of %s", strings.Join(choices, ", "))
	}
	return text, nil
}

// choices lists the values that a field, or each of its items, may have.
func choices(schema *huma.Schema) []string {
	if schema.Items != nil {
		schema = schema.Items
	}
	var values []string
	for _, value := range schema.Enum {
		if value != nil {
			values = append(values, fmt.Sprint(value))
		}
	}
	return values
}

func resolve(schema *huma.Schema) *huma.Schema {
	if schema.Ref != "" {
		return api.Schemas().SchemaFromRef(schema.Ref)
	}
	return schema
}
