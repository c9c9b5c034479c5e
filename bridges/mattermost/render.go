package mattermost

import (
	"regexp"
	"strings"

	"uix.su/teamboard/bridges/internal/richtext"
)

// joiner has no width. It breaks up what a backslash does not: the server finds mentions after it has undone escapes.
const joiner = "\u2060"

var (
	backslashed = regexp.MustCompile("[\\\\`*_~|\\[\\]]|!$")
	// broken matches the start of a mention, a tag, an entity or an emoji's name.
	broken = regexp.MustCompile(`@|<[A-Za-z/!?]|&#?\w+;|:[\w+-]*[A-Za-z][\w+-]*:`)
	// lineMarker matches the start of a heading, a quotation, a list, or the line under a heading or under the head of a table.
	lineMarker = regexp.MustCompile(`^(?:[#>=+-]|:-|\d+[.)])`)
	address    = regexp.MustCompile("https?://[^\\s<>`\\\\\"]*[\\pL\\d/=]")
)

// render writes a text as Mattermost's Markdown, in which only its own formats and mentions take effect.
// usernames has the accounts that may be mentioned.
func render(text richtext.Text, usernames map[string]string) string {
	var b strings.Builder
	atLineStart, afterFormat := true, false
	for i, run := range text {
		if run.Block {
			if !atLineStart {
				b.WriteByte('\n')
			}
			b.WriteString(richtext.Text{run}.Markdown())
			if atLineStart = i+1 < len(text) && !strings.HasPrefix(text[i+1].Text, "\n"); atLineStart {
				b.WriteByte('\n')
			}
			continue
		}
		// A format cannot span a blank line.
		for n, line := range strings.Split(strings.ReplaceAll(run.Text, "\r", "\n"), "\n") {
			if n > 0 {
				b.WriteByte('\n')
				atLineStart, afterFormat = true, false
			}
			if line == "" {
				continue
			}
			formatted := run.Format != richtext.Format{}
			if formatted && afterFormat {
				b.WriteString(joiner) // or the delimiters of the two would run together
			}
			written := inline(line, run.Format, usernames)
			if atLineStart {
				written = startLine(written)
			}
			b.WriteString(written)
			atLineStart, afterFormat = false, formatted
		}
	}
	return b.String()
}

func inline(text string, format richtext.Format, usernames map[string]string) string {
	switch {
	case usernames[format.Mention] != "":
		return "@" + usernames[format.Mention]
	case format.Code:
		return richtext.Styled(text, format).Markdown()
	case format.URL != "":
		text = link(text, format.URL)
	default:
		text = linkAddresses(text)
	}
	format.URL = ""
	return richtext.Styled(text, format).Markdown()
}

// linkAddresses escapes text, and makes links of the addresses in it, which would otherwise take in the backslashes.
func linkAddresses(text string) string {
	var b strings.Builder
	done := 0
	for _, at := range address.FindAllStringIndex(text, -1) {
		b.WriteString(escape(text[done:at[0]]) + link(text[at[0]:at[1]], text[at[0]:at[1]]))
		done = at[1]
	}
	return b.String() + escape(text[done:])
}

var inAddress = strings.NewReplacer("(", "%28", ")", "%29", " ", "%20", `\`, "%5C", "`", "%60", "<", "%3C", ">", "%3E")

func link(label, url string) string { return "[" + escape(label) + "](" + inAddress.Replace(url) + ")" }

func escape(text string) string {
	text = broken.ReplaceAllStringFunc(text, func(match string) string { return match[:1] + joiner + match[1:] })
	return backslashed.ReplaceAllString(text, `\$0`)
}

// startLine keeps a line from starting a block. Markdown drops an indent, or takes it for code.
func startLine(line string) string {
	if rest := strings.TrimLeft(line, " \t"); rest != line {
		return strings.Repeat("\u00a0", len(line)-len(rest)) + rest
	}
	if lineMarker.MatchString(line) {
		return joiner + line
	}
	return line
}
