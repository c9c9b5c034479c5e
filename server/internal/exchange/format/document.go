package format

import (
	"errors"
	"strings"

	"github.com/tidwall/gjson"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/jsonsize"
	"uix.su/teamboard/internal/words"
)

// readJSON tells one document that holds a whole board from JSON Lines.
func (f *File) readJSON(text string) error {
	var read func(gjson.Result) error
	switch {
	case gjson.Get(text, "cards").IsArray():
		read = f.readTrello
	case gjson.Get(text, "data").IsArray() && !gjson.Get(text, "title").Exists():
		read = f.readAsana
	default:
		return f.readLines(text)
	}
	if err := checkSize(documentLimits, []byte(text)); err != nil {
		return words.Of(err).Refusal(api.CodeInvalid, "")
	}
	if !gjson.Valid(text) {
		return words.Refuse(api.CodeInvalid, "import.broken_document")
	}
	return read(gjson.Parse(text))
}

// checkSize names the field at fault in the phrase itself, since it is no field of the request.
func checkSize(limits jsonsize.Limits, data []byte) error {
	if problem, ok := errors.AsType[*api.Error](limits.Check(data)); ok {
		return words.Join(": ", words.Plain(problem.Field), words.Of(problem))
	}
	return nil
}

// ignoreFilled notes those of an object's unread fields that hold something.
func (f *File) ignoreFilled(object gjson.Result, names ...string) {
	for _, name := range names {
		if strings.Trim(object.Get(name).String(), "[] \n") != "" {
			f.ignore(name)
		}
	}
}

// section is what has no field of its own, as a part of the description.
func section(heading, text string) string {
	if text = strings.TrimSpace(text); text == "" {
		return ""
	}
	return "\n\n## " + heading + "\n\n" + text
}
