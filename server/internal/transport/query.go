package transport

import (
	"encoding/json"
	"net/url"
	"strconv"
	"unicode/utf8"

	"github.com/danielgtaylor/huma/v2"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
)

// queryInput turns a read's query string into the JSON that a POST would carry.
// A name that the schema lacks is passed on, for the pipeline to refuse.
func queryInput(spec *api.Spec, rawQuery string) ([]byte, error) {
	query, err := url.ParseQuery(rawQuery)
	if err != nil {
		return nil, words.Refuse(api.CodeInvalid, "request.query", "cause", words.New("request.query_escapes"))
	}
	properties := spec.InputSchema().Properties
	fields := make(map[string]any, len(query))
	for name, texts := range query {
		schema := properties[name]
		if schema == nil {
			fields[name] = texts[0]
			continue
		}
		if fields[name], err = queryField(name, schema, texts); err != nil {
			return nil, err
		}
	}
	return json.Marshal(fields)
}

func queryField(name string, schema *huma.Schema, texts []string) (any, error) {
	if schema.Type != huma.TypeArray {
		if len(texts) > 1 {
			return nil, words.Invalid(name, "input.repeated")
		}
		return queryValue(name, schema, texts[0])
	}
	items := make([]any, len(texts))
	for i, text := range texts {
		var err error
		if items[i], err = queryValue(name, schema.Items, text); err != nil {
			return nil, err
		}
	}
	return items, nil
}

func queryValue(name string, schema *huma.Schema, text string) (any, error) {
	switch schema.Type {
	case huma.TypeInteger:
		number, err := strconv.ParseInt(text, 10, 64)
		if err != nil {
			return nil, words.Invalid(name, "input.integer")
		}
		return number, nil
	case huma.TypeBoolean:
		flag, err := strconv.ParseBool(text)
		if err != nil {
			return nil, words.Invalid(name, "input.boolean")
		}
		return flag, nil
	}
	// Marshalling would silently replace the bad bytes.
	if !utf8.ValidString(text) {
		return nil, words.Invalid(name, "input.utf8")
	}
	return text, nil
}
