package mattermost

import (
	"bytes"
	"html"
	"regexp"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
)

var (
	markdown = goldmark.New(goldmark.WithExtensions(extension.Strikethrough, extension.Table))
	tag      = regexp.MustCompile(`<[^>]*>`)
	code     = regexp.MustCompile(`(?s)<code.*?</code>`)
	mention  = regexp.MustCompile(`@([\pL\pN_-]+(?:\.[\pL\pN_-]+)*)`)
)

// HTML is a message as CommonMark renders it.
func HTML(message string) string {
	var out bytes.Buffer
	_ = markdown.Convert([]byte(message), &out) // a buffer takes everything
	return strings.TrimSpace(out.String())
}

// Text is the characters that a reader of the post sees.
func (p Post) Text() string {
	return strings.ReplaceAll(html.UnescapeString(tag.ReplaceAllString(HTML(p.Message), "")), "\u2060", "")
}

// mentionsIn looks outside code, and after escapes are undone.
func mentionsIn(message string) (names []string) {
	text := html.UnescapeString(tag.ReplaceAllString(code.ReplaceAllString(HTML(message), " "), " "))
	for _, match := range mention.FindAllStringSubmatch(text, -1) {
		names = append(names, strings.ToLower(match[1]))
	}
	return names
}
