package api

import (
	"encoding/json"
	"reflect"

	"github.com/danielgtaylor/huma/v2"
)

// RouteWordings serves the catalogue of wordings, when followed by a language and ".json".
const RouteWordings = "/api/v1/wordings/"

// Wording names the tracker's own words in a text that stands beside it in English, so that a reader can have them
// in another language. It holds its JSON, which keeps the types that have one comparable. The zero value names nothing.
type Wording struct{ encoded string }

type wording struct {
	Key  string            `json:"key" doc:"A key in /api/v1/wordings/ru.json"`
	Args map[string]string `json:"args,omitempty" doc:"The values in the wording"`
}

// NewWording makes a wording from its key and its values.
func NewWording(key string, args map[string]string) Wording {
	if key == "" {
		return Wording{}
	}
	encoded, _ := json.Marshal(wording{key, args}) // Strings always encode.
	return Wording{string(encoded)}
}

// Parts returns the key and the values.
func (w Wording) Parts() (key string, args map[string]string) {
	var parts wording
	_ = json.Unmarshal([]byte(w.encoded), &parts) // Only the zero value fails, and it has no parts.
	return parts.Key, parts.Args
}

// IsZero reports a wording that names nothing.
func (w Wording) IsZero() bool { return w.encoded == "" }

// MarshalJSON implements json.Marshaler.
func (w Wording) MarshalJSON() ([]byte, error) {
	if w.IsZero() {
		return []byte("{}"), nil
	}
	return []byte(w.encoded), nil
}

// UnmarshalJSON implements json.Unmarshaler. A string is text that has no translation, as earlier versions stored it.
func (w *Wording) UnmarshalJSON(data []byte) error {
	var text string
	if len(data) > 0 && data[0] == '"' && json.Unmarshal(data, &text) == nil {
		if *w = (Wording{}); text != "" {
			*w = NewWording("plain", map[string]string{"text": text})
		}
		return nil
	}
	var parts wording
	err := json.Unmarshal(data, &parts)
	*w = NewWording(parts.Key, parts.Args)
	return err
}

// Schema implements huma.SchemaProvider.
func (Wording) Schema(r huma.Registry) *huma.Schema {
	return r.Schema(reflect.TypeFor[wording](), true, "")
}
