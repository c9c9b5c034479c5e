package mirror

import (
	"maps"
	"regexp"
	"strings"

	"uix.su/teamboard/internal/words"
)

// Dialect is how people on one service address the bot.
type Dialect struct {
	// Prefix starts a command, such as "/".
	Prefix string
	// Connect is the command that takes the set-up code.
	Connect string
	// Threads says that replies form flat threads, in which each task gets its own.
	Threads bool
	// Reactions says that people choose by a reaction or a reply, and that Service.Acknowledge can show them nothing.
	Reactions bool
	// Markdown says that the service shows what people type as Markdown, where a quotation lasts until an empty line.
	Markdown bool
}

// commandInWording matches the slash with which the catalogue writes a command.
var commandInWording = regexp.MustCompile(`(^|\s)/([a-z])`)

// word puts a phrase into a language, with its commands as they are typed on this service.
func (d Dialect) word(says words.Phrase, language string) string {
	// A value may be a person's text, whose slashes stay. No value holds a NUL.
	says.Args = maps.Clone(says.Args)
	for name, value := range says.Args {
		says.Args[name] = strings.ReplaceAll(value, "/", "\x00")
	}
	text := commandInWording.ReplaceAllString(says.In(language), "${1}"+d.Prefix+"${2}")
	return strings.ReplaceAll(text, "\x00", "/")
}
