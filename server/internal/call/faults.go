package call

import (
	"errors"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/validation"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
)

// schemaFaults words the validator's messages, by their format. An argument takes what stands in the place of the format's verb.
var schemaFaults = []struct{ format, key, argument string }{
	{validation.MsgUnexpectedProperty, "input.unknown_field", ""},
	{validation.MsgExpectedBoolean, "input.boolean", ""},
	{validation.MsgExpectedInteger, "input.integer", ""},
	{validation.MsgExpectedNumber, "input.number", ""},
	{validation.MsgExpectedString, "input.string", ""},
	{validation.MsgExpectedArray, "input.array", ""},
	{validation.MsgExpectedObject, "input.object", ""},
	{validation.MsgExpectedRFC3339DateTime, "input.date_time", ""},
	{validation.MsgExpectedOneOf, "input.one_of", "values"},
	{validation.MsgExpectedMinimumNumber, "input.minimum", "limit"},
	{validation.MsgExpectedMaximumNumber, "input.maximum", "limit"},
	{"expected length >= 1", "input.blank", ""},
	{validation.MsgExpectedMinLength, "input.min_length", "count"},
	{validation.MsgExpectedMaxLength, "input.max_length", "count"},
	{validation.MsgExpectedMinItems, "input.min_items", "count"},
	{validation.MsgExpectedMaxItems, "input.max_items", "count"},
	// These follow the patterns of package api.
	{"expected string to be a letter, then 1 to 9 letters or digits", "input.project_key", ""},
	{"expected string to be a letter, then up to %d letters, digits or hyphens", "input.slug", "limit"},
	{"expected string to be a time such as %s", "input.clock", "example"},
	{"expected string to be lower-case letters", "input.lower_case", ""},
	{"expected string to be service:account, such as telegram:123 or gitea:login", "input.identity", ""},
	{`expected string to match pattern ^\S+$`, "input.no_spaces", ""},
}

// describe names the fields of the first few faults.
func describe(faults []error) *api.Error {
	field, first := wordFault(faults[0])
	all := []words.Phrase{first}
	for _, fault := range faults[1:min(len(faults), 3)] {
		other, also := wordFault(fault)
		all = append(all, words.New("input.also", "field", other, "fault", also))
	}
	return words.Join(" ", all...).Refusal(api.CodeInvalid, field)
}

func wordFault(fault error) (field string, why words.Phrase) {
	detail, ok := errors.AsType[*huma.ErrorDetail](fault)
	if !ok {
		detail = &huma.ErrorDetail{Message: fault.Error()}
	}
	field, message := Clip(detail.Location, 100), Clip(detail.Message, 300)
	if missing, ok := fits(message, validation.MsgExpectedRequiredProperty); ok {
		return strings.TrimPrefix(field+"."+missing, "."), words.New("input.required")
	}
	for _, known := range schemaFaults {
		if value, ok := fits(message, known.format); ok && known.argument == "" {
			return field, words.New(known.key)
		} else if ok {
			return field, words.New(known.key, known.argument, value)
		}
	}
	return field, words.New("input.other", "cause", message)
}

// fits matches a message against a format with at most one verb, and returns what stands in its place.
func fits(message, format string) (value string, ok bool) {
	before, after, hasVerb := strings.Cut(format, "%")
	if !hasVerb {
		return "", message == format
	}
	value, begins := strings.CutPrefix(message, before)
	value, ends := strings.CutSuffix(value, after[1:])
	return value, begins && ends
}
