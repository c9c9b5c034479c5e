package mirror

import (
	"regexp"
	"strings"
	"sync"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
)

// The bridge adds paragraphs of its own to what people send. These find them again in a stored message, which another
// bridge may have written, or this one in another language.
var (
	passedOn = anyWording(func(value string) words.Phrase { return words.New("room.passed_on", "person", value, "origin", value) })
	remarks  = anyWording(fileInRoom, lateMark, func(string) words.Phrase { return words.New("room.unreadable_mark") })
	// lasting are the remarks that stay true when their message is edited.
	lasting = anyWording(fileInRoom, lateMark)
	// answerFiles is how the tracker names an answer's files after its words.
	answerFiles = regexp.MustCompile(`(?:^|\n)(📎 .*)$`)
)

func fileInRoom(file string) words.Phrase { return words.New("room.file_in_room", "file", file) }
func lateMark(time string) words.Phrase   { return words.New("room.late_mark", "time", time) }

// keepingRemarks adds to a message's new words what stood after its old ones, and was never in the chat for its sender to edit.
func keepingRemarks(text, old string, answersWithFiles bool) string {
	kept := lasting().FindAllString(old, -1)
	if named := answerFiles.FindStringSubmatch(old); named != nil && answersWithFiles {
		kept = append(kept, named[1])
	}
	typed := text
	for _, remark := range kept {
		if !strings.HasPrefix(remark, "> ") && !strings.Contains(typed, remark) {
			text = strings.TrimSpace(text + "\n\n" + remark)
		}
	}
	return text
}

// anyWording matches a line that is one of these phrases, with any values. It is made on first use, or every command would load all wordings as it starts.
func anyWording(phrases ...func(value string) words.Phrase) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp {
		const value = "VALUE"
		var patterns []string
		for _, phrase := range phrases {
			for _, language := range []string{api.LangEnglish, api.LangRussian} {
				patterns = append(patterns, strings.ReplaceAll(regexp.QuoteMeta(phrase(value).In(language)), value, ".*"))
			}
		}
		return regexp.MustCompile(`(?m)^(?:> )?(?:` + strings.Join(patterns, "|") + `)$`)
	})
}

var quoteSign = regexp.MustCompile(`(?m)^> ?`)

// unwrap takes what was passed on out of the quotation in which it is stored, and reports whether a message is such a one.
func unwrap(message api.Event) (text string, wasPassedOn bool) {
	heading, rest, _ := strings.Cut(message.Data.Text, "\n")
	if message.Data.Guest == "" || !passedOn().MatchString(heading) {
		return message.Data.Text, false
	}
	return strings.TrimSpace(quoteSign.ReplaceAllString(rest, "")), true
}
