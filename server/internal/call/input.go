package call

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/danielgtaylor/huma/v2"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/jsonsize"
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
		return nil, api.Errorf(api.CodeTooLarge, "a request holds at most 1 MiB; upload long content as a file")
	}
	if !utf8.Valid(raw) {
		return nil, api.Errorf(api.CodeInvalid, "the request is not valid UTF-8")
	}
	if err := jsonsize.Request.Check(raw); err != nil {
		return nil, err
	}
	var value any
	if err := json.Unmarshal(raw, &value); err != nil {
		return nil, api.Errorf(api.CodeInvalid, "the request is not valid JSON: %s", Clip(err.Error(), 200))
	}
	fields, ok := value.(map[string]any)
	if !ok {
		return nil, api.Errorf(api.CodeInvalid, "the request must be a JSON object")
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
			if err := CheckText("a field's name", name); err != nil {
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
		return api.Invalid(field, "is longer than 256 KiB; attach it as a file")
	case strings.ContainsRune(text, 0):
		return api.Invalid(field, "must not contain the NUL character")
	case !utf8.ValidString(text):
		return api.Invalid(field, "is not valid UTF-8")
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

// describe names the fields of the first few faults.
func describe(faults []error) *api.Error {
	var problem *api.Error
	for _, fault := range faults[:min(len(faults), 3)] {
		detail, ok := errors.AsType[*huma.ErrorDetail](fault)
		if !ok {
			detail = &huma.ErrorDetail{Message: fault.Error()}
		}
		field, message := Clip(detail.Location, 100), Clip(detail.Message, 300)
		if rest, missing := strings.CutPrefix(message, "expected required property "); missing {
			field, message = strings.TrimPrefix(field+"."+strings.TrimSuffix(rest, " to be present"), "."), "is required"
		} else if message == "unexpected property" {
			message = "is not a field of this operation"
		}
		if problem == nil {
			problem = api.Invalid(field, "%s", message)
		} else {
			problem.Detail += "; " + field + ": " + message
		}
	}
	return problem
}

// decode catches the little that a schema lets through, such as a number too big for its field.
func decode(raw []byte, in any) error {
	err := json.Unmarshal(raw, in)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return api.Invalid(mismatch.Field[strings.LastIndex(mismatch.Field, ".")+1:], "cannot hold %s", Clip(mismatch.Value, 100))
	} else if err != nil {
		return api.Errorf(api.CodeInvalid, "%s", Clip(err.Error(), 300))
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
			return nil, api.Invalid(field, "each must be one line of 1 to 100 characters")
		}
		if !slices.Contains(clean, name) {
			clean = append(clean, name)
		}
	}
	return clean, nil
}
