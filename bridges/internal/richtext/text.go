// Package richtext carries formatted text between Markdown and a chat service.
// Formatting travels beside the characters, never as markup inside them, so
// nothing that a user writes can be mistaken for it.
package richtext

import (
	"slices"
	"strings"
	"unicode/utf16"
)

// Format is how a run looks. Code and Block exclude all other formatting.
type Format struct {
	Bold, Italic, Strike bool `json:",omitempty"`
	// Code is inline code, and Block a code block in Language.
	Code, Block bool   `json:",omitempty"`
	Language    string `json:",omitempty"`
	URL         string `json:",omitempty"`
	// Mention is the account, on the chat service, that the run names.
	Mention string `json:",omitempty"`
}

// Run is a stretch of text in one format.
type Run struct {
	Text string
	Format
}

// Text is a sequence of runs. Formats cannot overlap, so any cut leaves two valid texts.
type Text []Run

// Plain returns s without formatting.
func Plain(s string) Text { return Styled(s, Format{}) }

// Bold returns s in bold.
func Bold(s string) Text { return Styled(s, Format{Bold: true}) }

// Styled returns s in one format.
func Styled(s string, format Format) Text {
	if s == "" {
		return nil
	}
	return Text{{s, format}}
}

// Join puts sep between the texts that are not empty.
func Join(sep string, texts ...Text) Text {
	var joined Text
	for _, text := range texts {
		if len(joined) > 0 && len(text) > 0 {
			joined = append(joined, Plain(sep)...)
		}
		joined = append(joined, text...)
	}
	return joined
}

// String returns the characters alone.
func (t Text) String() string {
	var b strings.Builder
	for _, run := range t {
		b.WriteString(run.Text)
	}
	return b.String()
}

// Units measures s in UTF-16 code units, as chat services do.
func Units(s string) int {
	n := 0
	for _, r := range s {
		n += utf16.RuneLen(r)
	}
	return n
}

// Marks counts the separate attributes that the format sets.
func (f Format) Marks() int {
	set := []bool{f.Bold, f.Italic, f.Strike, f.Code, f.Block, f.URL != "", f.Mention != ""}
	return len(slices.DeleteFunc(set, func(on bool) bool { return !on }))
}
