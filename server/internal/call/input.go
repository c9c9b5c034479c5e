package call

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/danielgtaylor/huma/v2"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/jsonsize"
	"uix.su/teamboard/internal/words"
)

// input is a request's JSON object, known to fit its operation's schema.
type input struct {
	raw    []byte
	fields map[string]any
}

func validate(spec *api.Spec, raw []byte) (*input, error) {
	if trimmed := bytes.TrimSpace(raw); len(trimmed) == 0 || string(trimmed) == "null" {
		raw = []byte("{}")
	}
	if len(raw) > api.MaxRequestBytes {
		return nil, words.Refuse(api.CodeTooLarge, "request.too_large", "limit", api.MaxRequestBytes>>10)
	}
	if !utf8.Valid(raw) {
		return nil, words.Refuse(api.CodeInvalid, "request.not_json")
	}
	if err := jsonsize.Request.Check(raw); err != nil {
		return nil, err
	}
	var value any
	if err := json.Unmarshal(raw, &value); err != nil {
		return nil, words.Refuse(api.CodeInvalid, "request.broken_json", "cause", syntaxFault(raw, err))
	}
	fields, ok := value.(map[string]any)
	if !ok {
		return nil, words.Refuse(api.CodeInvalid, "request.not_object")
	}
	if err := checkValue("", value); err != nil {
		return nil, err
	}
	var faults huma.ValidateResult
	huma.Validate(api.Schemas(), spec.InputSchema(), huma.NewPathBuffer(nil, 0), huma.ModeWriteToServer, value, &faults)
	if len(faults.Errors) > 0 {
		return nil, describe(faults.Errors)
	}
	return &input{raw: raw, fields: fields}, nil
}

// syntaxFault says where JSON breaks, since the decoder's own words are English.
func syntaxFault(raw []byte, err error) words.Phrase {
	syntax, ok := errors.AsType[*json.SyntaxError](err)
	if !ok {
		return words.New("request.json_number") // nothing else fails in well-formed JSON
	}
	if errors.Is(json.NewDecoder(bytes.NewReader(raw)).Decode(new(any)), io.ErrUnexpectedEOF) {
		return words.New("request.json_short")
	}
	at := min(max(int(syntax.Offset)-1, 0), len(raw))
	return words.New("request.json_at", "position", utf8.RuneCount(raw[:at])+1, "text", Clip(string(raw[at:]), 20))
}

func checkValue(field string, value any) error {
	switch v := value.(type) {
	case string:
		return CheckText(field, v)
	case []any:
		for _, item := range v {
			if err := checkValue(field, item); err != nil {
				return err
			}
		}
	case map[string]any:
		for name, item := range v {
			if err := CheckText("", name); err != nil {
				return err
			}
			if err := checkValue(Clip(name, 100), item); err != nil {
				return err
			}
		}
	}
	return nil
}

// CheckText refuses text that is too long or that PostgreSQL cannot store.
func CheckText(field, text string) error {
	switch {
	case len(text) > api.MaxTextBytes:
		return words.Invalid(field, "input.long_text")
	case strings.ContainsRune(text, 0):
		return words.Invalid(field, "input.nul")
	case !utf8.ValidString(text):
		return words.Invalid(field, "input.utf8")
	}
	return nil
}

// Clip shortens text to at most limit characters.
func Clip(text string, limit int) string {
	if utf8.RuneCountInString(text) <= limit {
		return text
	}
	return string([]rune(text)[:limit-1]) + "…"
}

// decode catches the little that a schema lets through, such as a number too big for its field.
func decode(raw []byte, in any) error {
	err := json.Unmarshal(raw, in)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return words.Invalid(mismatch.Field[strings.LastIndex(mismatch.Field, ".")+1:], "input.wrong_value", "value", Clip(mismatch.Value, 100))
	} else if date, ok := errors.AsType[*time.ParseError](err); ok {
		return words.Refuse(api.CodeInvalid, "input.wrong_value", "value", date.Value)
	} else if err != nil {
		return words.Refuse(api.CodeInvalid, "input.other", "cause", err.Error())
	}
	return nil
}

// hash identifies the input whatever the order of its fields, and wherever its key was sent.
func (in *input) hash(operation string) []byte {
	canonical := in.raw
	if in.fields != nil {
		fields := maps.Clone(in.fields)
		delete(fields, "idempotency_key")
		canonical, _ = json.Marshal(fields) // it was decoded from JSON
	}
	sum := sha256.Sum256(append([]byte(operation+"\n"), canonical...))
	return sum[:]
}

// Names trims a list of labels, capabilities or commands, and drops repeats. The result is never nil.
func Names(field string, names []string) ([]string, error) {
	clean := make([]string, 0, len(names))
	for _, name := range names {
		name = strings.TrimSpace(name)
		if name == "" || utf8.RuneCountInString(name) > 100 || strings.ContainsFunc(name, unicode.IsControl) {
			return nil, words.Invalid(field, "input.names")
		}
		if !slices.Contains(clean, name) {
			clean = append(clean, name)
		}
	}
	return clean, nil
}
