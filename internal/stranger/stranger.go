// Package stranger quotes what somebody outside the team wrote, for the tracker and the chat bridges.
package stranger

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The limits, in characters. A description goes into a prompt whole.
const (
	MaxTitle = 180
	MaxText  = 20_000
)

var (
	lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\v", "\n", "\f", "\n", "\u0085", "\n", "\u2028", "\n", "\u2029", "\n")
	colours  = regexp.MustCompile("\x1b\\[[0-9;]*[A-Za-z]")
	// quoteMarks are those that could pass for the end of a title's quotation.
	quoteMarks = regexp.MustCompile(`["“”„‟″‶〝〞〟＂❝❞ʺˮ]`)
)

// Clean leaves one kind of line end, and drops the characters that a model or a terminal would act on while a person sees nothing.
func Clean(text string) string {
	text = strings.Map(func(r rune) rune {
		const firstTag, lastTag = 0xE0000, 0xE007F
		if r != '\n' && r != '\t' && (unicode.In(r, unicode.Cc, unicode.Bidi_Control) || r >= firstTag && r <= lastTag || r == '\u200b' || r == '\ufeff') {
			return -1
		}
		return r
	}, lineEnds.Replace(colours.ReplaceAllString(text, "")))
	return strings.TrimRightFunc(strings.TrimLeft(text, "\n"), unicode.IsSpace)
}

// Line is Clean for a text of one line.
func Line(text string) string { return strings.Join(strings.Fields(Clean(text)), " ") }

// Heading is a title in quotation marks, after the source that it came from.
func Heading(source, title string) string {
	line := []rune(Line(title))
	if len(line) > MaxTitle {
		line = append(line[:MaxTitle-1], '…')
	}
	return source + ": “" + defuse(quoteMarks.ReplaceAllString(string(line), "'")) + "”"
}

// Body is a text that hides nothing from a person who reads it as Markdown.
func Body(text string) string { return showDefinitions(bounded(Clean(text))) }

// Quote is Body as a block quotation, which no line of it can leave.
func Quote(text string) string { return "> " + strings.ReplaceAll(Body(text), "\n", "\n> ") }

func bounded(text string) string {
	if all := []rune(text); len(all) > MaxText {
		return fmt.Sprintf("%s\n\n… (%d more characters are left out)", string(all[:MaxText]), len(all)-MaxText)
	}
	return text
}

var (
	labelStart = regexp.MustCompile(`(?m)^([-+*>.)\d \t]*)\[`)
	// A label may span lines. Once its bracket is escaped, one that an earlier line has left open starts the label, so the match has those too.
	definition = regexp.MustCompile(`(?:` + labelStart.String() + `(?:[^\[\]\\]|\\(?s:.))*)+\]:`)
)

// showDefinitions escapes Markdown's definitions. That of a link is hidden from a person, and a footnote is shown outside the quotation.
func showDefinitions(text string) string {
	return definition.ReplaceAllStringFunc(text, func(found string) string { return labelStart.ReplaceAllString(found, `$1\[`) })
}

// forgeCommand is what a forge obeys in a commit's message or a pull request's title: "fixes #3" closes an issue, and "[skip ci]" runs no tests.
var forgeCommand = regexp.MustCompile(`(?i)\b(?:clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)|reopen(?:s|ed)?)[:\s]+[(\[]?(?:\S*[#!]\d|gh-\d|https?://)` +
	`|(?:skip|no)[ _-](?:ci|actions)\]|(?:ci|actions)[ _-]skip\]`)

// defuse breaks such a word with a joiner that takes no room, since a title ends up in commits that the tracker's account makes.
func defuse(title string) string {
	return forgeCommand.ReplaceAllStringFunc(title, func(command string) string {
		_, first := utf8.DecodeRuneInString(command)
		return command[:first] + "\u2060" + command[first:]
	})
}
