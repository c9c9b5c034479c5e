package telegram

import (
	"slices"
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

// formatted reads a text and its entities, from the UTF-16 offset start on.
func formatted(text string, all []models.MessageEntity, start int) richtext.Text {
	units := utf16.Encode([]rune(text))
	formats := make([]richtext.Format, len(units))
	for _, e := range all {
		for i := max(e.Offset, 0); i < min(e.Offset+e.Length, len(units)); i++ {
			apply(&formats[i], e)
		}
	}
	var out richtext.Text
	for start < len(units) {
		format := formats[start]
		length := slices.IndexFunc(formats[start:], func(f richtext.Format) bool { return f != format })
		if length < 0 {
			length = len(units) - start
		}
		out = append(out, richtext.Run{Text: string(utf16.Decode(units[start : start+length])), Format: format})
		start += length
	}
	return out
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
