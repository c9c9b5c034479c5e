package words

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"uix.su/teamboard/api"
)

// maxValue bounds a value in a refusal, in characters, since it may repeat the caller's input.
const maxValue = 200

// Refuse makes a refusal from a key, followed by names and values in turn. A long string is cut short.
func Refuse(code api.Code, key string, pairs ...any) *api.Error {
	return New(key, clipped(pairs)...).Refusal(code, "")
}

// Invalid refuses one input field by name.
func Invalid(field, key string, pairs ...any) *api.Error {
	return New(key, clipped(pairs)...).Refusal(api.CodeInvalid, field)
}

// Refusal refuses with the phrase. The field at fault may be empty.
func (p Phrase) Refusal(code api.Code, field string) *api.Error {
	refusal := api.Errorf(code, "")
	refusal.Key, refusal.Args, refusal.Field = p.Key, p.APIArgs(), field
	refusal.Detail = Reader{}.detail(p, field)
	return refusal
}

func clipped(pairs []any) []any {
	short := make([]any, len(pairs))
	for i, value := range pairs {
		if text, ok := value.(string); ok && utf8.RuneCountInString(text) > maxValue {
			value = string([]rune(text)[:maxValue-1]) + "…"
		}
		short[i] = value
	}
	return short
}

// Reader is whom a refusal is worded for. The zero value is a program that reads English.
type Reader struct {
	Language string
	// Person is set for somebody who sees a screen and not the API. They get a field's label in place of its name, and no hint.
	Person bool
}

// Word returns a copy of the refusal with its detail for this reader. One with no known wording stays as it is.
func (r Reader) Word(refusal *api.Error) *api.Error {
	p := Phrase{Key: refusal.Key, Args: refusal.Args.Map()}
	if !p.Known() {
		return refusal
	}
	worded := *refusal
	worded.Detail = r.detail(p, refusal.Field)
	return &worded
}

// detail puts a hint after a semicolon, where the MCP server looks for the names of operations.
func (r Reader) detail(p Phrase, field string) string {
	text := p.In(r.Language)
	if hint, ok := (Phrase{p.Key + hintSuffix, p.Args}).render(r.Language, 0); ok && !r.Person {
		text = strings.TrimSuffix(text, ".") + "; " + hint
	}
	if field == "" {
		return text
	}
	if r.Person {
		field = label(field, r.Language)
	}
	// Russian goes on in lower case after a colon.
	if first, size := utf8.DecodeRuneInString(text); unicode.Is(unicode.Cyrillic, first) && r.Language == api.LangRussian {
		text = string(unicode.ToLower(first)) + text[size:]
	}
	return field + ": " + text
}

var lastName = regexp.MustCompile(`(\w+)(?:\[\d+\])*$`)

// label names a field, such as tasks[2].title, as a form does.
func label(field, language string) string {
	if name := lastName.FindStringSubmatch(field); name != nil {
		if text, ok := localize(language, "field."+name[1], nil); ok {
			return text
		}
	}
	return field
}
