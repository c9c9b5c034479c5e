package mirror

import (
	"regexp"

	"uix.su/teamboard/api"
)

var placeholder = regexp.MustCompile(`\{\w+\}`)

// translate words a notice or an Ask of the tracker's own in the room's language.
// The English text serves for a code, or a set of values, that this bridge does not know.
func (s *session) translate(code string, args map[string]string, english string) string {
	wording, known := russianNotices[code]
	text := placeholder.ReplaceAllStringFunc(wording, func(name string) string {
		value, given := args[name[1:len(name)-1]]
		known = known && given
		return value
	})
	if !known || s.settings().Language != api.LangRussian {
		return english
	}
	return text
}

var russianNotices = map[string]string{
	"callback_failed": "Доставка событий для {member} на {host} остановлена: {error}. Возобновите её в настройках.",
}
