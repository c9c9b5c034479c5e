package telegram

import (
	"iter"
	"strconv"
	"unicode/utf16"

	"github.com/go-telegram/bot/models"

	"uix.su/teamboard/bridges/internal/richtext"
)

// entities describes a text's formatting. With entities instead of a parse mode there is nothing to escape.
func entities(text richtext.Text) []models.MessageEntity {
	var all []models.MessageEntity
	offset := 0
	for _, run := range text {
		length := richtext.Units(run.Text)
		add := func(wanted bool, e models.MessageEntity) {
			if e.Offset, e.Length = offset, length; wanted {
				all = append(all, e)
			}
		}
		add(run.URL != "", models.MessageEntity{Type: models.MessageEntityTypeTextLink, URL: run.URL})
		add(run.Mention != "", models.MessageEntity{Type: models.MessageEntityTypeTextLink, URL: "tg://user?id=" + run.Mention})
		add(run.Bold, models.MessageEntity{Type: models.MessageEntityTypeBold})
		add(run.Italic, models.MessageEntity{Type: models.MessageEntityTypeItalic})
		add(run.Strike, models.MessageEntity{Type: models.MessageEntityTypeStrikethrough})
		add(run.Code, models.MessageEntity{Type: models.MessageEntityTypeCode})
		add(run.Block, models.MessageEntity{Type: models.MessageEntityTypePre, Language: run.Language})
		offset += length
	}
	return all
}

// formatted reads a text and its entities.
func formatted(text string, all []models.MessageEntity) richtext.Text {
	units := utf16.Encode([]rune(text))
	formats, quoted := make([]richtext.Format, len(units)), make([]bool, len(units))
	for _, e := range all {
		for i := max(e.Offset, 0); i < min(e.Offset+e.Length, len(units)); i++ {
			apply(&formats[i], e)
			quoted[i] = quoted[i] || e.Type == models.MessageEntityTypeBlockquote || e.Type == models.MessageEntityTypeExpandableBlockquote
		}
	}
	var blocks []richtext.Text
	for from, to := range stretches(quoted) {
		// A blank line parts a quotation from what follows, which Markdown would else take into it.
		for to-from < len(units) && from < to && units[from] == '\n' {
			from++
		}
		for to-from < len(units) && from < to && units[to-1] == '\n' {
			to--
		}
		var block richtext.Text
		for start, end := range stretches(formats[from:to]) {
			block = append(block, richtext.Run{Text: string(utf16.Decode(units[from+start : from+end])), Format: formats[from+start]})
		}
		if len(block) > 0 && quoted[from] {
			block = richtext.Quoted(block)
		}
		blocks = append(blocks, block)
	}
	return richtext.Join("\n\n", blocks...)
}

// stretches yields the bounds of each stretch of equal values.
func stretches[T comparable](values []T) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		for from, to := 0, 1; from < len(values); to++ {
			if to < len(values) && values[to] == values[from] {
				continue
			}
			if !yield(from, to) {
				return
			}
			from = to
		}
	}
}

func apply(f *richtext.Format, e models.MessageEntity) {
	switch e.Type {
	case models.MessageEntityTypeBold:
		f.Bold = true
	case models.MessageEntityTypeItalic:
		f.Italic = true
	case models.MessageEntityTypeStrikethrough:
		f.Strike = true
	case models.MessageEntityTypeCode:
		f.Code = true
	case models.MessageEntityTypePre:
		f.Block, f.Language = true, e.Language
	case models.MessageEntityTypeTextLink:
		f.URL = e.URL
	case models.MessageEntityTypeTextMention:
		if e.User != nil {
			f.Mention = strconv.FormatInt(e.User.ID, 10)
		}
	}
}
