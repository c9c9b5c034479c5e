package richtext

import (
	"bytes"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	extast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

const (
	// maxIndent keeps deeply nested lists and quotes readable on a phone.
	maxIndent = 12
	maxURL    = 500
)

// The parser knows neither link definitions nor tables, since both can drop text.
var markdown = parser.NewParser(
	parser.WithBlockParsers(parser.DefaultBlockParsers()...),
	parser.WithInlineParsers(append(parser.DefaultInlineParsers(), util.Prioritized(extension.NewStrikethroughParser(), 500))...),
)

var (
	languageName = regexp.MustCompile(`^[\w+#-]{1,32}$`)
	hostName     = regexp.MustCompile(`^[\pL\d-]+(\.[\pL\d-]+)+$`)
)

// FromMarkdown renders Markdown. What a chat cannot format, such as HTML, stays as it was written.
// So does the whole of a text that would cost too much to parse.
func FromMarkdown(source string) Text {
	source = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.ToValidUTF8(source, "\uFFFD"))
	if !affordable(source) {
		return Plain(source)
	}
	r := renderer{source: []byte(source)}
	r.blocks(markdown.Parse(text.NewReader(r.source)), "\n")
	return r.out
}

// Link makes label lead to address, unless a chat service would refuse the address.
func Link(label, address string) Text {
	if !linkable(address) {
		return Plain(label)
	}
	return Styled(label, Format{URL: address})
}

func linkable(address string) bool {
	u, err := url.Parse(address)
	return err == nil && len(address) <= maxURL && !strings.Contains(address, " ") &&
		(u.Scheme == "http" || u.Scheme == "https") && u.User == nil && hostName.MatchString(u.Hostname())
}

type renderer struct {
	source []byte
	out    Text
	indent string
}

// blocks renders parent's children, with gap as the extra space between them.
func (r *renderer) blocks(parent ast.Node, gap string) {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		if n.PreviousSibling() != nil {
			r.write(gap+"\n"+r.indent, Format{})
		}
		r.block(n)
	}
}

func (r *renderer) block(node ast.Node) {
	switch n := node.(type) {
	case *ast.Heading:
		r.inlines(n, Format{Bold: true})
	case *ast.ThematicBreak:
		r.write("———", Format{})
	case *ast.Blockquote:
		r.nested(n, "▎", "▎")
	case *ast.List:
		r.blocks(n, "")
	case *ast.ListItem:
		r.nested(n, bullet(n), "  ")
	case *ast.FencedCodeBlock:
		r.fenced(n)
	case *ast.CodeBlock:
		r.write(r.lines(n), Format{Block: true})
	case *ast.HTMLBlock:
		r.write(r.lines(n), Format{})
		if n.HasClosure() {
			r.write("\n"+strings.TrimSuffix(string(n.ClosureLine.Value(r.source)), "\n"), Format{})
		}
	default:
		if lines := r.lines(n); strings.HasPrefix(lines, "|") && strings.Contains(lines, "\n|") {
			r.write(lines, Format{Block: true}) // a table lines up only in a fixed-width font
		} else {
			r.inlines(n, Format{})
		}
	}
}

func (r *renderer) nested(n ast.Node, first, rest string) {
	outer := r.indent
	if len(outer) < maxIndent {
		r.indent += rest
	}
	r.write(first, Format{})
	r.blocks(n, "")
	r.indent = outer
}

func bullet(item *ast.ListItem) string {
	list, ok := item.Parent().(*ast.List)
	if !ok || !list.IsOrdered() {
		return "• "
	}
	list.Start++ // the list's start counts its items off
	return strconv.Itoa(list.Start-1) + ". "
}

func (r *renderer) fenced(n *ast.FencedCodeBlock) {
	format, code := Format{Block: true}, r.lines(n)
	if n.Info != nil {
		if info := string(n.Info.Value(r.source)); languageName.MatchString(info) && strings.TrimSpace(code) != "" {
			format.Language = info
		} else {
			code = info + "\n" + code
		}
	}
	r.write(code, format)
}

func (r *renderer) lines(n ast.Node) string {
	return strings.TrimRight(string(n.Lines().Value(r.source)), "\n")
}

func (r *renderer) inlines(parent ast.Node, format Format) {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		r.inline(n, format)
	}
}

func (r *renderer) inline(node ast.Node, format Format) {
	switch n := node.(type) {
	case *ast.Text:
		value := n.Value(r.source)
		if n.IsRaw() {
			r.write(string(bytes.ReplaceAll(value, []byte("\n"), []byte(" "))), format)
		} else {
			r.write(unescape(value), format)
		}
		if n.SoftLineBreak() || n.HardLineBreak() {
			r.write("\n"+r.indent, Format{})
		}
	case *ast.CodeSpan:
		if format.URL == "" {
			format = Format{Code: true}
		}
		r.inlines(n, format)
	case *ast.Emphasis:
		format.Italic, format.Bold = format.Italic || n.Level == 1, format.Bold || n.Level > 1
		r.inlines(n, format)
	case *extast.Strikethrough:
		format.Strike = true
		r.inlines(n, format)
	case *ast.Link:
		r.link(n, unescape(n.Destination), unescape(n.Title), format)
	case *ast.Image:
		r.link(n, unescape(n.Destination), unescape(n.Title), format)
	case *ast.AutoLink:
		r.write(string(n.Label(r.source)), format)
	case *ast.RawHTML:
		r.write(string(n.Segments.Value(r.source)), format)
	default:
		r.inlines(n, format)
	}
}

// link spells out an address that cannot hide behind its label.
func (r *renderer) link(n ast.Node, address, title string, format Format) {
	labelled, start := format, len(r.out)
	if linkable(address) && format.URL == "" {
		labelled.URL = address
	}
	r.inlines(n, labelled)
	for _, run := range r.out[start:] {
		if run.URL == address && strings.TrimSpace(run.Text) != "" {
			address = ""
		}
	}
	if rest := strings.TrimSpace(address + " " + title); rest != "" {
		r.write(" ("+rest+")", format)
	}
}

func unescape(value []byte) string {
	return string(util.UnescapePunctuations(util.ResolveNumericReferences(util.ResolveEntityNames(value))))
}

// write merges neighbouring runs of one format, while they are short enough to copy cheaply.
func (r *renderer) write(s string, format Format) {
	last := len(r.out) - 1
	if last >= 0 && r.out[last].Format == format && format.URL == "" && len(r.out[last].Text) < 1024 {
		r.out[last].Text += s
		return
	}
	r.out = append(r.out, Styled(s, format)...)
}
