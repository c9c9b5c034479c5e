package erase

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWhatCountsAsAQuotation(t *testing.T) {
	for name, c := range map[string]struct{ erased, text, inReply, elsewhere string }{
		"the whole text":   {"my dog's name", "You said my dog's name.", "You said […].", "You said my dog's name."},
		"a long line":      {"Hi!\nThe door code is in the drawer", "> The door code is in the drawer\nOK", "> […]\nOK", "> […]\nOK"},
		"part of a line":   {"пароль от базы: ромашка", "> базы: ромашка\nУдали это", "> […]\nУдали это", "> […]\nУдали это"},
		"a short quote":    {"use abc", "> abc\nwhy?", "> […]\nwhy?", "> abc\nwhy?"},
		"a key":            {"KEY=sk-4f9a8b7c6d5e, keep it", "sk-4f9a8b7c6d5e fails", "[…] fails", "sk-4f9a8b7c6d5e fails"},
		"as JSON":          {`the pass is "a\b"`, `{"text":"the pass is \"a\\b\""}`, `{"text":"[…]"}`, `{"text":"the pass is \"a\\b\""}`},
		"a common word":    {"thanks", "thanks to you", "thanks to you", "thanks to you"},
		"another's quote":  {"the first plan", "> the second plan", "> the second plan", "> the second plan"},
		"an empty quote":   {"the first plan", ">\n> ", ">\n> ", ">\n> "},
		"a table's border": {"a\n|----------|----------|", "|----------|----------|", "|----------|----------|", "|----------|----------|"},
	} {
		erased := newErasedText("", c.erased)
		assert.Equal(t, c.inReply, erased.strip(c.text), name)
		assert.Equal(t, c.elsewhere, erased.stripQuotations(c.text), name)
	}
}
