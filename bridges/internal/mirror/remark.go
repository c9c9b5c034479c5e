package mirror

import (
	"regexp"
	"strings"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
)

// The bridge adds paragraphs of its own to what people send. These find them again in a stored message, which another
// bridge may have written, or this one in another language.
var (
	passedOn = anyWording(func(value string) words.Phrase { return words.New("room.passed_on", "person", value, "origin", value) })
	remarks  = anyWording(
		func(value string) words.Phrase { return words.New("room.file_in_room", "file", value) },
		func(value string) words.Phrase { return words.New("room.late_mark", "time", value) },
		func(string) words.Phrase { return words.New("room.unreadable_mark") })
)

// anyWording matches a line that is one of these phrases, with any values.
func anyWording(phrases ...func(value string) words.Phrase) *regexp.Regexp {
	const value = "VALUE"
	var patterns []string
	for _, phrase := range phrases {
		for _, language := range []string{api.LangEnglish, api.LangRussian} {
			patterns = append(patterns, strings.ReplaceAll(regexp.QuoteMeta(phrase(value).In(language)), value, ".*"))
		}
	}
	return regexp.MustCompile(`(?m)^(?:> )?(?:` + strings.Join(patterns, "|") + `)$`)
}

var quoteSign = regexp.MustCompile(`(?m)^> ?`)

// unwrap takes what was passed on out of the quotation in which it is stored, and reports whether a message is such a one.
func unwrap(message api.Event) (text string, wasPassedOn bool) {
	heading, rest, _ := strings.Cut(message.Data.Text, "\n")
	if message.Data.Guest == "" || !passedOn.MatchString(heading) {
		return message.Data.Text, false
	}
	return strings.TrimSpace(quoteSign.ReplaceAllString(rest, "")), true
}
