package richtext

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/rivo/uniseg"
)

// Limits bound one message of a chat service.
type Limits struct {
	// Units is the most UTF-16 code units, and Marks the most formatting attributes.
	Units, Marks int
}

// Fits reports whether t can be one message.
func (l Limits) Fits(t Text) bool {
	_, whole := l.room(t)
	return whole
}

// Split cuts t into messages: at a line end if it can, else at a space, and never
// inside a character. A run that is cut, such as a code block, keeps its format
// on both sides. Only white space is dropped.
func (l Limits) Split(t Text) []Text {
	var parts []Text
	for rest := t.String(); rest != ""; {
		end, whole := l.room(t)
		if !whole {
			end = breakBefore(rest, end)
		}
		var part Text
		part, t = t.cut(end)
		if visible := strings.TrimRightFunc(rest[:end], unicode.IsSpace); visible != "" {
			part, _ = part.cut(len(visible))
			_, part = part.cut(len(visible) - len(strings.TrimLeft(visible, "\n")))
			parts = append(parts, part)
		}
		rest = rest[end:]
	}
	return parts
}

// room returns how many bytes of t fit, and whether those are all.
func (l Limits) room(t Text) (bytes int, whole bool) {
	for _, run := range t {
		if l.Marks -= run.Marks(); l.Marks < 0 {
			return bytes, false
		}
		for i, r := range run.Text {
			if l.Units -= utf16.RuneLen(r); l.Units < 0 {
				return bytes + i, false
			}
		}
		bytes += len(run.Text)
	}
	return bytes, true
}

// breakBefore returns the best place to cut s, at limit or before it.
func breakBefore(s string, limit int) int {
	if s[limit] == '\n' {
		return limit + 1
	}
	// A break just after a heading would leave the heading alone in its message.
	if i := strings.LastIndexByte(s[:limit], '\n'); i > limit/50 {
		return i + 1
	}
	character, word := 0, 0
	for at, state := 0, -1; ; {
		var cluster string
		cluster, _, _, state = uniseg.FirstGraphemeClusterInString(s[at:], state)
		if at += len(cluster); at > limit {
			break
		}
		if character = at; cluster == " " {
			word = at
		}
	}
	switch {
	case word > limit/2:
		return word
	case character > 0:
		return character
	}
	return limit // one character with thousands of combining marks
}

// cut divides t at a byte offset.
func (t Text) cut(at int) (before, after Text) {
	for i, run := range t {
		if at == 0 {
			return t[:i:i], t[i:]
		}
		if at < len(run.Text) {
			return slices.Concat(t[:i], Styled(run.Text[:at], run.Format)),
				slices.Concat(Styled(run.Text[at:], run.Format), t[i+1:])
		}
		at -= len(run.Text)
	}
	return t, nil
}
