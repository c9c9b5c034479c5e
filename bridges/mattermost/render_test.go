package mattermost

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"uix.su/teamboard/bridges/internal/richtext"
	double "uix.su/teamboard/internal/double/mattermost"
)

func TestPlainTextStaysText(t *testing.T) {
	for _, text := range []string{
		"**bold** _it_ ~~gone~~ `code` [link](https) ![image](x) <b>tag</b> <mailto:a@b.c> &amp; &#64;all back\\slash\\",
		"# heading\n> quote\n- item\n+ item\n1. item\n2) item\n---\nline\n===\n```\n~~~",
		"a | b\n--|--\n[x]: y", ":smile: 12:30:45 a@b.c",
	} {
		html := double.HTML(render(richtext.Plain(text), nil))
		assert.Equal(t, 2, strings.Count(html, "<"), "more than a paragraph: %s", html)
		assert.Equal(t, text, double.Post{Message: render(richtext.Plain(text), nil)}.Text())
	}
}

func TestFormatsKeepToTheirRuns(t *testing.T) {
	code := func(text string) richtext.Text { return richtext.Styled(text, richtext.Format{Code: true}) }
	for want, text := range map[string]richtext.Text{
		"<p><strong>a*</strong> and <em>b</em></p>":                          richtext.FromMarkdown(`**a\*** and _b_`),
		"<p><code>a</code><code>@all</code></p>":                             richtext.Join("", code("a"), code("@all")),
		"<p><code>a`b</code></p>\n<p><code>@all</code></p>":                  code("a`b\n\n@all"),
		"<p>run</p>\n<pre><code>```\n@all\n</code></pre>\n<p># now</p>":      {{Text: "run"}, {Text: "```\n@all", Format: richtext.Format{Block: true}}, {Text: "# now"}},
		`<p>see!<a href="https://a.example/x%281%29">[x]</a></p>`:            richtext.Join("", richtext.Plain("see!"), richtext.Link("[x]", "https://a.example/x(1)")),
		`<p>(<a href="https://a.example/a_b">https://a.example/a_b</a>)</p>`: richtext.Plain("(https://a.example/a_b)"),
		"<p>a\n\u00a0\u00a0b</p>":                                            richtext.Plain("a\n  b"),
	} {
		assert.Equal(t, want, strings.ReplaceAll(double.HTML(render(text, nil)), joiner, ""))
	}
}

func TestHowLongA429AsksToWait(t *testing.T) {
	date := time.Unix(1_900_000_000, 0).UTC().Format(http.TimeFormat)
	for want, header := range map[int64]http.Header{
		1:   {},
		3:   {"X-Ratelimit-Reset": {"3"}},
		5:   {"X-Ratelimit-Reset": {"60"}, "Retry-After": {"5"}},
		7:   {"X-Ratelimit-Reset": {"1900000007"}, "Date": {date}},
		300: {"Retry-After": {"86400"}},
	} {
		assert.Equal(t, want, secondsToWait(header))
	}
}
