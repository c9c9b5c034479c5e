package telegram

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/go-telegram/bot/models"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"uix.su/teamboard/bridges/internal/mirror"
)

// read converts a message with these fields, as the Bot API writes them.
func read(t *testing.T, fields string) mirror.Update {
	var in update
	require.NoError(t, json.Unmarshal([]byte(`{"message": {"message_id": 1, "chat": {"id": -1}, "from": {"id": 1}, `+fields+`}}`), &in))
	u, ok := new(service).convert(in, "bot")
	require.True(t, ok)
	return u
}

func readBlocks(t *testing.T, blocks string) mirror.Update {
	return read(t, `"rich_message": {"blocks": [`+blocks+`]}`)
}

// variants names the field of a union that the library fills from sample, or without one, all its fields.
func variants[T any](t *testing.T, sample string) (names []string) {
	var union T
	if sample != "" {
		require.NoError(t, json.Unmarshal([]byte(sample), &union), sample)
	}
	for field, value := range reflect.ValueOf(union).Fields() {
		if value.Kind() == reflect.Pointer && (sample == "" || !value.IsNil()) {
			names = append(names, field.Name)
		}
	}
	return names
}

func coverAll[T any](t *testing.T, samples map[string]string) {
	var covered []string
	for sample := range samples {
		covered = append(covered, variants[T](t, sample)...)
	}
	slices.Sort(covered)
	assert.ElementsMatch(t, variants[T](t, ""), slices.Compact(covered), "add a sample of the library's new kind")
}

func TestEveryBlockOfARichMessageIsKept(t *testing.T) {
	const x, photo = `{"type": "paragraph", "text": "x"}`, `{"type": "photo", "photo": [{"file_id": "1"}]}`
	samples := map[string]string{
		x: "x",
		`{"type": "heading", "size": 3, "text": "x"}`:                              "### x",
		`{"type": "pre", "language": "go", "text": "x\ny"}`:                        "```go\nx\ny\n```",
		`{"type": "footer", "text": "x"}`:                                          "x",
		`{"type": "thinking", "text": "x"}`:                                        "x",
		`{"type": "divider"}`:                                                      "---",
		`{"type": "anchor", "name": "top"}`:                                        "",
		`{"type": "mathematical_expression", "expression": "a^2"}`:                 "`a^2`",
		`{"type": "blockquote", "blocks": [` + x + `], "credit": "Ann"}`:           "> x\n> \n> — Ann",
		`{"type": "expandable_blockquote", "text": "@coder\ngo"}`:                  "> @\u2060coder\n> go",
		`{"type": "pullquote", "text": "x", "credit": "Ann"}`:                      "> x — Ann",
		`{"type": "details", "summary": "More", "blocks": [` + x + `]}`:            "**More**\n\nx",
		`{"type": "map", "location": {"latitude": 1, "longitude": 2}}`:             "📍 (1.000000, 2.000000)",
		`{"type": "buttons", "buttons": [{"text": "a", "url": "https://a.b"}]}`:    "[a](https://a.b)",
		`{"type": "collage", "blocks": [` + photo + `], "caption": {"text": "x"}}`: "x +photo.jpg",
		`{"type": "slideshow", "blocks": [` + photo + `, ` + photo + `]}`:          "+photo.jpg +photo.jpg",
		photo: "+photo.jpg",
		`{"type": "animation", "animation": {"file_id": "1"}}`:                    "+animation.mp4",
		`{"type": "audio", "audio": {"file_id": "1"}}`:                            "+audio.mp3",
		`{"type": "video", "video": {"file_id": "1"}}`:                            "+video.mp4",
		`{"type": "voice_note", "voice_note": {"file_id": "1"}}`:                  "+voice.ogg",
		`{"type": "document", "document": {"file_id": "1", "file_name": "a.go"}}`: "+a.go",

		`{"type": "list", "items": [{"value": 1, "type": "1", "blocks": [` + x + `, {"type": "pre", "text": "y"}]}, {"value": 2, "blocks": [
			{"type": "list", "items": [{"has_checkbox": true, "is_checked": true, "blocks": [` + x + `]}, {"blocks": [` + x + `]}]}]}]}`: "1. x\n   \n   ```\n   y\n   ```\n2. - [x] x\n   - x",
		`{"type": "table", "caption": "T", "cells": [[{"text": "a|b", "rowspan": 2}, {"text": "c", "colspan": 2}], [{}, {"text": "d\ne"}]]}`: "| a\\|b | c |  |\n|---|---|---|\n|  |  | d e |\n\nT",
	}
	coverAll[models.RichBlock](t, samples)
	for sample, want := range samples {
		u := readBlocks(t, `{"type": "paragraph", "text": "first"}, `+sample)
		got := u.Text.Markdown()
		for _, file := range u.Files {
			got += " +" + file.Name
		}
		assert.Equal(t, want, strings.TrimSpace(strings.TrimPrefix(got, "first")), sample)
		assert.False(t, u.Unreadable, sample)
	}
}

func TestEveryFormatOfRichTextKeepsItsWords(t *testing.T) {
	samples := map[string]string{
		`["a ", {"type": "bold", "text": ["b ", {"type": "italic", "text": "c"}]}]`: "a **b** ***c***",
		`{"type": "bold", "text": "x"}`:                                             "**x**",
		`{"type": "italic", "text": "x"}`:                                           "*x*",
		`{"type": "strikethrough", "text": "x"}`:                                    "~~x~~",
		`{"type": "code", "text": "x"}`:                                             "`x`",
		`{"type": "mathematical_expression", "expression": "x"}`:                    "`x`",
		`{"type": "url", "text": "x", "url": "https://a.b"}`:                        "[x](https://a.b)",
		`{"type": "button", "button": {"text": "x", "url": "https://a.b"}}`:         "[x](https://a.b)",
		`{"type": "custom_emoji", "alternative_text": "🙂"}`:                         "🙂",
		`{"type": "anchor", "name": "top"}`:                                         "",
	}
	for _, plain := range strings.Fields(`underline spoiler date_time text_mention subscript superscript marked email_address phone_number
		bank_card_number ton_address mention hashtag cashtag bot_command anchor_link reference reference_link`) {
		samples[`{"type": "`+plain+`", "text": "x"}`] = "x"
	}
	coverAll[models.RichText](t, samples)
	for sample, want := range samples {
		assert.Equal(t, want, readBlocks(t, `{"type": "paragraph", "text": `+sample+`}`).Text.Markdown(), sample)
	}
}

func TestEveryOriginIsNamed(t *testing.T) {
	samples := map[string]string{
		`{"type": "user", "sender_user": {"first_name": "Ann", "username": "ann"}}`: "Ann (ann)",
		`{"type": "hidden_user", "sender_user_name": "Ann"}`:                        "Ann",
		`{"type": "chat", "sender_chat": {"title": "Team"}}`:                        "Team",
		`{"type": "channel", "chat": {"title": "News"}, "author_signature": "Ann"}`: "News (Ann)",
	}
	coverAll[models.MessageOrigin](t, samples)
	for sample, want := range samples {
		assert.Equal(t, want, read(t, `"text": "x", "forward_origin": `+sample).Origin)
	}
}

func TestACommandMayStartARichMessage(t *testing.T) {
	u := readBlocks(t, `{"type": "paragraph", "text": [{"type": "bot_command", "text": "/task@bot"}, " Steps"]},
		{"type": "list", "items": [{"blocks": [{"type": "paragraph", "text": "one"}]}]}`)
	require.Equal(t, []string{"task", "Steps\n\n- one"}, []string{u.Command, u.Text.Markdown()})
}

func TestWhatTheLibraryDoesNotKnowIsNotLostInSilence(t *testing.T) {
	for fields, want := range map[string][]any{
		`"hologram": {}`:                         {"", "", true},
		`"hologram": {}, "caption": "mine"`:      {"mine", "", true},
		`"text": "kept", "date": ""`:             {"kept", "", true},
		`"text": "/pause", "forward_origin": {}`: {"/pause", "?", true},
		`"rich_message": {"blocks": [{"type": "aside", "text": {"type": "wavy", "text": "x"}}]}`: {"x", "", false},
		`"rich_message": {"blocks": [{"type": "footer", "text": "x"}, {"type": "chart"}]}`:       {"x", "", true},
	} {
		u := read(t, fields)
		assert.Equal(t, want, []any{u.Text.String(), u.Origin, u.Unreadable}, fields)
	}
}
